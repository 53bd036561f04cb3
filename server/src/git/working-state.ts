import { splitLines } from '../support/text';
import type { Commit, Repository } from './repository';

/** A working tree at one moment, untracked files included. Like a dropped stash, no ref holds it. */
export interface WorkingState {
  tree: string;
  /** HEAD, and the other parents of a merge that is being concluded. */
  heads: string[];
  branch?: string;
  /** What every ref pointed to. */
  tips: string[];
  /** Seconds since 1970. */
  time: number;
}

/** What to measure the working tree from, to see only the work that was done since some moment. */
export interface Span {
  /** As in a merge, a change counts only if it is new to every one of these commits. */
  bases: string[];
  /** The commits that the work made, newest first. */
  commits: Commit[];
}

// Not the user's, who may have none.
const AUTHOR = ['-c', 'user.name=Gatepost', '-c', 'user.email=gatepost@localhost'];

export async function workingState(repository: Repository): Promise<WorkingState> {
  const time = Math.floor(Date.now() / 1000);
  const [tree, head, branch, tips] = await Promise.all([
    repository.withIndexCopy(async (git) => {
      const add = ['add', '--all', '--sparse', '--ignore-errors'];
      await git(['-c', 'core.safecrlf=false', ...add], { allow: [1] });
      return (await git(['write-tree'])).trim();
    }),
    repository.commit('HEAD'),
    repository.branch(),
    repository.git.run(['for-each-ref', '--format=%(objectname)']),
  ]);
  const heads = head ? [head.id, ...repository.mergeHeads()] : [];
  return { tree, heads, branch, tips: [...new Set(splitLines(tips))], time };
}

/** What a pull, a merge or a switch of branch brought in meanwhile is not part of the work. */
export async function spanBetween(
  repository: Repository,
  start: WorkingState,
  now: WorkingState,
): Promise<Span> {
  const input = [...now.heads, ...[...start.heads, ...start.tips].map((id) => `^${id}`), ''];
  const made = await repository.git.run(
    ['rev-list', '--ignore-missing', `--max-age=${start.time}`, '--stdin'],
    { input: input.join('\n') },
  );
  const ids = splitLines(made);
  const commits = ids.length > 0 ? await repository.log('--no-walk', ...ids) : [];
  const beneath = new Set([...now.heads, ...commits.flatMap(({ parents }) => parents)]);
  const others = [...beneath].filter((id) => !ids.includes(id) && !start.heads.includes(id));
  const own = await commitOf(repository, start);
  // Failing tests are tried again on the first base, so that is the one which the work builds on.
  const hasSwitched = now.branch !== start.branch && !beneath.has(start.heads[0] ?? '');
  return { bases: hasSwitched ? [...others, own] : [own, ...others], commits };
}

async function commitOf(repository: Repository, { tree, heads }: WorkingState): Promise<string> {
  const [head] = heads;
  if (head && (await repository.commit(head))?.tree === tree) return head;
  const parents = heads.flatMap((id) => ['-p', id]);
  const args = ['commit-tree', '--no-gpg-sign', ...parents, '-m', 'Uncommitted work', tree];
  return (await repository.git.run([...AUTHOR, ...args])).trim();
}
