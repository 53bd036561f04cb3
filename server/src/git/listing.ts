import { splitNul } from './command';
import type { Repository } from './repository';
import { withAllStaged } from './working-tree';

/** Every entry of a tree, links and submodules too: by path, its mode and id as `100644 3f9c…`. */
export type Listing = ReadonlyMap<string, string>;

export const isLink = (entry: string): boolean => entry.startsWith('120000');
export const isSubmodule = (entry: string): boolean => entry.startsWith('160000');
export const idOf = (entry: string): string => entry.slice('100644 '.length);

const pathOf = (row: string): string => row.slice(row.indexOf('\t') + 1);

export async function listTree({ git }: Repository, tree: string): Promise<Listing> {
  const rows = splitNul(await git.run(['ls-tree', '-r', '-z', '--full-tree', tree]));
  return new Map(rows.map((row) => [pathOf(row), row.replace(/ \w+( \w+)\t[^]*/, '$1')]));
}

export interface WorkingTree {
  /** What staging everything would give. */
  files: Listing;
  /**
   * Of those, the ones that may be otherwise on disk: git was told not to look (`assume-unchanged`,
   * a sparse checkout), or it is a submodule with uncommitted work.
   */
  uncertain: Set<string>;
  /** A file that changed after this time may no longer be as listed. */
  listedAt: number;
}

export async function listWorkingTree(repository: Repository): Promise<WorkingTree> {
  const listedAt = Date.now();
  const rows = await withAllStaged(repository, async (git, env) =>
    splitNul(await git(['ls-files', '--stage', '-v', '-z'], { env })),
  );
  const files = new Map(rows.map((row) => [pathOf(row), row.slice(2, row.indexOf('\t') - 2)]));
  const uncertain = new Set(rows.filter((row) => !row.startsWith('H')).map(pathOf));
  for (const [folder] of [...files].filter(([, entry]) => isSubmodule(entry))) {
    const status = [
      'status',
      '--porcelain',
      '--untracked-files=normal',
      '--ignore-submodules=none',
    ];
    if (await (await repository.submodule(folder))?.git.run(status)) uncertain.add(folder);
  }
  return { files, uncertain, listedAt };
}

/** Whether the files on disk are these. `leaveOut` does not count. */
export function holds(
  { files, uncertain }: WorkingTree,
  wanted: Listing,
  leaveOut: readonly string[],
): boolean {
  const isWithin = (one: Listing, other: Listing): boolean =>
    [...one].every(([file, entry]) => other.get(file) === entry || leaveOut.includes(file));
  return uncertain.size === 0 && isWithin(files, wanted) && isWithin(wanted, files);
}
