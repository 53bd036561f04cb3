import { defaultBase } from '../git/select-change';
import type { Repository } from '../git/repository';
import { markedId } from '../policy/board';
import { type Board, POLICY_FILES, type Task } from '../policy/schemas';
import { splitLines } from '../support/text';

const linesOf = async (repository: Repository, ...args: string[]): Promise<string[]> =>
  splitLines(await repository.git.run(args)).filter(Boolean);

/** The next number. Where another branch could take it too, a mark tells the two apart. */
export async function newTaskId(
  repository: Repository,
  { tasks }: Board,
  goal: string,
): Promise<string> {
  const highest = Math.max(0, ...tasks.map(({ id }) => Number(/^T-(\d+)/.exec(id)?.[1] ?? 0)));
  const id = `T-${String(highest + 1).padStart(3, '0')}`;
  const [branch, main] = await Promise.all([repository.branch(), defaultBase(repository)]);
  if (!main || main.replace(/^origin\//, '') === branch) return id;
  const boards = await linesOf(repository, 'rev-list', '-1', '--all', '--', POLICY_FILES.tasks);
  return boards.length === 0 ? id : markedId(id, `${branch} ${goal}`);
}

/** The commits that brought in or retired the task's contract, newest first. */
export const contractCommits = (repository: Repository, { id }: Task): Promise<string[]> =>
  linesOf(
    repository,
    ...['log', '--ignore-missing', '--no-show-signature', '--first-parent', '--no-patch'],
    ...['--format=%H', `-S${JSON.stringify(id)}`, 'HEAD', '--', POLICY_FILES.contract],
  );

const isInHistory = async (repository: Repository, commit: string, of: string): Promise<boolean> =>
  (await linesOf(repository, 'rev-list', '-1', commit, `^${of}`, '--')).length === 0;

/** Where HEAD left the default branch. Undefined where it has no commit of its own. */
export async function branchStart(repository: Repository): Promise<string | undefined> {
  const [main, head] = await Promise.all([defaultBase(repository), repository.commit('HEAD')]);
  if (!main || !head) return undefined;
  const fork = (await repository.git.run(['merge-base', main, head.id], { allow: [1] })).trim();
  return fork === '' || fork === head.id ? undefined : fork;
}

/**
 * `start` is the commit that the task's work stands on, above what a rebase brought in. `base` is
 * what it is measured from: once the default branch is merged in, only its commit leaves its work out.
 */
export async function taskStart(
  repository: Repository,
  task: Task,
): Promise<Record<'start' | 'base', string | null | undefined>> {
  if (!task.start_commit) return { start: task.start_commit, base: task.start_commit };
  const first = (await contractCommits(repository, task)).at(-1);
  const start = await startAfterRebase(repository, task.start_commit, first);
  const fork = start && first && (await branchStart(repository));
  const isMergedIn =
    fork &&
    !(await isInHistory(repository, fork, start)) &&
    !(await isInHistory(repository, first, fork));
  return { start, base: isMergedIn ? fork : start };
}

/**
 * A rebase rewrites the `noted` commit, or puts other people's commits above it. The `first` commit
 * that holds the contract moves with the work.
 */
async function startAfterRebase(
  repository: Repository,
  noted: string,
  first: string | undefined,
): Promise<string | null> {
  const commit = await repository.commit(first ?? 'HEAD');
  const below = first ? commit?.parents[0] : commit?.id;
  if (below === undefined || below === noted) return below ?? null;
  const isIn = (history: string): Promise<boolean> => isInHistory(repository, noted, history);
  if (!(await repository.commit(noted)) || !(await isIn('HEAD'))) return below;
  // `--from` has moved it past the first commit of the task.
  if (!(await isIn(below))) return noted;

  // Commits between the two that no other branch has are the task's own.
  const others = await linesOf(
    repository,
    ...['for-each-ref', '--format=%(if)%(HEAD)%(then)%(else)^%(objectname)%(end)'],
    ...(first ? [`--no-contains=${first}`] : []),
    ...['refs/heads', 'refs/remotes'],
  );
  const count = (...left: string[]): Promise<string> =>
    repository.git.run(['rev-list', '--count', '--stdin'], {
      input: [below, `^${noted}`, ...left, ''].join('\n'),
    });
  return (await count()) === (await count(...others)) ? noted : below;
}
