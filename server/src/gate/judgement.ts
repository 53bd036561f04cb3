import type { Binding } from '../checks/branch/terms';
import type { ProgressEvent } from '../runners/trials';
import type { OverrideRow } from '../evidence/override-log';
import type { CheckName } from '../findings/catalogue';
import type { Fact, Finding, Fix, Place, TestFailure } from '../findings/finding';
import type { Report } from '../findings/report';
import type { Change } from '../git/change';
import type { Edits } from '../git/edited-change';
import type { Selection } from '../git/select-change';
import type { Policy } from '../policy/policy';
import type { CommitRequest, MadeCommit } from './commit';
import type { GateState } from './verify';

export type { ProgressEvent };

export interface CheckOptions extends Selection {
  /** Run the required commands and the tests where the target has no passing record. */
  run?: boolean;
  /** As `run`, and then try wrong versions of the changed lines. */
  mutate?: boolean;
  /** With `run`: these commands, or with true all, run again although they have just passed. */
  rerun?: string[] | true;
  /** Nobody sees what a hook prints when it passes, so there tests that cannot start block. */
  isUnseen?: boolean;
  strict?: boolean;
  /** Absolute paths. */
  coverage?: string[];
  baseCoverage?: string;
  assumeFresh?: boolean;
  /** Default true. An editor leaves them out of its first pass. */
  witnesses?: boolean;
  /** Quick fixes that edit code. Each is compiled before it is offered, so only an editor asks. */
  fixes?: boolean;
  /** Default true. Without the search for stale callers, the result is no verdict. */
  callers?: boolean;
  /** Judges these edits of an earlier change, and does not look at the other files again. */
  edits?: Edits;
  /** In place of the target's own, and with no records: how history is judged by today's rules. */
  policy?: Policy;
  binding?: Binding;
  /** Leaves the other checks out. The result is then no verdict. */
  only?: CheckName[];
  /** Keeps the report as the last one, and notes a tree that passed, for a hand-off. */
  keep?: boolean;
  /** Ends running commands, and rejects with `Cancelled`. */
  signal?: AbortSignal;
  /** Called between pieces of synchronous work, which no signal can reach. Throw `Cancelled`. */
  checkpoint?: () => void;
  onProgress?: (event: ProgressEvent) => void;
  /** A command has been started. On POSIX it leads a process group of its own. */
  onSpawn?: (pid: number) => void;
}

export interface CheckStatus {
  name: CheckName;
  /** `not_run`: nothing is configured or measured for it. */
  state: 'passed' | 'warned' | 'blocked' | 'not_run' | 'could_not_judge';
  /** Why it could not judge: the cause and the remedy. */
  error?: { message: string; place?: Place };
}

/** A required command or a test run, with its latest record for the target if there is one. */
export interface CommandStatus {
  name: string;
  command: string;
  result?: {
    exitCode: number | null;
    error?: string;
    durationMs: number;
    output: string;
    failures?: TestFailure[];
  };
}

/** The report, and what an interactive front needs beside it. */
export interface Judgement {
  /** `passed` is false whenever a check could not judge. */
  report: Report;
  state: GateState;
  checks: CheckStatus[];
  commands: CommandStatus[];
  /** The newest failed run, when it was on other content and has not passed since: out of date. */
  lastFailure?: { name: string; output: string; failures: TestFailure[] };
  /** What each finding was made from, by its id. */
  facts: Map<Finding['id'], Fact>;
  /** The overrides that lift each finding, by its id. */
  overrides: Map<Finding['id'], OverrideRow[]>;
  /** By finding id. */
  fixes: Map<Finding['id'], Fix[]>;
  task?: { id: string; goal: string };
  change: Change;
}

export type CommitOptions = CommitRequest &
  Pick<CheckOptions, 'strict' | 'checkpoint' | 'onProgress'>;

export interface CommitOutcome {
  judgement: Judgement;
  /** Absent when the gate did not pass. */
  commit?: MadeCommit;
}

/** The first reason why a check could not judge. */
export const failureOf = ({ checks }: Judgement): CheckStatus['error'] =>
  checks.find((check) => check.error)?.error;
