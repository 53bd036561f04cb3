import fs from 'node:fs';
import type { Repository } from '../../git/repository';
import { type WorkingState, workingState } from '../../git/working-state';
import { splitLines } from '../../support/text';

const MOST_PATCHES = 100;

export interface TurnState extends WorkingState {
  /** Newest first. */
  stashes?: string[];
  worktrees?: string[];
}

interface Worktree {
  folder: string;
  head?: string;
  ref?: string;
}

async function worktreesOf({ git }: Repository): Promise<Worktree[]> {
  const records = (await git.run(['worktree', 'list', '--porcelain'])).trim().split('\n\n');
  return records.map((record) => {
    const [folder = '', head, ref] = ['worktree', 'HEAD', 'branch'].map(
      (key) => new RegExp(`^${key} (.*)`, 'm').exec(record)?.[1],
    );
    return { folder, head, ref };
  });
}

export async function turnState(repository: Repository): Promise<TurnState> {
  const [state, stashes, worktrees] = await Promise.all([
    workingState(repository),
    repository.git.run(['rev-list', '--walk-reflogs', '--ignore-missing', 'refs/stash', '--']),
    worktreesOf(repository),
  ]);
  return {
    ...state,
    stashes: splitLines(stashes),
    worktrees: worktrees.map(({ folder }) => folder),
  };
}

/** The branches and new worktrees that hold work of the turn which this working tree does not. */
export async function workElsewhere(
  repository: Repository,
  start: TurnState,
  now: TurnState,
): Promise<string[]> {
  const { git } = repository;
  const known = [...start.tips, ...start.heads, ...now.heads];
  const holdsWork = async (id?: string): Promise<boolean> => {
    if (!id || known.includes(id)) return false;
    const made = await git.run(
      ['rev-list', '-1', '--ignore-missing', `--max-age=${start.time}`, '--stdin'],
      { input: [id, ...known.map((each) => `^${each}`), ''].join('\n') },
    );
    return made !== '' && (await repository.commit(id))?.tree !== now.tree;
  };
  const places: string[] = [];
  const worktrees = await worktreesOf(repository);
  for (const { folder, head } of worktrees) {
    // In one that was there before, somebody else is at work.
    if (start.worktrees?.includes(folder) ?? true) continue;
    const status = ['--no-optional-locks', '-C', folder, 'status', '--porcelain'];
    if ((await holdsWork(head)) || (fs.existsSync(folder) && (await git.run(status))))
      places.push(`the worktree ${folder}`);
  }
  const branches = await git.run([
    'for-each-ref',
    '--format=%(objectname) %(refname)',
    'refs/heads',
  ]);
  for (const [id, ref = ''] of splitLines(branches).map((line) => line.split(' ')))
    if (!worktrees.some((each) => each.ref === ref) && (await holdsWork(id)))
      places.push(`the branch ${ref.slice('refs/heads/'.length)}`);
  return places;
}

/**
 * The starting tree, with each earlier stash or commit whose whole patch the turn brought in.
 * A stash pop, a squash and a cherry-pick leave no ancestry, so only the content can tell.
 */
export async function withEarlierWork(
  repository: Repository,
  start: TurnState,
  now: TurnState,
): Promise<string> {
  const { git } = repository;
  const { stashes = [], heads, tips } = start;
  const paths = await git.run(['diff-tree', '-r', '--name-only', '-z', start.tree, now.tree]);
  const named = paths.split('\0').filter((path) => path && !path.includes('\n'));
  if (named.length === 0) return start.tree;
  const merged = [...heads, ...now.heads].map((id) => `^${id}`);
  const list = ['rev-list', '--ignore-missing', '--no-merges', '--full-history', '--topo-order'];
  const commits = await git.run([...list, `-${MOST_PATCHES}`, '--stdin'], {
    input: [
      ...tips,
      ...stashes,
      ...merged,
      '--',
      ...named.map((path) => `:(literal)${path}`),
      '',
    ].join('\n'),
  });
  // A stash is a merge, whose other parents, for the index and for untracked files, are among the commits.
  const sources = [
    ...stashes.slice(0, MOST_PATCHES).map((id) => [`${id}^`, id]),
    ...splitLines(commits).map((id) => ['--root', id]),
  ];
  if (sources.length === 0) return start.tree;
  return repository.withIndexCopy(async (index) => {
    const applies = (input: string, ...flags: string[]): Promise<boolean> =>
      index(['apply', '--cached', '--whitespace=nowarn', '-C1', ...flags], { input }).then(
        () => true,
        () => false,
      );
    // Undone newest first, since a later commit may rewrite the lines of an earlier one.
    await index(['read-tree', now.tree]);
    const brought: string[] = [];
    for (const source of sources) {
      const patch = await git.run(['diff-tree', '-p', '--binary', ...source]).catch(() => '');
      if (patch && (await applies(patch, '--reverse'))) brought.unshift(patch);
    }
    await index(['read-tree', start.tree]);
    for (const patch of brought) await applies(patch);
    return (await index(['write-tree'])).trim();
  });
}
