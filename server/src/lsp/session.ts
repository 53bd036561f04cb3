import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type CancellationToken, CancellationTokenSource } from 'vscode-languageserver/node';
import type { CommitOutcome } from '../gate/judgement';
import { GateError, messageOf } from '../support/errors';
import * as engine from './engine/messages';
import type { EngineThread } from './engine/thread';
import { gitFiles, Stamps } from './stamps';

const POLL_MS = 250;
const MOST_POLL_MS = 1500;
// A burst of saves never pays for witnesses, or for the index.
const SECOND_PASS_DELAY_MS = 150;
const MOST_POLLED_SOURCES = 200;

export interface SessionHost {
  engine: EngineThread;
  /** Absolute paths of the files that are open in the editor. */
  openFiles(): string[];
  /** `saved` names the files whose save or opening this analysis is the first to answer. */
  onChange(session: Session, saved: string[]): void;
}

/** Keeps one repository's analysis current: one pass at a time, and the newest wish wins. */
export class Session {
  analysis?: engine.Analysis;
  running = false;

  private readonly stamps = new Stamps();
  private reports = '';
  private readonly unanswered = new Set<string>();
  private due?: engine.Pass;
  private current?: { pass: engine.Pass; cancellation: CancellationTokenSource };
  private secondPass?: NodeJS.Timeout;
  private waiting: (() => void)[] = [];
  private disposed = false;

  constructor(
    readonly paths: engine.RepositoryPaths,
    private readonly host: SessionHost,
  ) {
    this.stamps.watch(gitFiles(paths), Infinity);
    void this.refresh().then(() => this.poll());
  }

  get root(): string {
    return this.paths.root;
  }

  /** Judges the index and the saved files again. Resolves once that is on show. */
  refresh(): Promise<void> {
    this.stamps.changed();
    this.schedule({ staged: true, saved: true, witnesses: false });
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** The file was saved or opened. */
  saved(file: string): void {
    this.unanswered.add(file);
    const staged = this.stamps.changed().some((changed) => changed !== file);
    this.schedule({ staged, saved: true, witnesses: false });
  }

  /** Another program wrote these. */
  async touched(files: string[]): Promise<void> {
    const paths = files
      .filter((file) => !this.stamps.has(file))
      .map((file) => path.relative(this.root, file).replaceAll(path.sep, '/'));
    const ignored = await this.host.engine
      .ask(engine.Ignored, { root: this.root, paths })
      .catch(() => new Set());
    if (paths.some((file) => !ignored.has(file))) await this.refresh();
  }

  /** Goes on beside the passes, so that a save never cancels it. */
  async run(run: engine.Run, token: CancellationToken): Promise<Pick<CommitOutcome, 'commit'>> {
    if (this.running)
      throw new GateError('The gate is already running. Wait for it, or cancel it.');
    this.running = true;
    this.host.onChange(this, []);
    try {
      return await this.host.engine.ask(engine.RunGate, { ...run, root: this.root }, token);
    } finally {
      await this.refresh();
      this.running = false;
      this.host.onChange(this, []);
    }
  }

  async stage(paths?: string[]): Promise<void> {
    await this.host.engine.ask(engine.Stage, { root: this.root, paths });
    await this.refresh();
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.secondPass);
    this.current?.cancellation.cancel();
    this.host.engine.forget(this.root);
  }

  private async poll(): Promise<void> {
    while (!this.disposed) {
      const started = Date.now();
      const reports = await this.host.engine
        .ask(engine.Reports, { root: this.root })
        .catch(() => this.reports);
      // A search of a large tree takes its time, and must not become all that the server does.
      const pause = Math.min(MOST_POLL_MS, Math.max(POLL_MS, 10 * (Date.now() - started)));
      // A file that never stops changing must not keep a first pass from finishing.
      const isBusy = this.due ?? this.current?.pass.witnesses === false;
      if (!isBusy && (this.stamps.changed().length > 0 || reports !== this.reports)) {
        this.reports = reports;
        await this.refresh();
      }
      await sleep(pause);
    }
  }

  private schedule(pass: engine.Pass): void {
    clearTimeout(this.secondPass);
    const dropped = [this.due, this.current?.pass].some((old) => old?.staged && !old.witnesses);
    this.due = { ...pass, staged: pass.staged || dropped };
    if (this.current) this.current.cancellation.cancel();
    else void this.drain();
  }

  private async drain(): Promise<void> {
    for (let pass = this.due; pass && !this.disposed; pass = this.due) {
      this.due = undefined;
      const cancellation = new CancellationTokenSource();
      this.current = { pass, cancellation };
      const started = Date.now();
      const analysis = await this.host.engine
        .ask(engine.Analyse, { ...pass, root: this.root }, cancellation.token)
        .catch(failedAnalysis);
      if (!cancellation.token.isCancellationRequested) this.accept(analysis, pass, started);
    }
    this.current = undefined;
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private accept(analysis: engine.Analysis, pass: engine.Pass, started: number): void {
    this.analysis = analysis;
    const marked = [...analysis.files.keys()].map((file) => path.resolve(this.root, file));
    const open = this.host.openFiles().filter((file) => file.startsWith(this.root + path.sep));
    const sources = [...open, ...marked].slice(0, MOST_POLLED_SOURCES);
    this.stamps.watch([...gitFiles(this.paths), ...sources], started);

    const saved = [...this.unanswered];
    this.unanswered.clear();
    this.host.onChange(this, saved);

    // A save can change the verdict too: a file that a staged import names may have appeared.
    if (!pass.witnesses && (!pass.staged || analysis.lacksWitnesses))
      this.secondPass = setTimeout(
        () => this.schedule({ staged: !pass.staged, saved: false, witnesses: true }),
        SECOND_PASS_DELAY_MS,
      );
  }
}

/** What was on show is withdrawn: it may no longer be true. */
function failedAnalysis(error: unknown): engine.Analysis {
  const refusal = { message: messageOf(error) };
  return { refusal, problems: [refusal], files: new Map(), lacksWitnesses: false };
}
