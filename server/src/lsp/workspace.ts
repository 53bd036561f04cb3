import fs from 'node:fs';
import path from 'node:path';
import type { GateState } from '../protocol';
import { GateError, messageOf } from '../support/errors';
import { compareText } from '../support/text';
import { Open } from './thread/messages';
import { Session, type SessionHost } from './session';
import type { Uris } from './uris';

const DISCOVERY_MS = 1000;

/** The repositories of the editor's folders: above them, directly in them, or around an open file. */
export class Workspace {
  /** Undefined until the first look. */
  problem: GateState['problem'];
  isDiscovered = false;

  private folders: string[] = [];
  private shown: string[] = [];
  private readonly byRoot = new Map<string, Session>();
  private readonly opened = new Map<string, Promise<Session | Error>>();

  constructor(
    private readonly uris: Uris,
    private readonly host: SessionHost & { onRepositories(gone: Session[]): void },
  ) {}

  get sessions(): Session[] {
    return [...this.byRoot.values()].sort((a, b) => compareText(a.root, b.root));
  }

  /** Keeps looking, since `git init` and `rm -r .git` tell nobody. */
  start(folders: string[]): void {
    this.changeFolders(folders, []);
    setInterval(() => void this.discover(), DISCOVERY_MS);
  }

  changeFolders(added: string[], removed: string[]): void {
    const gone = new Set(removed.map((uri) => this.uris.fileOf(uri)));
    const fresh = added.flatMap((uri) => this.uris.learn(uri) ?? []);
    this.folders = [...this.folders.filter((folder) => !gone.has(folder)), ...fresh];
    void this.discover();
  }

  /** The repositories that the editor's own source control shows, however deep they lie. */
  show(roots: string[]): void {
    this.shown = roots.flatMap((uri) => this.uris.learn(uri) ?? []);
    void this.discover();
  }

  nameOf({ root }: Session): string {
    return shortName(root, [...this.byRoot.keys()]);
  }

  /** The innermost repository that is open and holds the file. */
  holding(file: string): Session | undefined {
    return this.sessions.findLast(({ root }) => this.uris.within(root, file) !== undefined);
  }

  /** Opens the file's repository if need be. Rejects with the reason why there is none. */
  async require(uri: string): Promise<Session> {
    const file = this.uris.fileOf(uri);
    const root = file && rootAbove(file);
    const session = root && this.isOurs(root) ? await this.open(root) : undefined;
    if (session instanceof Session) return session;
    throw session ?? new GateError(`${file ?? uri} is in no git repository of this workspace.`);
  }

  /** Git reads a repository's settings, so one that the user never opened is left alone. */
  private isOurs(root: string): boolean {
    const holds = (outer: string, inner: string): boolean =>
      this.uris.within(outer, inner) !== undefined;
    return (
      this.folders.length === 0 ||
      this.shown.some((shown) => this.uris.within(shown, root) === '') ||
      this.folders.some((folder) => holds(root, folder) || holds(folder, root))
    );
  }

  private open(folder: string): Promise<Session | Error> {
    const key = this.uris.keyOf(folder);
    const session =
      this.opened.get(key) ??
      this.host.engine.ask(Open, { root: folder }).then(
        (paths) => {
          if (!this.byRoot.has(paths.root))
            this.byRoot.set(paths.root, new Session(paths, this.host));
          return this.byRoot.get(paths.root)!;
        },
        (error: unknown) => {
          // Git may be installed, or the repository marked as safe, a moment later.
          setTimeout(() => this.opened.delete(key), 10 * DISCOVERY_MS);
          return new GateError(messageOf(error));
        },
      );
    this.opened.set(key, session);
    return session;
  }

  private async discover(): Promise<void> {
    const gone = this.sessions.filter(({ root }) => !isRoot(root) || !this.isOurs(root));
    for (const session of gone) {
      session.dispose();
      this.byRoot.delete(session.root);
      this.opened.delete(this.uris.keyOf(session.root));
    }

    const found = this.folders.flatMap((folder) => rootAbove(folder) ?? rootsIn(folder));
    const roots = [...found, ...this.shown.filter(isRoot)];
    const results = await Promise.all(roots.map((root) => this.open(root)));
    const before = this.problem?.message;
    const failure = results.find((result) => result instanceof Error);
    if (failure) this.problem = { kind: 'unusable', message: failure.message };
    else if (this.byRoot.size > 0 || !this.folders[0]) this.problem = undefined;
    else {
      const message = `${this.folders[0]} is not in a git repository. Open one, or run \`git init\`.`;
      this.problem = { kind: 'no_repository', message };
    }

    const isFirst = !this.isDiscovered;
    this.isDiscovered = true;
    if (isFirst || gone.length > 0 || before !== this.problem?.message)
      this.host.onRepositories(gone);
  }
}

/** `clientA/api` beside `clientB/api`, and `api` where it is the only one. */
export function shortName(root: string, all: string[], separator: string = path.sep): string {
  const tail = (folder: string, depth: number): string =>
    folder.split(separator).slice(-depth).join('/');
  let depth = 1;
  while (all.some((other) => other !== root && tail(other, depth) === tail(root, depth))) depth++;
  return tail(root, depth);
}

const isRoot = (folder: string): boolean => fs.existsSync(path.join(folder, '.git'));

function rootAbove(file: string): string | undefined {
  if (isRoot(file)) return file;
  return path.dirname(file) === file ? undefined : rootAbove(path.dirname(file));
}

function rootsIn(folder: string): string[] {
  try {
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => path.join(folder, name))
      .filter(isRoot);
  } catch {
    return [];
  }
}
