import * as vscode from 'vscode';
import {
  CloseAction,
  type CloseHandlerResult,
  DidChangeConfigurationNotification,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  type RequestParam,
  type RequestType,
  type ResponseError,
  RevealOutputChannelOn,
  State,
} from 'vscode-languageclient/node';
import {
  type InitializationOptions,
  type Output,
  OutputNotification,
  type RepositoryRef,
  type Settings,
  StateNotification,
} from '../../server/src/protocol';
import type { Cli } from './cli';
import { gitApi } from './git/extension';
import { IDLE_REASONS, type Situation } from './situation';

const CRASH_WINDOW_MS = 3 * 60_000;
const CRASH_NOTICE_MS = 60_000;
const MOST_CRASHES = 5;
const BASES = 'bases';

const settings = (): Settings => ({
  runTests: vscode.workspace.getConfiguration('gatepost').get('runTests'),
});

/** The language server's life, and the last thing it said. */
export class Server {
  situation: Situation = { phase: 'starting', repositories: [] };
  readonly log = vscode.window.createOutputChannel('Gatepost', { log: true });
  readonly client: LanguageClient;

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly output = new vscode.EventEmitter<Output>();
  readonly onOutput = this.output.event;
  private crashes: number[] = [];
  private stops = 0;

  constructor(
    private readonly cli: Cli,
    private readonly memory: vscode.Memento,
  ) {
    this.client = new LanguageClient(
      'gatepost',
      'Gatepost',
      {
        command: cli.node,
        args: [cli.bin, 'lsp', '--stdio'],
        options: { env: cli.fullEnv },
      },
      {
        // Coverage, scope and rules concern files of every language.
        documentSelector: [{ scheme: 'file' }],
        diagnosticCollectionName: 'gatepost',
        initializationOptions: (): InitializationOptions => ({
          panel: true,
          bases: this.bases,
          ...settings(),
        }),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => this.afterCrash(),
        },
      },
    );
    this.client.onNotification(StateNotification, (state) => {
      if (this.client.state === State.Stopped) return;
      this.update({ phase: 'running', ...state });
      this.keepBases();
    });
    this.client.onNotification(OutputNotification, (output) => this.output.fire(output));
  }

  get hasJustCrashed(): boolean {
    return this.crashes.some((time) => Date.now() - time < CRASH_NOTICE_MS);
  }

  /** Git runs programs that a repository's settings name, so nothing starts without trust. */
  async start(): Promise<void> {
    if (!this.client.needsStart()) return;
    if (!vscode.workspace.isTrusted) return this.idle('untrusted');
    if (!vscode.workspace.workspaceFolders?.length) return this.idle('no_folder');
    this.idle('starting');
    this.cli.useGit((await gitApi().catch(() => undefined))?.git.path ?? '');
    await this.client.start().catch(() => this.idle('stopped'));
  }

  async stop(): Promise<void> {
    this.stops++;
    // It rejects when the server had to be killed, which is as good.
    if (this.client.isRunning()) await this.client.stop().catch(() => undefined);
  }

  async sendSettings(): Promise<void> {
    await this.ready();
    const params = { settings: { gatepost: settings() } };
    await this.client.sendNotification(DidChangeConfigurationNotification.type, params);
  }

  async restart(): Promise<void> {
    this.crashes = [];
    // What is asked meanwhile then waits for the new server.
    this.idle('starting');
    await this.stop();
    await this.start();
  }

  /** Resolves once the repositories are known. Rejects with the reason why the server is idle. */
  async ready(): Promise<void> {
    while (this.situation.phase === 'starting')
      await new Promise<void>((resolve) => {
        const listener = this.onChange(() => {
          listener.dispose();
          resolve();
        });
      });
    const { phase } = this.situation;
    if (phase !== 'running') throw new Error(IDLE_REASONS[phase]);
  }

  async ask<Params, Result>(
    type: RequestType<Params, Result, void>,
    params: RequestParam<Params>,
    token?: vscode.CancellationToken,
  ): Promise<Result> {
    // The client would start a stopped server by itself, trusted or not.
    await this.ready();
    const { stops } = this;
    return this.client.sendRequest(type, params, token).catch((error: ResponseError) => {
      // Whoever restarts the server has given up what it was doing.
      if (this.stops !== stops) throw new vscode.CancellationError();
      if (error.code === ErrorCodes.PendingResponseRejected)
        throw new Error('The Gatepost server crashed before it could answer. Its log may say why.');
      const { repositories } = this.situation;
      const about = repositories.find(
        ({ root }) => root === (params as Partial<RepositoryRef>).root,
      );
      if (about && repositories.length > 1) error.message = `${about.name}: ${error.message}`;
      throw error;
    });
  }

  /** The repositories that are in the Branch view, which a new server has to be told. */
  private get bases(): Record<string, string> {
    return this.memory.get(BASES, {});
  }

  private keepBases(): void {
    const bases = { ...this.bases };
    for (const { root, branch, verdict } of this.situation.repositories)
      if (branch) bases[root] = branch.base;
      else if (verdict !== 'pending') delete bases[root];
    if (JSON.stringify(bases) !== JSON.stringify(this.bases)) void this.memory.update(BASES, bases);
  }

  private afterCrash(): CloseHandlerResult {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    const givesUp = this.crashes.length >= MOST_CRASHES;
    this.client.diagnostics?.clear();
    setTimeout(() => this.changed.fire(), CRASH_NOTICE_MS + 100).unref();
    this.idle(givesUp ? 'stopped' : 'starting');
    return { action: givesUp ? CloseAction.DoNotRestart : CloseAction.Restart, handled: true };
  }

  private idle(phase: Situation['phase']): void {
    this.update({ phase, repositories: [] });
  }

  private update(situation: Situation): void {
    this.situation = situation;
    this.changed.fire();
  }
}
