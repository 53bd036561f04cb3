import { setTimeout as sleep } from 'node:timers/promises';
import { type CancellationToken, CancellationTokenSource } from 'vscode-languageserver/node';
import type { Analysis } from '../analysis/analysis';
import type { Settings } from '../protocol';

// A lone save runs at once. Saves that follow each other, as auto save's do, wait for a pause.
const BURST_MS = 3000;
const PAUSE_MS = 2000;

export type LiveTarget = 'worktree' | 'staged';

export interface LiveHost {
  mode(): Settings['runTests'];
  /** Resolves when the repository has no other run, and the last save has its squiggles. */
  whenFree(): Promise<void>;
  run(target: LiveTarget, token: CancellationToken): Promise<void>;
  onActivity(): void;
}

/** Runs the tests unasked, one run at a time. A newer wish cancels an older one. */
export class LiveRuns {
  /** What is being run now. */
  target?: LiveTarget;

  private cancellation = new CancellationTokenSource();
  private last: Promise<void> = Promise.resolve();
  private current?: Promise<void>;
  private savedAt = 0;
  private stagedTree?: string;

  constructor(private readonly host: LiveHost) {}

  saved(): void {
    if (this.host.mode() !== 'onSave') return;
    const isBurst = Date.now() - this.savedAt < BURST_MS;
    this.savedAt = Date.now();
    this.start('worktree', isBurst ? PAUSE_MS : 0);
  }

  /** What was staged before the editor opened starts no run. */
  analysed({ staged, subject }: Analysis): void {
    const tree = staged?.report.tree;
    if (!tree || subject.base !== undefined || tree === this.stagedTree) return;
    const isFirst = this.stagedTree === undefined;
    this.stagedTree = tree;
    if (isFirst || this.host.mode() !== 'onStage') return;
    if (staged.isEmpty || staged.report.tests !== 'not_run') this.cancel();
    else this.start('staged', 0);
  }

  cancel(): void {
    this.cancellation.cancel();
  }

  /** For a run that was asked for. One on what is staged is left to finish, since it is the same work. */
  async makeWay(token: CancellationToken): Promise<void> {
    if (this.target !== 'staged') this.cancel();
    const listener = token.onCancellationRequested(() => this.cancel());
    await this.current;
    listener.dispose();
  }

  private start(target: LiveTarget, delay: number): void {
    this.cancel();
    const { token } = (this.cancellation = new CancellationTokenSource());
    this.last = Promise.all([this.last, sleep(delay)]).then(async () => {
      await this.host.whenFree();
      if (!token.isCancellationRequested) await (this.current = this.run(target, token));
    });
  }

  private async run(target: LiveTarget, token: CancellationToken): Promise<void> {
    this.target = target;
    this.host.onActivity();
    await this.host.run(target, token);
    this.target = undefined;
    this.host.onActivity();
  }
}
