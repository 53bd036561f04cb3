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
import type { Analysis, Order, Subject } from '../../analysis/analysis';
import type { PastChange, RepositoryPaths } from '../../analysis/git-state';
import type { ProgressEvent } from '../../gate/judgement';
import type {
  CommitParams,
  History,
  Judged,
  ReviewResult,
  RunResult,
  Verification,
} from '../../protocol';
import type { RuleDraft } from '../../workbench/draft-rule';
import type { LiveTarget } from '../live-runs';

// Between the thread that answers the editor and the thread that holds the gates.

export interface Run {
  subject: Subject;
  rerun?: string[];
  mutate?: boolean;
  /** Commit if the gate passes. */
  commit?: Pick<CommitParams, 'signoff' | 'sign'>;
}

export type RunOutcome = Omit<RunResult, 'state'>;

type At<Params = unknown> = Params & { root: string };

export const Open = new RequestType<At, RepositoryPaths, void>('open');
export const Close = new NotificationType<At>('close');
export const Analyse = new RequestType<At<Order>, Analysis, void>('analyse');
export const Rehearse = new RequestType<At<{ path: string }>, void, void>('rehearse');
/** Text that changes whenever a coverage report appears, changes or goes. */
export const Reports = new RequestType<At, string, void>('reports');
export const RunGate = new RequestType<At<Run>, RunOutcome, void>('run');
export const RunLive = new RequestType<At<{ subject: Subject; target: LiveTarget }>, void, void>(
  'runLive',
);
export const Progress = new NotificationType<At<ProgressEvent>>('progress');
export const Review = new RequestType<At<{ answer?: string }>, ReviewResult, void>('review');
export const Stage = new RequestType<At<{ paths?: string[] }>, void, void>('stage');
export const Verify = new RequestType<At<{ judged: Judged }>, Verification, void>('verify');
export const Position = new RequestType<At, string | undefined, void>('position');
export const DefaultBase = new RequestType<At, string, void>('defaultBase');
export const Summary = new RequestType<At<{ subject: Subject }>, string, void>('summary');
export const Audit = new RequestType<
  At<{ last?: number }>,
  { markdown: string; history: History },
  void
>('audit');
export const Changes = new RequestType<At<{ commit: string }>, PastChange, void>('changes');
export const Text = new RequestType<At<{ id: string; path: string }>, string, void>('text');
export const DraftRule = new RequestType<
  At<{ path: string; line: number; text: string; rules?: string }>,
  RuleDraft,
  void
>('draftRule');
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
