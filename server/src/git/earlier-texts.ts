import { LRUCache } from 'lru-cache';
import { append } from '../support/maps';
import type { Change } from './change';
import { splitNul } from './command';
import type { Repository } from './repository';
import { isRegularFile } from './snapshot';

const MOST_COMMITS = 100;
const MOST_VERSIONS = 20;
const PARTIAL_CLONE = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;

/** For each of these paths, texts that it had before the base. */
export type EarlierTexts = (paths: string[]) => Promise<Map<string, string[]>>;

// Every save in an editor asks about the same base.
const histories = new LRUCache<string, Map<string, string[]>>({ max: 4 });

/** The commits that a change says it reverts, however old they are. */
export function revertedBy(repository: Repository, { messages }: Change): string[] {
  const named = messages.flatMap(
    ({ text }) => text.match(/(?<=This reverts commit )[\da-f]{40,}/g) ?? [],
  );
  return [...repository.pendingCommits('REVERT_HEAD'), ...named];
}

/** What the commits that the change reverts replaced; with `looksBack`, the last ones before the base too. */
export function earlierTexts(
  repository: Repository,
  change: Change,
  looksBack = true,
): EarlierTexts {
  return async (paths) => {
    const base = looksBack && change.baseCommit?.parents.length ? change.baseCommit.id : undefined;
    const reverted = revertedBy(repository, change);
    if (paths.length === 0 || (!base && reverted.length === 0)) return new Map();
    const key = [repository.root, base, ...reverted].join();
    const history = histories.get(key) ?? (await replacedBlobs(repository, base, reverted));
    histories.set(key, history);
    const blobsOf = (path: string): { id: string; path: string }[] =>
      (history.get(path) ?? []).slice(0, MOST_VERSIONS).map((id) => ({ id, path }));
    const { blobs } = repository;
    blobs.load(paths.flatMap(blobsOf));
    return new Map(
      paths.map((path) => [path, blobsOf(path).flatMap((blob) => blobs.get(blob).text ?? [])]),
    );
  };
}

/** By path, newest first. */
async function replacedBlobs(
  { git }: Repository,
  base: string | undefined,
  reverted: string[],
): Promise<Map<string, string[]>> {
  const list = (...args: string[]): Promise<string> => git.run(['rev-list', ...args, '--']);
  const [named, last, promisors] = await Promise.all([
    reverted.length > 0 ? list('--no-walk', '--ignore-missing', ...reverted) : '',
    base ? list(`--max-count=${MOST_COMMITS}`, base) : '',
    git.run(['config', '--get-regexp', PARTIAL_CLONE], { allow: [1] }),
  ]);
  // A partial clone would have to fetch its history.
  const input = promisors ? named : named + last;
  const flags = ['--stdin', '--always', '-r', '--raw', '-z', '--no-abbrev', '--no-renames'];
  const output = await git.run(['diff-tree', ...flags], { input });
  const blobs = new Map<string, string[]>();
  const fields = splitNul(output).values();
  for (const field of fields) {
    // Any other field is a commit's id.
    if (!field.startsWith(':')) continue;
    const [mode = '', , id = ''] = field.slice(1).split(' ');
    const path = fields.next().value as string;
    if (isRegularFile(mode)) append(blobs, path, id);
  }
  return blobs;
}
