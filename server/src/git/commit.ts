import { GateError } from '../support/errors';
import { splitNul } from './command';
import type { Repository } from './repository';

export interface MadeCommit {
  id: string;
  /** Paths that differ from the tree that passed, because one of the user's hooks staged them. */
  alteredByHook: string[];
}

/** Commits the index with the user's hooks and signing, provided that it still is `passed.tree`. */
export async function commitTree(
  repository: Repository,
  passed: { tree: string; head?: string },
  { message, amend }: { message: string; amend?: boolean },
): Promise<MadeCommit> {
  const { git } = repository;
  const [tree, head] = await Promise.all([repository.indexTree(), repository.commit('HEAD')]);
  if (tree !== passed.tree || head?.id !== passed.head)
    throw new GateError(
      `${tree === passed.tree ? 'HEAD' : 'The index'} changed while the gate ran, so nothing was committed. Run it again.`,
    );

  await git.run(['commit', '--quiet', '--file=-', ...(amend ? ['--amend'] : [])], {
    input: message,
    // Git tells a pre-commit hook neither of these, and Gatepost's own must reach the same verdict.
    env: { GATEPOST_MESSAGE: message.slice(0, 30_000), GATEPOST_AMEND: amend ? '1' : '' },
  });
  const id = (await git.ask('rev-parse', 'HEAD')).trim();
  const altered = await git.run(['diff-tree', '-r', '-z', '--name-only', passed.tree, id]);
  return { id, alteredByHook: splitNul(altered) };
}
