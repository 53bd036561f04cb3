import { GitRefusal, splitNul } from '../git/command';
import type { Repository } from '../git/repository';
import type { StoppedStep } from '../git/sequencer';
import { killTree } from '../sandbox/process-tree';
import { Cancelled, GateError } from '../support/errors';

export interface MadeCommit {
  id: string;
  /** Paths that differ from the tree that passed, because one of the user's hooks staged them. */
  alteredByHook: string[];
  /** Why the rebase, cherry-pick or revert that went on after this commit has stopped again. */
  stoppedAgain?: string;
}

export interface CommitRequest {
  message: string;
  amend?: boolean;
  signoff?: boolean;
  sign?: boolean;
  signal?: AbortSignal;
}

/** Commits the index with the user's hooks and signing, provided that it still is `passed.tree`. */
export async function commitTree(
  repository: Repository,
  passed: { tree: string; head?: string; step: StoppedStep },
  { message, amend, signoff, sign, signal }: CommitRequest,
): Promise<MadeCommit> {
  const [tree, head] = await Promise.all([repository.indexTree(), repository.commit('HEAD')]);
  if (tree !== passed.tree || head?.id !== passed.head)
    throw new GateError(
      `${tree === passed.tree ? 'HEAD' : 'The index'} changed while the gate ran, so nothing was committed. Run it again.`,
    );

  /** Gives git's account of a failure. Cancelling ends git, and the hooks that it is running. */
  const attempt = async (
    args: string[],
    env: NodeJS.ProcessEnv,
    input?: string,
  ): Promise<string | undefined> => {
    if (signal?.aborted) return 'Cancelled.';
    let pid: number | undefined;
    let ending: Promise<void> | undefined;
    const cancel = (): void => void (ending = killTree(pid));
    signal?.addEventListener('abort', cancel);
    try {
      await repository.git.run(args, { env, input, onSpawn: (started) => (pid = started) });
      return undefined;
    } catch (error) {
      if (error instanceof GitRefusal) return error.said;
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
      await ending;
    }
  };

  const { flags, resume } = passed.step;
  const refusal = await attempt(
    [
      'commit',
      '--quiet',
      '--file=-',
      ...flags,
      ...(amend ? ['--amend'] : []),
      ...(signoff ? ['--signoff'] : []),
      ...(sign ? ['--gpg-sign'] : []),
    ],
    // Git tells a pre-commit hook neither of these, and Gatepost's own must reach the same verdict.
    { GATEPOST_MESSAGE: message.slice(0, 30_000), GATEPOST_AMEND: amend ? '1' : '' },
    message,
  );
  const id = (await repository.commit('HEAD'))?.id;
  // A cancel that comes during the post-commit hook is too late, and the commit must be reported.
  if (id === undefined || (refusal !== undefined && (id === passed.head || !signal?.aborted)))
    throw signal?.aborted ? new Cancelled() : new GateError(`Git refused the commit: ${refusal}`);
  const altered = await repository.git.run(['diff-tree', '-r', '-z', '--name-only', tree, id]);
  const stoppedAgain = resume && (await attempt([resume, '--continue'], { GIT_EDITOR: 'true' }));
  return { id, alteredByHook: splitNul(altered), stoppedAgain };
}
