import path from 'node:path';
import type { ApiFact } from '../checks/fences/changes';
import { type LastRelease, tagNames } from '../checks/fences/released';
import { changedFile, type Comparison } from '../git/change';
import { remember } from '../support/maps';
import { compareText, splitLines } from '../support/text';
import { Disk } from '../workspace/disk';
import type { Package } from '../workspace/packages';
import { workspaceOf } from '../workspace/workspace';
import type { Case } from './case';

/** Changes whenever a search for a release could find another. */
export const tagsStamp = async ({ repository }: Case): Promise<string[]> => [
  await repository.git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']),
  new Disk().stamp(path.join(repository.commonDir, 'shallow')),
];

/** Finds each package's last release among the tags of the base's ancestors, and compares each once. */
export function releaseFinder(
  { repository, comparisons, change }: Case,
  compare: (comparison: Comparison, exports: ReadonlySet<string>) => Promise<ApiFact[]>,
): (owner: Package) => Promise<LastRelease | undefined> {
  const base = change.baseCommit?.id;
  const compared = new Map<string, Promise<ApiFact[]>>();
  const changesSince =
    (commit: string): LastRelease['changesTo'] =>
    (side, exports) =>
      remember(compared, [commit, side, ...exports].join(' '), async () => {
        const toBase = await comparisons.withTree(commit, base!);
        return compare(side === 'base' ? toBase : chained(toBase, change.parents[0]!), exports);
      });

  const find = async (owner: Package): Promise<LastRelease | undefined> => {
    if (!base || !owner.version) return undefined;
    const { own, shared } = tagNames(owner);
    const refs = [...own, ...shared].map((tag) => `refs/tags/${tag}`);
    const found = splitLines(
      await repository.git.run([
        'for-each-ref',
        '--format=%(refname)',
        `--merged=${base}`,
        ...refs,
      ]),
    );
    const tag = [...own, ...shared].find((name) => found.includes(`refs/tags/${name}`));
    const commit = tag && (await repository.commit(`refs/tags/${tag}`))?.id;
    if (!commit) return undefined;
    if (commit === base) return { tag };
    // In a workspace, a bare `v1.0.0` may be the tag of another package.
    if (shared.includes(tag) && owner.folder !== '') {
      const { packages } = workspaceOf(await comparisons.snapshot(commit));
      if (packages.named(owner.name ?? '')?.version !== owner.version) return undefined;
    }
    return { tag, changesTo: changesSince(commit) };
  };
  const known = new Map<Package, Promise<LastRelease | undefined>>();
  return (owner) => remember(known, owner, () => find(owner));
}

/** From the base of the first to the target of the second, which may be no tree that git holds. */
function chained(first: Comparison, second: Comparison): Comparison {
  const [base, target] = [first.base, second.target];
  const origins = new Map(first.files.map(({ path, oldPath }) => [path, oldPath]));
  const later = second.files.map(
    ({ path, oldPath }) => [path, origins.get(oldPath) ?? oldPath] as const,
  );
  for (const { oldPath } of second.files) origins.delete(oldPath);
  const pairs = [...new Map([...origins, ...later])].flatMap(([path, oldPath]) => {
    // A move whose old place is filled again, or whose other end is gone, is a file at each end.
    const isMove =
      path !== oldPath &&
      base.blobId(oldPath) &&
      target.blobId(path) &&
      !target.blobId(oldPath) &&
      !base.blobId(path);
    return isMove
      ? [[path, oldPath] as const]
      : [[oldPath, oldPath] as const, [path, path] as const];
  });
  const files = [...new Map(pairs)].flatMap(([path, oldPath]) => {
    const [oldId, id] = [base.blobId(oldPath), target.blobId(path)];
    if (path === oldPath && oldId === id) return [];
    const status = path !== oldPath ? 'renamed' : !oldId ? 'added' : !id ? 'deleted' : 'modified';
    return changedFile({ status, path, oldPath, fingerprint: `${oldId} ${id}` }, base, target);
  });
  return { base, target, files: files.sort((a, b) => compareText(a.path, b.path)) };
}
