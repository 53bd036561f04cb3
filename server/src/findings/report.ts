import type { Finding, Place } from './finding';

export const LINE_STATES = ['covered', 'partial', 'uncovered', 'unknown'] as const;
export type LineState = (typeof LINE_STATES)[number];
export interface FileCoverage extends Record<LineState, number[]> {
  path: string;
  /** The uncovered lines that are old debt. They do not count towards the floor. */
  inherited: number[];
}

export interface PatchCoverage {
  /** (covered + partial) / all four lists; null when they are empty. */
  percent: number | null;
  files: FileCoverage[];
}

/** One wrong version of a changed line, and what the tests made of it. */
export interface MutantResult extends Required<Place> {
  kind: string;
  original: string;
  /** Empty where a statement is dropped. */
  replacement: string;
  status: 'killed' | 'survived' | 'unjudged';
  killed_by: string | null;
  /** Unless it was killed: the tests that run it, or their files where the runner shows no more. */
  covered_by: string[];
}

export interface Mutation extends Record<MutantResult['status'], number> {
  mutants: MutantResult[];
}

/** A new or changed test, and what it does on the old code. */
export interface ProvingTest {
  name: string;
  path: string;
  line?: number;
  on_base: 'failed' | 'passed';
}

/** The release that the change needs, for one published package that it touches. */
export interface VersionBump {
  package: string;
  /** Its package.json. */
  path: string;
  bump: 'major' | 'minor' | 'none';
}

/** Of the tests and required commands, on this very content. `none`: the project has neither. */
export type TestsState = 'passed' | 'failed' | 'not_run' | 'none';

/** The public JSON report. Fields may be added, never renamed or removed. */
export interface Report {
  schema_version: 1;
  passed: boolean;
  strict: boolean;
  task_id: string | null;
  base: string | null;
  tree: string | null;
  tests: TestsState;
  /** Of the suites that the change can affect. Null where no runner has named its files. */
  test_files: { ran: number; total: number } | null;
  findings: Finding[];
  coverage: PatchCoverage | null;
  /** Null when it was not run. */
  mutation: Mutation | null;
  /** Null when it was not run. */
  proof: { tests: ProvingTest[] } | null;
  bumps: VersionBump[];
}

export const blocks = (finding: Finding): boolean =>
  finding.severity === 'block' && !finding.overridden;

export const isBreak = ({ code }: Finding): boolean =>
  code === 'fence.breaking' || code === 'fence.frozen';

/** What a reviewer wants first: the tested behaviour that the change alters. */
export const behaviourChanges = ({ findings }: Report): Finding[] =>
  findings.filter(({ code }) => code === 'tests.behaviour_changed');
