import fs from 'node:fs';
import path from 'node:path';
import { GateError } from '../support/errors';
import type { Repository } from './repository';

/** A rebase, cherry-pick or revert that has stopped at a conflict, and that a commit concludes. */
export interface StoppedStep {
  /** Flags with which `git commit` records the step as git itself would have. */
  flags: string[];
  /** The git command whose `--continue` does the remaining steps, if there may be any. */
  resume?: 'rebase' | 'cherry-pick' | 'revert';
}

export async function stoppedStep({ git, gitDir }: Repository): Promise<StoppedStep> {
  const has = (name: string): boolean => fs.existsSync(path.join(gitDir, name));
  const leaveToGit = (command: string, flag = ''): GateError =>
    new GateError(
      `Only git can conclude this step of \`git ${command}\`. Judge it with \`gatepost check${flag} --run\`, then run \`git ${command} --continue\`.`,
    );
  if (has('rebase-apply')) throw leaveToGit(has('rebase-apply/applying') ? 'am' : 'rebase');
  if (has('rebase-merge')) {
    if (has('rebase-merge/message-squash')) throw leaveToGit('rebase', ' --amend');
    // At an `edit` or a `break` nothing is pending, and a commit is the user's own.
    if (!has('REBASE_HEAD') || !has('MERGE_MSG')) return { flags: [] };
    const format = '--format=--author=%an <%ae>%n--date=@%ad';
    const log = ['log', '-1', '--no-show-signature', '--date=raw', format, 'REBASE_HEAD', '--'];
    return { flags: (await git.run(log)).trim().split('\n'), resume: 'rebase' };
  }
  // `git commit` keeps the author of a cherry-pick by itself.
  if (!has('sequencer')) return { flags: [] };
  return {
    flags: [],
    resume: has('CHERRY_PICK_HEAD') ? 'cherry-pick' : has('REVERT_HEAD') ? 'revert' : undefined,
  };
}
