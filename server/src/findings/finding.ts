import type { Code, Severity } from './catalogue';

/** Lines and columns are 1-based, in the target. Columns count UTF-16 units; the end is exclusive. */
export interface Place {
  /** From the repository root, with `/`. */
  path: string;
  line?: number;
  end_line?: number;
  column?: number;
  end_column?: number;
}

export interface TextEdit extends Required<Place> {
  text: string;
}

/** Offered only where it clears its finding. */
export type Fix = { title: string } & (
  | { kind: 'edit'; edits: TextEdit[] }
  | { kind: 'create'; path: string; text: string }
  | { kind: 'stage'; paths: string[] }
  | { kind: 'run' }
  /** A line for the user's terminal, to run in `folder` (from the repository root). */
  | { kind: 'install'; command: string; folder: string }
);

/** A test that failed. The place is the failing assertion's, or else the test's. */
export interface TestFailure {
  /** With the groups around it: "totals > rounds up". */
  name: string;
  /** From the repository root. Absent where the runner names no file. */
  path?: string;
  line?: number;
  column?: number;
  message: string;
  expected?: string;
  received?: string;
}

/** Enough to read, and a bound on a report however many tests fail. */
export const MOST_FAILURES = 100;

interface Statement extends Partial<Place> {
  code: Code;
  detail: string;
  symbol?: string;
  /** Fences: the name of the package that it is about. */
  package?: string;
  /** The commit of a branch that caused it, where commits are judged one by one. */
  commit?: string;
  /** `tests.left_out`: the script's name. */
  script?: string;
  /** The name of the rule that failed. */
  rule?: string;
  old_signature?: string;
  new_signature?: string;
  /** The public exports that a changed shared type reaches. */
  reaches?: string[];
  /** Caller code that compiled against the base and does not against the target. */
  witness?: string;
  related?: (Place & { note: string })[];
  /** The failing tests that it is about, where the runner names them. */
  failures?: TestFailure[];
  /** How many there are, where `failures` is cut. */
  failure_count?: number;
  /** `mutation.survived`: the wrong code that the tests accept, and the tests that run it. */
  mutant?: { original: string; replacement: string; covered_by: string[] };
}

/** What a check states about the change. `verify` turns it into a finding. */
export interface Fact extends Statement {
  /** What is reported, with no line numbers: the id stays as long as code, path and this do. */
  identity: string;
  /** The identity by which a stored override may know it. */
  formerIdentity?: string;
  /** The lines that it is about, as digests. Overrides for all but `spare` of them lift it. */
  lines?: { digests: string[]; spare: number };
  /** Its place is only where to look first, and is no part of its id. */
  isAboutChange?: boolean;
  /** The change is open about it, as with a declared break. Such a fact warns at most. */
  isAnnounced?: boolean;
  /** It warns, where its code would by default only inform. */
  isPressing?: boolean;
  fixes?: Fix[];
}

/** A finding as the JSON report holds it. */
export interface Finding extends Statement {
  id: string;
  severity: Severity;
  overridden: boolean;
}
