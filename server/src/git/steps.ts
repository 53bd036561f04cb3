import { splitLines } from '../support/text';
import type { Change, Comparison } from './change';
import { splitNul } from './command';
import type { Comparisons } from './comparisons';
import { againstParents } from './merge';
import type { Repository } from './repository';

/** One commit of a branch against its parents. The last step may be work that is not committed. */
export interface Step extends Comparison {
  parents: Comparison[];
  commit?: string;
  firstParent?: string;
  /** The commits that it merges in. */
  merged?: string[];
}

const rangeOf = ({ baseCommit, branchTip }: Change): string[] => [
  branchTip!,
  ...(baseCommit ? [`^${baseCommit.id}`] : []),
];

/** Oldest first. */
export async function stepsOf(
  repository: Repository,
  comparisons: Comparisons,
  change: Change,
): Promise<Step[]> {
  const flags = ['--reverse', '--topo-order', '--parents'];
  const rows = await repository.git.run(['rev-list', ...flags, ...rangeOf(change), '--']);
  const steps: Step[] = [];
  for (const [commit, ...parents] of splitLines(rows.trim()).map((row) => row.split(' '))) {
    if (!commit) continue;
    const bases = parents.length > 0 ? parents : [repository.emptyTree];
    const compared = await Promise.all(bases.map((base) => comparisons.withCommit(base, commit)));
    steps.push({
      ...againstParents(compared),
      commit,
      firstParent: parents[0],
      merged: parents.slice(1),
    });
  }
  if (change.kind === 'commits') return steps;

  const bases = [change.branchTip!, ...repository.mergeHeads()];
  const compared = await Promise.all(
    bases.map((base) => comparisons.withTarget(base, change.tree)),
  );
  return [...steps, { ...againstParents(compared), firstParent: change.branchTip }];
}

/** Whether any commit of the branch changes something in this folder. */
export async function branchTouches(
  repository: Repository,
  change: Change,
  folder: string,
): Promise<boolean> {
  const args = ['rev-list', '-1', '--full-history', ...rangeOf(change), '--', folder];
  return (await repository.git.run(args)) !== '';
}

/** For a merge, against any of its parents. */
export async function pathsChangedBy({ git }: Repository, commit: string): Promise<string[]> {
  const flags = ['-r', '-m', '-z', '--root', '--no-commit-id', '--name-only'];
  return splitNul(await git.run(['diff-tree', ...flags, commit, '--']));
}
