import type { Finding, Fix } from '../findings/finding';
import type { CheckOptions, CheckStatus, Judgement } from '../gate/judgement';
import type { ChangedFile } from '../git/change';
import type { Lines } from './carry';

// What an editor shows of one repository. It is plain data, so it can pass between threads.

/** What the verdict is about: the next commit, an amend of the last, or the branch since `base`. */
export interface Subject extends Pick<CheckOptions, 'amend' | 'message'> {
  base?: string;
}

/**
 * `save` judges only the saved files. `all` adds their callers, the index and coverage.
 * `thorough` adds witnesses and fixes, which only a break gains from.
 */
export type Pass = 'save' | 'all' | 'thorough';

export interface Order {
  pass: Pass;
  subject: Subject;
  /** The files that were saved or opened since the last analysis, from the root. */
  paths: string[];
}

export type Problem = NonNullable<CheckStatus['error']> & {
  /** Its place is in the staged text, and the saved file does not have the fault. */
  isOnlyStaged?: boolean;
};

export interface Squiggle {
  /** Placed in the saved text. */
  finding: Finding;
  /** `softened`: it is staged, and so is its severity, but a saved declaration would lower that. */
  staging: 'staged' | 'softened' | 'unstaged' | 'index_only';
  fixes: Fix[];
}

export interface SavedFile {
  /** Undefined for a file that is not on disk. */
  text?: string;
  /** Undefined for a file that is not in the index. */
  stagedText?: string;
  squiggles: Squiggle[];
  /** The coverage of changed lines, in the saved text. */
  lines: Lines;
  /** The same, in the staged text. */
  stagedLines?: Lines;
}

/** The judgement of the index. For a branch, "staged" stands for "committed" throughout. */
export interface Staged extends Omit<Judgement, 'change' | 'facts' | 'overrides'> {
  isEmpty: boolean;
  /** The names of the commands that the policy requires. */
  required: string[];
  files: Pick<ChangedFile, 'status' | 'path' | 'oldPath'>[];
}

export interface Analysis {
  subject: Subject;
  /** Absent when the index cannot be judged at all; `refusal` then says why. */
  staged?: Staged;
  refusal?: Problem;
  /** Whatever kept a check from judging the index or the saved files, each once. */
  problems: Problem[];
  /** Every file that a finding, a fix, a problem or the coverage names. */
  files: Map<string, SavedFile>;
  /** Whether the index or the saved files break the API, so that a declaration would matter. */
  hasBreak: boolean;
  /** False while a `thorough` pass could add to it. */
  isFinal: boolean;
}
