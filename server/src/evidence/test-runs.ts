import type { TestFailure } from '../findings/finding';
import type { MutantResult, ProvingTest } from '../findings/report';
import type { ReportFile } from '../reports/report-files';
import type { FeedbackRecord } from './feedback-log';

// What the gate's runs found, as it is stored. Paths are from the repository root.

export interface TestResult {
  name: string;
  path: string;
  /** Where it is declared, if the runner says. */
  line?: number;
  status: 'passed' | 'failed' | 'skipped';
}

/** Whose the failing tests are. */
export interface Blame {
  own: TestFailure[];
  /** They fail on the base in the same way. */
  old: TestFailure[];
  flaky: TestFailure[];
  /** Why the base could not be asked. */
  remark?: string;
}

/** Something that is not installed, or cannot be built. */
export interface Obstacle {
  /** The cause and the remedy. */
  problem: string;
  /** The shell line that mends it, to run in `folder`. */
  install?: { command: string; folder: string };
}

/** One suite of the gate's own test run. With a `problem`, it measured nothing. */
export interface TestRunPart extends Partial<Obstacle> {
  name: string;
  /** Absent where it could not be run. */
  record?: FeedbackRecord;
  reports: ReportFile[];
  /** The test files that ran, where the runner names them. */
  testFiles?: string[];
  /** How many it has. */
  fileCount?: number;
  tests?: TestResult[];
  /** Set where named tests failed. */
  blame?: Blame;
  /** The files it answers for. Absent for `coverage.command`, the only run that gives totals. */
  measures?: string[];
  /** Of those, the ones that the runner's own settings leave out. */
  excluded?: string[];
  /** Of those, the ones that a test may have run although the reports omit them. */
  unseen?: string[];
  /** Files of which more lines may have run than the reports show, and why. */
  doubted?: Record<string, string>;
}

export interface TypeProblem {
  /** Absent for an error in the checker's settings. */
  path?: string;
  line?: number;
  column?: number;
  message: string;
}

/** One run of a type checker. With a `problem`, it gave no answer. */
export interface TypeCheck extends Partial<Obstacle> {
  name: string;
  /** It is a step of the `test` script, which fails with it. */
  isInTests: boolean;
  added: TypeProblem[];
  /** How many errors the base has too. */
  oldCount: number;
  /** Those may be the doing of a dependency that the change moves to another version. */
  isBaseInDoubt?: boolean;
}

/** An old test that fails on the new code. */
export interface Regression {
  failure: TestFailure;
  /** Where its test is now, or was. */
  place: { path: string; line?: number };
  fate: 'skipped' | 'deleted' | 'loosened' | 'not run' | 'replaced';
}

/** What running the tests crosswise showed. */
export interface ProofRun {
  tests: ProvingTest[];
  regressions: Regression[];
  /** Whether any old test fails on the new code, for whatever reason. */
  oldTestsFail: boolean;
  /** The old tests whose fate is known. */
  settled: { name: string; path: string }[];
  /** Why a crosswise run could not be made. */
  problems: string[];
}

/** All that `--run` does for one change, but for required commands and mutants. */
export interface GateRun {
  parts: TestRunPart[];
  types: TypeCheck[];
  proof?: ProofRun;
  /** When the oldest of its runs ended, in milliseconds since 1970. */
  time: number;
}

export interface MutationRun {
  time: number;
  mutants: MutantResult[];
  /** The changed source that could not be judged, and why. */
  obstacles: { path: string; line: number; problem: string }[];
}

/** The newest run that failed, kept until the same command passes. */
export interface FailedRun {
  name: string;
  output: string;
  failures: TestFailure[];
}

/** Whether a part ran and has no failure that the change answers for. */
export const isExcused = ({ record, blame }: Pick<TestRunPart, 'record' | 'blame'>): boolean =>
  record?.exit_code === 0 || blame?.own.length === 0;
