import { type Location, NotificationType, type Range, RequestType } from 'vscode-languageserver';

// What the Gate panel needs beyond the standard messages. docs/editor.md lists every method.

export interface InitializationOptions {
  /** The client shows `gatepost/state` itself and has the commands in `CLIENT_COMMANDS`. */
  panel?: boolean;
}

/** Code actions name these, with a `FindingRef`, for a client that has the panel. */
export const CLIENT_COMMANDS = { run: 'gatepost.runGate', override: 'gatepost.override' } as const;

export interface RepositoryRef {
  /** The URI of the working tree, or of anything in it. */
  root: string;
}

export interface FindingRef extends RepositoryRef {
  findingId: string;
}

export interface PanelFinding {
  id: string;
  code: string;
  check: string;
  severity: 'block' | 'warn' | 'info';
  detail: string;
  overridden: boolean;
  /** Whether running the gate is what it asks for. */
  clearedByRun: boolean;
  path?: string;
  /** In the editor's text. For a file that is gone, in its last committed text. */
  location?: Location & { gone?: boolean };
  /** Markdown: the detail, the signatures, the witness, and what the code means. */
  explanation: string;
}

export interface PanelCheck {
  name: string;
  title: string;
  state: 'passed' | 'warned' | 'blocked' | 'not_run' | 'could_not_judge';
  error?: { message: string; location?: Location };
}

export interface PanelCommand {
  name: string;
  command: string;
  result?: { exitCode: number | null; error?: string; durationMs: number; output: string };
}

export interface PanelCoverage {
  percent: number | null;
  /** `location` is the first staged line that did not run, or else the first that did. */
  files: { path: string; location: Location; ran: number; total: number }[];
}

/** The verdict on one repository's index. */
export interface RepositoryState extends RepositoryRef {
  name: string;
  verdict: 'pending' | 'nothing_staged' | 'passed' | 'blocked' | 'could_not_judge';
  /** Why it could not judge. */
  error?: string;
  /** Whether a run or a commit is under way. */
  running: boolean;
  /** Whether a slow analysis is under way. The rest describes the one before it. */
  checking: boolean;
  checks: PanelCheck[];
  findings: PanelFinding[];
  coverage: PanelCoverage | null;
  commands: PanelCommand[];
  task?: { id: string; goal: string };
}

export interface GateState {
  repositories: RepositoryState[];
  /** Why a folder has no repository. */
  problem?: { kind: 'no_repository' | 'unusable'; message: string };
}

/** 0-based lines. */
export type CoverageMarks = Record<'covered' | 'partial' | 'uncovered', number[]>;

export interface Marks {
  coverage: CoverageMarks;
  /** Only for the staged text; a saved file's findings are diagnostics. */
  findings: { range: Range; finding: PanelFinding }[];
}

export interface RunResult {
  state: RepositoryState;
  /** Set when a commit was asked for and made. */
  commit?: { id: string; alteredByHook: string[] };
  /** The ids of the findings that refused a commit. Its message may have lifted others. */
  blockedBy?: string[];
}

export interface RunParams extends RepositoryRef {
  /** Names of commands to run again although they passed. */
  rerun?: string[];
}

/** Server to client, after every analysis. */
export const StateNotification = new NotificationType<GateState>('gatepost/state');

/** A command has started (`command`), or has printed whole lines (`text`). */
export type Output = RepositoryRef & { name: string; command?: string; text?: string };

/** Server to client, while a run is under way. */
export const OutputNotification = new NotificationType<Output>('gatepost/output');

/** Judges the index as it is now. Runs none of the repository's code. */
export const CheckRequest = new RequestType<RepositoryRef, RepositoryState, void>('gatepost/check');

/** Runs the tests and required commands on the index. Can be cancelled. */
export const RunRequest = new RequestType<RunParams, RunResult, void>('gatepost/run');

/** Runs the gate and, only if it passes, commits. Can be cancelled. */
export const CommitRequest = new RequestType<RepositoryRef & { message: string }, RunResult, void>(
  'gatepost/commit',
);

/** Stages these paths from the root, or everything. */
export const StageRequest = new RequestType<
  RepositoryRef & { paths?: string[] },
  RepositoryState,
  void
>('gatepost/stage');

/** What to draw beside a file's text in the editor, or beside its staged text. */
export const MarksRequest = new RequestType<{ uri: string; staged: boolean }, Marks, void>(
  'gatepost/marks',
);

/** Whether the pre-commit hook runs the gate. */
export const HookRequest = new RequestType<RepositoryRef, { installed: boolean }, void>(
  'gatepost/hook',
);

export interface ReviewResult {
  /** The scores, or else the packet for a person to score. */
  markdown: string;
  /** Set where there are no scores yet. A language model's reply to it is the next `answer`. */
  prompt?: string;
}

/** Advice on the change, never part of the verdict. Can be cancelled. */
export const ReviewRequest = new RequestType<
  RepositoryRef & { answer?: string },
  ReviewResult,
  void
>('gatepost/review');
