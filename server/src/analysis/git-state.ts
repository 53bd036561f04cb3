import fs from 'node:fs';
import path from 'node:path';
import type { Gate } from '../gate/gate';
import type { ChangedFile } from '../git/change';
import { splitNul } from '../git/command';
import { defaultBase as findDefaultBase } from '../git/select-change';
import type { Judged, Verification } from '../protocol';
import { GateError } from '../support/errors';

// What an editor asks of git beside a verdict.

export interface RepositoryPaths {
  root: string;
  gitDir: string;
  commonDir: string;
  indexFile: string;
  evidenceDir: string;
}

export function pathsOf({ repository }: Gate): RepositoryPaths {
  const { root, gitDir, commonDir, indexFile, evidenceDir } = repository;
  return { root, gitDir, commonDir, indexFile, evidenceDir };
}

export const ignoredAmong = (gate: Gate, paths: string[]): Promise<Set<string>> =>
  gate.repository.ignored(paths);

export const headOf = async (gate: Gate): Promise<string | undefined> =>
  (await gate.repository.commit('HEAD'))?.id;

/** Changes with every commit and every switch of branch. Undefined before the first commit. */
export async function positionOf(gate: Gate): Promise<string | undefined> {
  const [head, branch] = await Promise.all([headOf(gate), gate.repository.branch()]);
  return head && `${head} ${branch}`;
}

/** Holds what was judged against the index, or against the commit that someone else made of it. */
export async function verify(gate: Gate, { tree, head }: Judged): Promise<Verification> {
  const { git, gitDir } = gate.repository;
  const now = await headOf(gate);
  if (now === head || now === undefined) {
    const indexTree = await gate.repository.indexTree().catch(() => undefined);
    const isInSequence = fs.existsSync(path.join(gitDir, 'sequencer'));
    return { isCurrent: now === head && indexTree === tree, isInSequence };
  }
  // A rebase goes on to make more commits after the one that was judged.
  const range = head ? `${head}..${now}` : now;
  const [id] = (await git.run(['rev-list', '--first-parent', '--reverse', range, '--'])).split(
    '\n',
  );
  if (!id) return { isCurrent: false };
  const altered = await git.run(['diff-tree', '-r', '-z', '--name-only', tree, id]);
  return { isCurrent: false, commit: { id, alteredByHook: splitNul(altered) } };
}

/** The branch that a pull request would go to. */
export async function defaultBase({ repository }: Gate): Promise<string> {
  const ref = await findDefaultBase(repository);
  if (ref) return ref;
  throw new GateError('There is no default branch to compare with. Choose the base of the branch.');
}

/** It comes from a URI, and must not reach git as an option. */
const checked = (id: string): string => {
  if (/^[\da-f]{40,64}$/.test(id)) return id;
  throw new GateError(`"${id}" is not the full id of a commit.`);
};

export interface PastChange {
  id: string;
  parent: string;
  files: Pick<ChangedFile, 'status' | 'path' | 'oldPath'>[];
}

/** Against its first parent, as the audit judges it. */
export async function changesIn(
  { repository, comparisons }: Gate,
  id: string,
): Promise<PastChange> {
  const commit = await repository.commit(checked(id));
  if (!commit)
    throw new GateError(`The commit ${id.slice(0, 8)} is gone. Audit the commits again.`);
  const parent = commit.parents[0] ?? repository.emptyTree;
  const { files } = await comparisons.withTree(parent, id);
  return {
    id,
    parent,
    files: files.map(({ status, path, oldPath }) => ({ status, path, oldPath })),
  };
}

/** Empty where the commit or tree has no such text file. */
export const textAt = async ({ comparisons }: Gate, id: string, file: string): Promise<string> =>
  (await comparisons.snapshot(checked(id))).read(file) ?? '';
