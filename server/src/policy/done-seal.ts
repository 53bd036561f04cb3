import { digest } from '../support/text';
import type { Task } from './schemas';

/**
 * What `gatepost task done` writes once the gate has passed. It holds through a rebase, and tells
 * that from a board edited by hand. Like all local evidence, it does not stop a forger.
 */
export const doneSealOf = ({ goal, acceptance, done_commit }: Task): string =>
  digest(JSON.stringify(['done', goal, acceptance, done_commit])).slice(0, 16);
