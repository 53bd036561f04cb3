import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type CancellationToken, CancellationTokenSource } from 'vscode-languageserver/node';
import type { Analysis, Pass, Subject } from '../analysis/analysis';
import type { RepositoryPaths } from '../analysis/git-state';
import type { OutsideRun, Settings } from '../protocol';
import { GateError, messageOf } from '../support/errors';
import { outsideRun } from '../workbench/outside-run';
import { LiveRuns, type LiveTarget } from './live-runs';
import * as engine from './thread/messages';
import type { EngineThread } from './thread/thread';
import { gitFiles, Stamps } from './stamps';
import type { Uris } from './uris';

const POLL_MS = 250;
const MOST_POLL_MS = 1500;
// A burst of saves never pays for the index, coverage, callers or witnesses.
const THOROUGH_DELAY_MS = 50;
const REHEARSAL_DELAY_MS = 1000;
const SPINNER_DELAY_MS = 700;
const MOST_POLLED_SOURCES = 200;

export interface SessionHost {
  engine: EngineThread;
  uris: Uris;
  /** Absolute paths of the files that are open in the editor. */
  openFiles(): string[];
  /** Where the repository starts in the Branch view. */
  baseOf(root: string): string | undefined;
  runTests(): Settings['runTests'];
  log(message: string): void;
  /** `saved` names the files whose save or opening this analysis is the first to answer. */
  onChange(session: Session, saved: string[]): void;
  /** A run or a slow analysis has begun or ended. */
  onActivity(): void;
}

/** Keeps one repository's analysis current. A newer pass cancels an older one. */
export class Session {
  analysis?: Analysis;
  running = false;
  /** Judging the index is taking long enough to be worth a spinner. */
  checking = false;

  outsideRun?: OutsideRun;
  readonly live = new LiveRuns({
    mode: () => this.host.runTests(),
    whenFree: () => this.whenFree(),
    run: (target, token) => this.runLive(target, token),
    onActivity: () => this.host.onActivity(),
  });

  private choice: Omit<Subject, 'message'>;
  /** Where HEAD was when an amend was chosen. The choice ends when HEAD moves. */
  private amended?: string;
  private message?: string;
  private readonly stamps = new Stamps();
  private readonly unanswered = new Set<string>();
  /** The pass that is owed, from the wish for it until it is on show. */
  private owed?: 'save' | 'all';
  /** The file that was last opened, until the compiler has been warmed for it. */
  private cold?: string;
  private draining?: Promise<void>;
  private finishing?: Promise<void>;
  private cancellation = new CancellationTokenSource();
  private disposed = false;

  constructor(
    readonly paths: RepositoryPaths,
    private readonly host: SessionHost,
  ) {
    this.choice = { base: host.baseOf(paths.root) };
    this.stamps.watch(gitFiles(paths), Infinity);
    void this.refresh().then(() => this.poll());
    void this.followOutsideRuns();
  }

  get root(): string {
    return this.paths.root;
  }

  /** A branch is judged as CI would, which never sees a message that is still being written. */
  get subject(): Subject {
    return this.choice.base === undefined ? { ...this.choice, message: this.message } : this.choice;
  }

  /** Judges the index and the saved files again. Resolves once that is on show. */
  refresh(): Promise<void> {
    this.stamps.changed();
    return this.schedule('all');
  }

  /** Resolves once the verdict on it is on show. */
  async select(choice: Omit<Subject, 'message'>): Promise<void> {
    const amended = choice.amend ? await this.position() : undefined;
    if (choice.amend && !amended)
      throw new GateError('There is no commit to amend yet. Make the first one.');
    this.amended = amended;
    this.choice = choice;
    return this.refresh();
  }

  setMessage(message: string): void {
    if (message === (this.message ?? '')) return;
    this.message = message;
    // A message only ever declares a break, so typing one costs nothing where there is none.
    if (this.owed || this.analysis?.hasBreak) void this.refresh();
  }

  /** Resolves once the passes that are under way, the one that adds witnesses too, are on show. */
  async finished(): Promise<void> {
    do {
      await this.draining;
      await this.finishing;
    } while (this.draining);
  }

  /** The file was saved or opened. */
  settled(file: string, how: 'saved' | 'opened'): void {
    if (how === 'opened') this.cold = file;
    this.unanswered.add(file);
    void this.schedule(this.stamps.changed().some((other) => other !== file) ? 'all' : 'save');
    if (how === 'saved') this.live.saved();
  }

  /** Another program wrote these. */
  async touched(files: string[]): Promise<void> {
    const paths = this.pathsOf(files.filter((file) => !this.stamps.has(file)));
    const ignored = await this.host.engine
      .ask(engine.Ignored, { root: this.root, paths })
      .catch(() => new Set());
    // A build that never stops writing must not keep a pass from finishing.
    await this.draining;
    if (paths.some((file) => !ignored.has(file))) await this.refresh();
  }

  /** Goes on beside the passes, so that a save never cancels it. */
  async run(run: Partial<engine.Run>, token: CancellationToken): Promise<engine.RunOutcome> {
    if (this.running)
      throw new GateError('The gate is already running. Wait for it, or cancel it.');
    this.running = true;
    this.host.onActivity();
    try {
      await this.live.makeWay(token);
      return await this.host.engine.ask(
        engine.RunGate,
        { subject: this.subject, ...run, root: this.root },
        token,
      );
    } finally {
      await this.refresh();
      this.running = false;
      this.host.onActivity();
    }
  }

  async stage(paths?: string[]): Promise<void> {
    await this.host.engine.ask(engine.Stage, { root: this.root, paths });
    await this.refresh();
  }

  dispose(): void {
    this.disposed = true;
    this.live.cancel();
    this.cancellation.cancel();
    this.host.engine.forget(this.root);
  }

  private get isRunOutside(): boolean {
    return !!this.outsideRun && !this.outsideRun.result;
  }

  private async whenFree(): Promise<void> {
    await this.draining;
    while ((this.running || this.isRunOutside) && !this.disposed) await sleep(POLL_MS);
  }

  /** Its results are stored by content, where the next pass finds them. */
  private async runLive(target: LiveTarget, token: CancellationToken): Promise<void> {
    const { root, subject } = this;
    if (subject.base !== undefined) return;
    try {
      await this.host.engine.ask(engine.RunLive, { root, subject, target }, token);
      await this.refresh();
    } catch (error) {
      if (!token.isCancellationRequested) this.host.log(messageOf(error));
    }
  }

  private position(): Promise<string | undefined> {
    return this.host.engine.ask(engine.Position, { root: this.root }).catch(() => undefined);
  }

  private spin(): void {
    this.checking = true;
    this.host.onActivity();
  }

  private async poll(): Promise<void> {
    for (let seen = ''; !this.disposed;) {
      const started = Date.now();
      const reports = await this.host.engine
        .ask(engine.Reports, { root: this.root })
        .catch(() => seen);
      // A search of a large tree takes its time, and must not become all that the server does.
      const pause = Math.min(MOST_POLL_MS, Math.max(POLL_MS, 10 * (Date.now() - started)));
      if (!this.owed && (this.stamps.changed().length > 0 || reports !== seen)) {
        seen = reports;
        await this.refresh();
      }
      await sleep(pause);
    }
  }

  private async followOutsideRuns(): Promise<void> {
    const { evidenceDir } = this.paths;
    // A result from before the editor opened is no news.
    const earlier = outsideRun(evidenceDir);
    while (!this.disposed) {
      await sleep(POLL_MS);
      const run = outsideRun(evidenceDir);
      const shown = earlier?.result && run?.id === earlier.id ? undefined : run;
      if (JSON.stringify(shown) === JSON.stringify(this.outsideRun)) continue;
      this.outsideRun = shown;
      if (this.isRunOutside) this.live.cancel();
      this.host.onActivity();
    }
  }

  private schedule(pass: 'save' | 'all'): Promise<void> {
    if (this.disposed) return Promise.resolve();
    this.owed = this.owed === 'all' ? 'all' : pass;
    this.cancellation.cancel();
    return (this.draining ??= this.drain());
  }

  /** One pass at a time, so that a burst of saves starts no burst of git processes. */
  private async drain(): Promise<void> {
    while (this.owed && !this.disposed) {
      const { token } = (this.cancellation = new CancellationTokenSource());
      await this.analyse(this.owed, token);
      if (!token.isCancellationRequested) this.owed = undefined;
    }
    this.draining = undefined;
    const { token } = this.cancellation;
    if (this.analysis?.isFinal === false)
      this.finishing = sleep(THOROUGH_DELAY_MS).then(() => this.analyse('thorough', token));
    if (this.cold) void this.rehearse(this.cold, token);
  }

  private async rehearse(file: string, token: CancellationToken): Promise<void> {
    await this.finishing;
    await sleep(REHEARSAL_DELAY_MS);
    const [path] = this.pathsOf([file]);
    if (!path || token.isCancellationRequested) return;
    this.cold = undefined;
    await this.host.engine
      .ask(engine.Rehearse, { root: this.root, path }, token)
      .catch(() => undefined);
  }

  private pathsOf(files: Iterable<string>): string[] {
    return [...files].flatMap((file) => this.host.uris.within(this.root, file) ?? []);
  }

  private async analyse(pass: Pass, token: CancellationToken): Promise<void> {
    const hasMoved =
      this.choice.amend && pass === 'all' && (await this.position()) !== this.amended;
    if (token.isCancellationRequested) return;
    if (hasMoved) this.choice = {};
    const { root, subject } = this;
    const started = Date.now();
    const spinner = pass === 'all' ? setTimeout(() => this.spin(), SPINNER_DELAY_MS) : undefined;
    const analysis = await this.host.engine
      .ask(engine.Analyse, { pass, root, subject, paths: this.pathsOf(this.unanswered) }, token)
      .catch((error: unknown) => failedAnalysis(subject, error));
    clearTimeout(spinner);
    if (token.isCancellationRequested) return;

    this.analysis = analysis;
    this.checking = false;
    const marked = [...analysis.files.keys()].map((file) => path.resolve(this.root, file));
    const open = this.host.openFiles().filter((file) => this.host.uris.within(this.root, file));
    const sources = [...open, ...marked].slice(0, MOST_POLLED_SOURCES);
    this.stamps.watch([...gitFiles(this.paths), ...sources], started);

    const saved = [...this.unanswered];
    this.unanswered.clear();
    this.host.onChange(this, saved);
    this.live.analysed(analysis);
  }
}

/** What was on show is withdrawn: it may no longer be true. */
function failedAnalysis(subject: Subject, error: unknown): Analysis {
  const refusal = { message: messageOf(error) };
  return {
    subject,
    refusal,
    problems: [refusal],
    files: new Map(),
    hasBreak: false,
    isFinal: true,
  };
}
