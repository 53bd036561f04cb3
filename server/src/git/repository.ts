import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { errorCode, GateError } from '../support/errors';
import { discard } from '../support/files';
import { temporaryFolder } from '../support/temporary';
import { listSome } from '../support/text';
import { BlobStore } from './blobs';
import { GitCommand, type GitOptions, GitRefusal, splitNul, withoutGitVariables } from './command';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  /** Seconds since 1970. */
  time: number;
  message: string;
}

export type IndexCommand = (args: string[], options?: GitOptions) => Promise<string>;

// Writing a copy of the index must neither run a hook nor touch the shared half of a split index.
const PRIVATE_INDEX = ['-c', `core.hooksPath=${os.devNull}`, '-c', 'core.splitIndex=false'];

export class NoRepository extends GateError {
  constructor(folder: string) {
    super(
      `${folder} is not in the working tree of a git repository. Go to one, or run \`git init\`.`,
    );
  }
}

/** One working tree of a git repository, and the questions asked of it. */
export class Repository {
  readonly git: GitCommand;
  readonly blobs: BlobStore;
  private readonly commits = new LRUCache<string, Commit>({ max: 256 });
  private lastIndex?: { bytes: Buffer; tree: string };

  private constructor(
    readonly root: string,
    readonly gitDir: string,
    /** Where refs live; differs from `gitDir` in a linked worktree. */
    readonly commonDir: string,
    readonly indexFile: string,
    readonly hashName: string,
    env?: NodeJS.ProcessEnv,
  ) {
    this.git = new GitCommand(root, env);
    this.blobs = new BlobStore(this.git, root, hashName);
  }

  static async open(folder: string, env?: NodeJS.ProcessEnv): Promise<Repository> {
    const questions = ['--show-toplevel', '--git-dir', '--git-common-dir', '--git-path', 'index'];
    const answer = await new GitCommand(folder, env)
      // In English, so that "no repository" can be told from the other refusals.
      .run(['rev-parse', '--show-object-format', '--path-format=absolute', ...questions], {
        env: { LC_ALL: 'C' },
      })
      .catch((error: unknown) => {
        if (!(error instanceof GitRefusal)) throw error;
        if (/not a git repository \(or any|must be run in a work tree/.test(error.said))
          throw new NoRepository(folder);
        throw new GateError(`Git refuses to open ${folder}. Mend what it reports: ${error.said}`);
      });
    const [hashName = '', ...places] = answer.trimEnd().split(/\r?\n/);
    if (places.length !== 4) throw new GateError('This git is too old. Install 2.34 or later.');
    const [root, gitDir, commonDir, index] = places.map((place) => path.resolve(place));
    return new Repository(root!, gitDir!, commonDir!, index!, hashName, env);
  }

  /** Undefined where it is not checked out. A hook's `GIT_*` variables are not meant for it. */
  async submodule(folder: string): Promise<Repository | undefined> {
    const place = path.join(this.root, folder);
    return fs.existsSync(path.join(place, '.git'))
      ? Repository.open(place, withoutGitVariables())
      : undefined;
  }

  /** Local evidence. Safe to delete. */
  get evidenceDir(): string {
    return path.join(this.gitDir, 'gatepost');
  }

  /** What the first commit is compared with. */
  get emptyTree(): string {
    return this.blobs.objectId('tree', Buffer.alloc(0));
  }

  /** Undefined for an unknown name, and for `HEAD` before the first commit. */
  async commit(ref: string): Promise<Commit | undefined> {
    const known = this.commits.get(ref);
    if (known) return known;
    const [commit] = await this.log('--max-count=1', '--end-of-options', `${ref}^{commit}`);
    return commit;
  }

  /** The commits that these arguments of `git rev-list` select. */
  async log(...args: string[]): Promise<Commit[]> {
    const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%H%n%T%n%P%n%ct%n%B%x00'];
    const rows = await this.git.run(['rev-list', '--ignore-missing', ...format, ...args, '--']);
    return splitNul(rows).map((row) => {
      const [id = '', tree = '', parents = '', time, ...lines] = row.trimStart().split('\n');
      const commit = {
        id,
        tree,
        parents: parents.split(' ').filter(Boolean),
        time: Number(time),
        message: lines.join('\n'),
      };
      // One without parents may gain them, when a shallow clone is deepened.
      if (parents) this.commits.set(id, commit);
      return commit;
    });
  }

  /** Undefined on a detached HEAD. */
  async branch(): Promise<string | undefined> {
    return (await this.git.run(['branch', '--show-current'])).trim() || undefined;
  }

  async config(key: string, type?: 'path'): Promise<string | undefined> {
    const typed = type ? [`--type=${type}`] : [];
    return (
      (await this.git.run(['config', ...typed, '--get', key], { allow: [1] })).trim() || undefined
    );
  }

  /** The other parents of the merge being concluded. */
  mergeHeads(): string[] {
    return this.pendingCommits('MERGE_HEAD');
  }

  /** The commits that git is in the middle of merging or reverting. */
  pendingCommits(name: 'MERGE_HEAD' | 'REVERT_HEAD'): string[] {
    const file = path.join(this.gitDir, name);
    return fs.existsSync(file) ? (fs.readFileSync(file, 'utf8').match(/\S+/g) ?? []) : [];
  }

  /** Those of `paths` that git ignores. */
  async ignored(paths: string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const input = paths.map((file) => `./${file}\0`).join('');
    const output = await this.git.run(['check-ignore', '-z', '--stdin'], { input, allow: [1] });
    return new Set(splitNul(output).map((file) => file.slice(2)));
  }

  /** The tree that `git commit` would record now. */
  async indexTree(): Promise<string> {
    const index = this.readIndex();
    if (index && this.lastIndex?.bytes.equals(index.bytes)) return this.lastIndex.tree;
    const tree = await this.withIndexCopy(async (git) => {
      try {
        return (await git(['write-tree'])).trim();
      } catch (error) {
        const rows = splitNul(await git(['ls-files', '--unmerged', '-z']));
        const unmerged = [...new Set(rows.map((row) => row.slice(row.indexOf('\t') + 1)))];
        if (unmerged.length === 0) throw error;
        throw new GateError(
          `There are unmerged paths: ${listSome(unmerged)}. Resolve the conflicts and stage the result.`,
        );
      }
    }, index);
    this.lastIndex = index && { bytes: index.bytes, tree };
    return tree;
  }

  /** Even `write-tree` locks and rewrites the index, so such commands get a throw-away copy. */
  async withIndexCopy<T>(
    use: (git: IndexCommand, folder: string) => Promise<T>,
    index = this.readIndex(),
  ): Promise<T> {
    const folder = temporaryFolder();
    const copy = path.join(folder, 'index');
    try {
      if (index) {
        fs.writeFileSync(copy, index.bytes);
        // Git rereads files as new as the index; a newer copy would hide edits made just after it.
        fs.utimesSync(copy, index.modified, index.modified);
      }
      return await use(
        (args, options) =>
          this.git.run([...PRIVATE_INDEX, ...args], {
            ...options,
            env: { ...options?.env, GIT_INDEX_FILE: copy },
          }),
        folder,
      );
    } finally {
      discard(folder);
    }
  }

  /** Stages the given paths, or everything. Only for commands that the user asked to stage. */
  async stage(paths?: string[]): Promise<void> {
    // On standard input, since Windows limits the length of a command line.
    const which = paths
      ? ['--force', '--sparse', '--pathspec-from-file=-', '--pathspec-file-nul']
      : [];
    if (paths?.length === 0) return;
    await this.git.run(['--literal-pathspecs', 'add', '--all', ...which], {
      input: paths?.join('\0'),
    });
  }

  private readIndex(): { bytes: Buffer; modified: number } | undefined {
    try {
      const modified = Math.floor(fs.statSync(this.indexFile).mtimeMs / 1000);
      return { bytes: fs.readFileSync(this.indexFile), modified };
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    }
  }
}
