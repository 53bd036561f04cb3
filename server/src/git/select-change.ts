import { GateError } from '../support/errors';
import { splitLines } from '../support/text';
import type { Change, CommitMessage } from './change';
import type { Comparisons } from './comparisons';
import { againstParents } from './merge';
import type { Commit, Repository } from './repository';
import type { Span } from './working-state';

export interface Selection {
  /** The default is `staged`, or `commits` (up to HEAD) when `base` is given. */
  target?: Change['kind'];
  /** Measure from the merge base of this ref and HEAD; with null, from before the first commit. */
  base?: string | null;
  /** In place of `base`, for the work since some moment. */
  span?: Span;
  /** Stands in for HEAD. */
  tip?: string;
  /** Stands in for the index. */
  tree?: string;
  amend?: boolean;
  /** The commit message to be, which may declare a break. */
  message?: string;
}

export async function selectChange(
  repository: Repository,
  comparisons: Comparisons,
  selection: Selection,
): Promise<Change> {
  const kind = selection.target ?? (selection.base === undefined ? 'staged' : 'commits');
  const [head, indexTree] = await Promise.all([
    repository.commit(selection.tip ?? 'HEAD'),
    // For the working tree too: it is how unmerged paths are noticed.
    kind === 'commits' ? undefined : (selection.tree ?? repository.indexTree()),
  ]);
  const bases = await baseCommits(repository, selection, head);
  const tree = kind === 'worktree' ? undefined : (indexTree ?? head?.tree);

  const parents = await Promise.all(
    (bases.length > 0 ? bases.map(({ id }) => id) : [repository.emptyTree]).map((base) =>
      kind === 'commits' && head
        ? comparisons.withCommit(base, head.id)
        : comparisons.withTarget(base, tree),
    ),
  );
  const messages = await commitMessages(repository, selection, bases[0], head);
  return {
    kind,
    baseCommit: bases[0],
    tree,
    ...againstParents(parents),
    branchTip: selection.base === undefined ? undefined : head?.id,
    isEmpty: parents.every(({ files }) => files.length === 0),
    messages,
  };
}

async function baseCommits(
  repository: Repository,
  { base, amend, span }: Selection,
  head: Commit | undefined,
): Promise<Commit[]> {
  const describe = async (ids: string[]): Promise<Commit[]> =>
    (await Promise.all(ids.map((id) => repository.commit(id)))).filter((commit) => !!commit);
  if (span) return describe(span.bases);
  if (base === null) return [];
  if (base !== undefined) return describe([await mergeBase(repository, base, head)]);
  if (!head) return [];
  return amend ? describe(head.parents) : [head, ...(await describe(repository.mergeHeads()))];
}

async function mergeBase(repository: Repository, ref: string, head?: Commit): Promise<string> {
  if (!head) throw new GateError('There is no commit yet to compare. Leave out --base.');
  const tip = await findBase(repository, ref);
  if (!tip)
    throw new GateError(`The base "${ref}" is not a commit here. Check its spelling, or fetch it.`);
  if (head.parents.includes(tip.id)) return tip.id;
  const id = (await repository.git.run(['merge-base', tip.id, head.id], { allow: [1] })).trim();
  if (id) return id;
  const shallow = (await repository.git.ask('rev-parse', '--is-shallow-repository')).trim();
  throw new GateError(
    shallow === 'true'
      ? `This shallow clone holds no merge base of "${ref}" and HEAD. Run \`git fetch --unshallow\`, or check out with a fetch depth of 0.`
      : `"${ref}" and HEAD share no history. Name a base that this branch forked from.`,
  );
}

/** A fresh clone has only the branch that was checked out: there `main` means `origin/main`. */
export async function findBase(repository: Repository, ref: string): Promise<Commit | undefined> {
  const find = (name: string): Promise<Commit | undefined> =>
    repository.commit(name).catch(() => undefined);
  const local = (await find(ref)) ?? (await find(`refs/remotes/origin/${ref}`));
  if (local) return local;
  const remotes = splitLines(await repository.git.run(['remote']));
  const found = await Promise.all(remotes.map((remote) => find(`refs/remotes/${remote}/${ref}`)));
  const tips = found.filter((commit) => !!commit);
  return tips.every(({ id }) => id === tips[0]?.id) ? tips[0] : undefined;
}

async function commitMessages(
  repository: Repository,
  selection: Selection,
  base: Commit | undefined,
  head: Commit | undefined,
): Promise<CommitMessage[]> {
  const messageOf = ({ id, message }: Commit): CommitMessage => ({ commit: id, text: message });
  const { message, amend, span } = selection;
  if (span) return standingMessages(span.commits.map(messageOf));
  // An amend with an empty message keeps the old one.
  if (amend && message?.trim() === '') return head ? [messageOf(head)] : [];
  const given = message === undefined ? [] : [{ text: message }];
  if (selection.base === undefined || !head) return given;
  const isOnlyCommit = head.parents.join() === base?.id;
  const commits = isOnlyCommit
    ? [head]
    : await repository.log(head.id, ...(base ? [`^${base.id}`] : []));
  return standingMessages([...given, ...commits.map(messageOf)]);
}

/** A commit that was reverted declares nothing. Newest first, so that a revert can be reverted too. */
function standingMessages(messages: CommitMessage[]): CommitMessage[] {
  const standing: CommitMessage[] = [];
  for (const logged of messages)
    if (!standing.some(({ text }) => text.includes(`This reverts commit ${logged.commit}`)))
      standing.push(logged);
  return standing;
}

/** The branch that a pull request would go to. */
export async function defaultBase(repository: Repository): Promise<string | undefined> {
  const remoteHead = ['--format=%(symref:short)', 'refs/remotes/origin/HEAD'];
  const named = (await repository.git.run(['for-each-ref', ...remoteHead])).trim();
  const usual = [await repository.config('init.defaultBranch'), 'main', 'master', 'trunk'];
  for (const ref of [named, ...usual.flatMap((name) => (name ? [`origin/${name}`, name] : []))])
    if (ref && (await repository.commit(ref))) return ref;
  return undefined;
}
