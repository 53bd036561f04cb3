import { type Location, NotificationType, type Range, RequestType } from 'vscode-languageserver';
import { AGENTS } from './workbench/agents/agents';

// What the Gate panel needs beyond the standard messages. docs/editor.md lists every method.

/** Also the section `gatepost` of `workspace/didChangeConfiguration`. */
export interface Settings {
  /** When the tests run unasked. The default is `manual`: never. */
  runTests?: 'manual' | 'onStage' | 'onSave';
}

export interface InitializationOptions extends Settings {
  /** The client shows `gatepost/state` itself and has the commands in `CLIENT_COMMANDS`. */
  panel?: boolean;
  /** The repositories that start in the Branch view: the base of each, by its `root`. */
  bases?: Record<string, string>;
}

/** The scheme of a file's text in a commit or a tree, whose id is the query. See `TextRequest`. */
export const PAST_SCHEME = 'gatepost-past';

export const pastUri = (uri: string, id: string): string =>
  `${uri.replace(/^file:/, `${PAST_SCHEME}:`)}?${id}`;

/** Code actions name these, with a `FindingRef`, for a client that has the panel. */
export const CLIENT_COMMANDS = {
  run: 'gatepost.runGate',
  override: 'gatepost.override',
  install: 'gatepost.install',
  declare: 'gatepost.declareBreak',
} as const;

/** The coding agents that `gatepost init --agent` sets up. */
export const AGENT_TITLES = Object.fromEntries(
  Object.entries(AGENTS).map(([name, { title }]) => [name, title]),
);

export interface RepositoryRef {
  /** The URI of the working tree, or of anything in it. */
  root: string;
}

export interface FindingRef extends RepositoryRef {
  findingId: string;
}

export interface PanelFailure {
  name: string;
  /** With what was expected and what was received, where the runner says. */
  message: string;
  /** The same in one line. */
  summary: string;
  path?: string;
  /** 1-based, in the text that was run. */
  line?: number;
  /** In the editor's text. */
  location?: Location;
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
  symbol?: string;
  /** In a branch, the commit that caused it, where that is one. */
  commit?: string;
  /** In the editor's text. For a file that is gone, in its last committed text. */
  location?: Location & { gone?: boolean };
  failures?: PanelFailure[];
  /** `tests.left_out`: the script that could be included. */
  script?: string;
  /** The command that installs what is missing, and the URI of the folder to run it in. */
  install?: { title: string; command: string; folder: string };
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
  /** The policy names it. The others are the project's own tests. */
  isRequired: boolean;
  result?: {
    exitCode: number | null;
    error?: string;
    durationMs: number;
    output: string;
    failures?: PanelFailure[];
  };
}

export interface PanelCoverage {
  percent: number | null;
  /** `location` is the first staged line that did not run, or else the first that did. */
  files: { path: string; location: Location; ran: number; total: number }[];
}

/** Changed lines in a row that the tests treat alike. */
export interface PanelLines {
  /** `checked`: the tests caught every wrong version that was tried, and at least one was. */
  state: 'checked' | 'unchecked' | 'not_run';
  path: string;
  /** 1-based, in the staged text. */
  lines: number[];
  /** Why they are in this state. */
  note: string;
  location: Location;
}

export interface PanelMutation {
  killed: number;
  survived: number;
  lines: PanelLines[];
}

export interface PanelBranch {
  /** The ref that the branch is compared with. */
  base: string;
  /** Absent where the branch could not be judged. */
  mergeBase?: string;
  files: { path: string; status: string; uri: string; oldUri: string }[];
}

/** A run of the gate that a git hook or a coding agent started. */
export interface OutsideRun {
  id: string;
  /** "The git hook", or the agent's name. */
  by: string;
  progress?: string;
  /** Absent while it runs. `sent_back`: the agent was told to go on. `not_passed`: it has stopped. */
  result?: { outcome: 'passed' | 'blocked' | 'sent_back' | 'not_passed'; text: string };
}

/** The verdict on one repository's index. */
export interface RepositoryState extends RepositoryRef {
  /** The folder's name, with as many folders above it as tell it from the others. */
  name: string;
  verdict:
    | 'pending'
    | 'nothing_staged'
    | 'passed'
    | 'tests_not_run'
    | 'tests_failed'
    | 'blocked'
    | 'could_not_judge';
  /** The tree that the verdict is about. */
  tree?: string;
  /** On this very content. `none`: there is nothing to run. */
  tests?: 'passed' | 'failed' | 'not_run' | 'none';
  /** How many test files ran, of how many. */
  testFiles?: { ran: number; total: number };
  /** The new or changed tests that fail on the old code. */
  proved?: { name: string; location?: Location }[];
  /** Set while the verdict is about an amend of the last commit. */
  amend?: boolean;
  /** Set while the verdict is about the commits of the branch, and not the index. */
  branch?: PanelBranch;
  /** The release that each published package needs. */
  releases: { package: string; bump: 'major' | 'minor' }[];
  /** Why it could not judge. */
  error?: string;
  /** Whether a run or a commit is under way. */
  running: boolean;
  /** Whether a run that a save or staging started is under way. */
  isLive: boolean;
  /** The latest since the server started. */
  outsideRun?: OutsideRun;
  /** Whether a slow analysis is under way. The rest describes the one before it. */
  checking: boolean;
  checks: PanelCheck[];
  findings: PanelFinding[];
  coverage: PanelCoverage | null;
  /** Set once the tests have been tested on this content. */
  mutation?: PanelMutation;
  commands: PanelCommand[];
  /** While the tests have not run on this content: the latest run, if it failed. */
  lastFailure?: { name: string; output: string; failures: PanelFailure[] };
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

/** What a run judged: the tree of the index, on this commit. */
export interface Judged {
  tree: string;
  head?: string;
}

export interface MadeCommit {
  id: string;
  /** The paths in which it differs from the tree that was judged. */
  alteredByHook: string[];
  /** Why the rebase, cherry-pick or revert that went on after it has stopped again. */
  stoppedAgain?: string;
}

export interface Verification {
  /** Whether the index and HEAD still are what was judged. */
  isCurrent: boolean;
  /** Whether a cherry-pick or revert of several commits has stopped, and is to go on afterwards. */
  isInSequence?: boolean;
  /** The first commit that was made since. */
  commit?: MadeCommit;
}

export interface RunResult {
  state: RepositoryState;
  judged?: Judged;
  /** Set when a commit was asked for and made. */
  commit?: MadeCommit;
  /** The ids of the findings that refused a commit. Its message may have lifted others. */
  blockedBy?: string[];
  /** After `mutate`: the test files whose saved text is not staged, and so did not run. */
  unstagedTests?: string[];
}

export interface RunParams extends RepositoryRef {
  /** Names of commands to run again although they passed. */
  rerun?: string[];
  /** If the tests pass, test them with wrong versions of the changed lines. */
  mutate?: boolean;
  /** The commit message to be, which may declare a break. */
  message?: string;
}

export interface CommitParams extends RepositoryRef {
  message: string;
  amend?: boolean;
  signoff?: boolean;
  /** Signs the commit, whatever `commit.gpgSign` says. */
  sign?: boolean;
}

export interface SelectParams extends RepositoryRef {
  /** The branch since its merge base with this ref. With `true`, with the default branch. */
  base?: string | true;
  amend?: boolean;
}

/** Server to client, after every analysis. */
export const StateNotification = new NotificationType<GateState>('gatepost/state');

/** A command has started (`command`), has printed whole lines (`text`), or has come further (`progress`). */
export type Output = RepositoryRef & {
  name: string;
  command?: string;
  text?: string;
  progress?: string;
};

/** Server to client, while a run is under way. */
export const OutputNotification = new NotificationType<Output>('gatepost/output');

/** Judges the index as it is now. Runs none of the repository's code. */
export const CheckRequest = new RequestType<RepositoryRef, RepositoryState, void>('gatepost/check');

/** Runs the tests and required commands on the index. Can be cancelled. */
export const RunRequest = new RequestType<RunParams, RunResult, void>('gatepost/run');

/** Runs the gate and, only if it passes, commits. Can be cancelled. */
export const CommitRequest = new RequestType<CommitParams, RunResult, void>('gatepost/commit');

/** For a client that commits by itself: asked just before it does, and after. */
export const VerifyRequest = new RequestType<
  RepositoryRef & { judged: Judged },
  Verification,
  void
>('gatepost/verify');

/** Chooses what the verdict, the squiggles and a run are about. With no choice, the index. */
export const SelectRequest = new RequestType<SelectParams, RepositoryState, void>(
  'gatepost/select',
);

/** What is selected, as Markdown for a pull request. */
export const SummaryRequest = new RequestType<RepositoryRef, { markdown: string }, void>(
  'gatepost/summary',
);

export interface HistoryCommit {
  id: string;
  subject: string;
  /** YYYY-MM-DD */
  date: string;
  state: 'blocked' | 'unjudged' | 'warned' | 'passed';
  /** Why it could not be judged. */
  error?: string;
  findings: { code: string; level: string; detail: string; path?: string; line?: number }[];
}

/** What a policy says of past commits. */
export interface History {
  /** Newest first. */
  commits: HistoryCommit[];
  /** Figures about the codes and the rules. */
  tables: { title: string; rows: { name: string; text: string }[] }[];
}

/** What today's policy says of the last commits. Can be cancelled. */
export const AuditRequest = new RequestType<
  RepositoryRef & { last?: number },
  { markdown: string; history: History },
  void
>('gatepost/audit');

/** The files that a commit changed, each with the URIs of its text before and after. */
export const ChangesRequest = new RequestType<
  RepositoryRef & { commit: string },
  { path: string; oldPath: string; before?: string; after?: string }[],
  void
>('gatepost/changes');

/** The text of the file `root` in the commit or tree `id`. */
export const TextRequest = new RequestType<RepositoryRef & { id: string }, string, void>(
  'gatepost/text',
);

export interface DraftedRule {
  name: string;
  /** To append to the file `uri`. */
  markdown: string;
  uri: string;
  /** The commits that it would have blocked, `of` those that were judged. */
  fired: { commit: string; subject: string }[];
  of: number;
  history: History;
}

/**
 * A rule against `text`, seen on this 1-based line of the file `root`. `rules` is the editor's text
 * of the rules file, where that is open. Saves nothing. Can be cancelled.
 */
export const DraftRuleRequest = new RequestType<
  RepositoryRef & { line: number; text: string; rules?: string },
  DraftedRule,
  void
>('gatepost/draftRule');

/** Client to server: the commit message being written, which may declare a break. */
export const MessageNotification = new NotificationType<RepositoryRef & { message: string }>(
  'gatepost/message',
);

/** Client to server: the repositories that the editor shows. They join those that the server finds. */
export const RepositoriesNotification = new NotificationType<{ roots: string[] }>(
  'gatepost/repositories',
);

/** Client to server: ends the repository's live run, and its `outsideRun`. */
export const CancelNotification = new NotificationType<RepositoryRef>('gatepost/cancel');

/** Stages these paths from the root, or everything. */
export const StageRequest = new RequestType<
  RepositoryRef & { paths?: string[] },
  RepositoryState,
  void
>('gatepost/stage');

/** What to draw beside a file's text in the editor, its staged text, or its text in HEAD. */
export const MarksRequest = new RequestType<
  { uri: string; staged: boolean; committed?: boolean },
  Marks,
  void
>('gatepost/marks');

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
