import {
  createMessageConnection,
  type MessageConnection,
  NotificationType,
  PortMessageReader,
  PortMessageWriter,
  RequestType,
  SharedArrayReceiverStrategy,
  SharedArraySenderStrategy,
} from 'vscode-languageserver/node';
import type { MessagePort, Worker } from 'node:worker_threads';
import type { Finding, Fix } from '../../findings/finding';
import type { CheckStatus, Judgement, ProgressEvent } from '../../gate/judgement';
import type { ReviewResult, RunResult } from '../../protocol';
import type { Lines } from '../carry';

// Between the thread that answers the editor and the thread that holds the gates.

export type Problem = NonNullable<CheckStatus['error']>;

export interface Squiggle {
  /** Placed in the saved text. */
  finding: Finding;
  staging: 'staged' | 'unstaged' | 'index_only';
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
}

export interface Analysis {
  /** Absent when the index cannot be judged at all; `refusal` then says why. */
  staged?: Pick<Judgement, 'report' | 'checks' | 'commands' | 'fixes' | 'task'> & {
    isEmpty: boolean;
  };
  refusal?: Problem;
  /** Whatever kept a check from judging the index or the saved files, each once. */
  problems: Problem[];
  /** Every file that a finding, a fix, a problem or the coverage names. */
  files: Map<string, SavedFile>;
  /** False while a `thorough` pass could add to it. */
  isFinal: boolean;
}

/** `save` judges only the saved files; `all` the index and coverage too; `thorough` adds witnesses. */
export type Pass = 'save' | 'all' | 'thorough';

export interface RepositoryPaths {
  root: string;
  gitDir: string;
  commonDir: string;
  indexFile: string;
  evidenceDir: string;
}

export interface Run {
  rerun?: string[];
  /** Commit with this message if the gate passes. */
  message?: string;
}

export type RunOutcome = Omit<RunResult, 'state'>;

type At<Params = unknown> = Params & { root: string };

export const Open = new RequestType<At, RepositoryPaths, void>('open');
export const Close = new NotificationType<At>('close');
export const Analyse = new RequestType<At<{ pass: Pass }>, Analysis, void>('analyse');
/** Text that changes whenever a coverage report appears, changes or goes. */
export const Reports = new RequestType<At, string, void>('reports');
export const RunGate = new RequestType<At<Run>, RunOutcome, void>('run');
export const Progress = new NotificationType<At<ProgressEvent>>('progress');
export const Review = new RequestType<At<{ answer?: string }>, ReviewResult, void>('review');
export const Stage = new RequestType<At<{ paths?: string[] }>, void, void>('stage');
export const HasHook = new RequestType<At, boolean, void>('hasHook');
export const Ignored = new RequestType<At<{ paths: string[] }>, Set<string>, void>('ignored');
/** Ends running commands, then the thread. */
export const Stop = new NotificationType<{ stopped: Int32Array }>('stop');

/** Cancellation goes through shared memory, so it reaches a thread that the compiler keeps busy. */
export const connect = (port: MessagePort | Worker): MessageConnection =>
  createMessageConnection(new PortMessageReader(port), new PortMessageWriter(port), undefined, {
    cancellationStrategy: {
      sender: new SharedArraySenderStrategy(),
      receiver: new SharedArrayReceiverStrategy(),
    },
  });
