import { type Connection, MessageType, ShowMessageNotification } from 'vscode-languageserver/node';
import type { ProgressEvent } from '../gate/judgement';
import {
  OutputNotification,
  type RepositoryState,
  type Settings,
  StateNotification,
} from '../protocol';
import { Buffers } from './buffers';
import { DiagnosticPublisher } from './diagnostics';
import { EngineThread } from './thread/thread';
import { stateOf } from './panel';
import type { Session } from './session';
import { Uris } from './uris';
import { View } from './view';
import { Workspace } from './workspace';

const TYPING_PAUSE_MS = 300;

/** What the editor at the other end has open, and what it has been told. */
export class Editor {
  hasPanel = false;
  hasVersionedEdits = false;
  /** By the URI of a repository that starts in the Branch view. */
  bases: Record<string, string> = {};
  runTests: Settings['runTests'];
  readonly uris = new Uris();
  readonly buffers: Buffers;
  readonly workspace: Workspace;
  readonly engine: EngineThread;
  /** By repository root, for the run that is under way there. */
  readonly progress = new Map<string, (event: ProgressEvent) => void>();

  private readonly diagnostics: DiagnosticPublisher;
  private readonly logged = new WeakMap<Session, string[]>();
  private readonly typing = new Map<Session, NodeJS.Timeout>();

  constructor(readonly connection: Connection) {
    this.diagnostics = new DiagnosticPublisher(connection);
    this.engine = new EngineThread(
      (event) => this.showProgress(event),
      (error) => connection.console.error(error.stack ?? error.message),
    );
    this.buffers = new Buffers(connection, this.uris, {
      onSettled: (uri, file, how) => void this.settled(uri, file, how),
      onEdited: (file) => this.edited(file),
    });
    this.workspace = new Workspace(this.uris, {
      engine: this.engine,
      uris: this.uris,
      openFiles: () => this.buffers.files,
      baseOf: (root) =>
        Object.entries(this.bases).find(
          ([uri]) => this.uris.within(root, this.uris.fileOf(uri) ?? '') === '',
        )?.[1],
      runTests: () => this.runTests,
      log: (message) => connection.console.warn(message),
      onChange: (session, saved) => this.show(session, saved),
      onActivity: () => this.sendState(),
      onRepositories: (gone) => this.showRepositories(gone),
    });
  }

  viewOf({ root, analysis }: Pick<Session, 'root' | 'analysis'>): View {
    return new View(root, analysis, this.uris, this.buffers, this.hasPanel);
  }

  stateOf(session: Session): RepositoryState {
    const { running, checking, outsideRun, live } = session;
    return stateOf(this.viewOf(session), {
      name: this.workspace.nameOf(session),
      running,
      checking,
      outsideRun,
      isLive: live.target !== undefined,
    });
  }

  /** The analysis that covers a document, and the document's path in it. */
  find(uri: string): { session: Session; view: View; name: string } | undefined {
    const file = this.uris.fileOf(uri);
    const session = file && this.workspace.holding(file);
    const name = session && this.uris.within(session.root, file);
    if (!name) return undefined;
    return {
      session,
      view: this.viewOf(session),
      name: this.uris.among(session.analysis?.files, name),
    };
  }

  /** Not `showMessageRequest`, which some clients show as a prompt. */
  tell(type: MessageType, message: string): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type, message });
  }

  private async settled(uri: string, file: string, how: 'saved' | 'opened'): Promise<void> {
    // Why there is no repository was said once, at the start.
    const session = await this.workspace.require(uri).catch(() => undefined);
    if (!session) return;
    clearTimeout(this.typing.get(session));
    session.settled(file, how);
  }

  /** Squiggles and marks follow their lines while the user types. Nothing is judged. */
  private edited(file: string): void {
    const session = this.workspace.holding(file);
    const marked = session?.analysis?.files;
    if (!session || !marked?.has(this.uris.among(marked, this.uris.within(session.root, file)!)))
      return;
    clearTimeout(this.typing.get(session));
    this.typing.set(
      session,
      setTimeout(() => this.show(session, []), TYPING_PAUSE_MS),
    );
  }

  private show(session: Session, saved: string[]): void {
    const uris = saved.map((file) => this.uris.uriOf(file));
    // In this order, a client that has a save's diagnostics has its state too.
    this.sendState();
    this.diagnostics.publish(this.viewOf(session), uris);

    const problems = session.analysis?.problems ?? [];
    for (const { message, place } of problems) {
      if (this.logged.get(session)?.includes(message)) continue;
      this.connection.console.warn(message);
      // With a place it is a squiggle, and a save must raise no pop-up.
      if (!this.hasPanel && !place && saved.length === 0) this.tell(MessageType.Warning, message);
    }
    this.logged.set(
      session,
      problems.map(({ message }) => message),
    );
  }

  private showRepositories(gone: Session[]): void {
    this.sendState();
    for (const session of gone) {
      clearTimeout(this.typing.get(session));
      this.typing.delete(session);
      this.diagnostics.publish(this.viewOf({ root: session.root }));
    }
    const { problem } = this.workspace;
    if (problem && !this.hasPanel) this.tell(MessageType.Warning, problem.message);
  }

  private sendState(): void {
    const { sessions, problem, isDiscovered } = this.workspace;
    if (!this.hasPanel || !isDiscovered) return;
    const repositories = sessions.map((session) => this.stateOf(session));
    void this.connection.sendNotification(StateNotification, { repositories, problem });
  }

  private showProgress(event: ProgressEvent & { root: string }): void {
    this.progress.get(event.root)?.(event);
    const words = event.kind === 'started' ? event.command : event.text;
    if (!this.hasPanel) return this.connection.console.log(words);
    const said = { [{ started: 'command', output: 'text', files: 'progress' }[event.kind]]: words };
    const root = this.uris.uriOf(event.root);
    void this.connection.sendNotification(OutputNotification, { root, name: event.name, ...said });
  }
}
