import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checkOut } from '../git/checkout';
import { splitNul } from '../git/command';
import type { Repository } from '../git/repository';
import { ignoredPaths } from '../git/working-tree';
import { isVendored } from '../support/file-kinds';
import { discard, listFolder, relativeInside, remove, toPosix } from '../support/files';
import { globMatcher, normalizeGlob } from '../support/globs';
import { digest } from '../support/text';
import sitecustomize from './injected/sitecustomize.py?raw';
import { send } from './process-tree';

// Tools write their caches here, and those of the working tree must stay out of the run.
const CACHES = ['.cache', '.vite', '.vite-temp', '.vitest', '.tmp'];

// No run lacks these: they are caches, or the gate reaches them where they are.
const NOT_WORTH_NAMING = /(^|\/)(\.?venv|__pycache__|\.\w+_cache|\.DS_Store|coverage)(\/|$)/;

// Not under the git directory: Vitest and Jest skip every path with `.git` in it.
const prefixFor = ({ gitDir }: Repository): string =>
  `gatepost-run-${digest(gitDir).slice(0, 12)}-`;

/** Deletes the scratch folders of gates that were killed. */
export function clearAbandonedScratch(repository: Repository): void {
  const prefix = prefixFor(repository);
  for (const { name } of listFolder(os.tmpdir())) {
    const pid = name.startsWith(prefix) && parseInt(name.slice(prefix.length));
    if (pid && !send([pid], 0)) discard(path.join(os.tmpdir(), name));
  }
}

/** A copy of the target to run commands in, with the working tree's dependencies linked. */
export class Scratch {
  readonly root: string;
  /** Ignored paths of the working tree that are not here. */
  readonly absent: string[] = [];
  private readonly parent: string;

  constructor(private readonly repository: Repository) {
    const prefix = path.join(os.tmpdir(), `${prefixFor(repository)}${process.pid}-`);
    this.parent = fs.realpathSync.native(fs.mkdtempSync(prefix));
    this.root = path.join(this.parent, path.basename(repository.root));
    fs.mkdirSync(this.root);
  }

  /** With no `tree`, copies the working tree. */
  async fill(tree: string | undefined, packages: string[], carry: string[]): Promise<void> {
    const { repository } = this;
    for (const submodule of tree
      ? await checkOut(repository, tree, this.root)
      : await this.copyWorktree()) {
      if (listFolder(path.join(repository.root, submodule)).length === 0) continue;
      remove(path.join(this.root, submodule));
      link(path.join(repository.root, submodule), path.join(this.root, submodule), true);
    }
    for (const folder of packages) this.linkModules(path.join(folder, 'node_modules'));
    this.carry(await ignoredPaths(repository), carry.map(normalizeGlob));
  }

  /** What keeps a command from reaching the working tree through a search path. */
  environment(): NodeJS.ProcessEnv {
    const home = this.repository.root;
    const python = path.join(this.parent, '.python');
    fs.mkdirSync(python, { recursive: true });
    fs.writeFileSync(path.join(python, 'sitecustomize.py'), sitecustomize);
    const inCopy = (folder: string): string => {
      const inside = path.isAbsolute(folder) ? relativeInside(home, folder) : undefined;
      return inside === undefined ? folder : path.join(this.root, inside);
    };
    return {
      GATEPOST_HOME: home,
      GATEPOST_COPY: this.root,
      PYTHONPATH: [python, process.env.PYTHONPATH].filter(Boolean).join(path.delimiter),
      NODE_PATH: process.env.NODE_PATH?.split(path.delimiter).map(inCopy).join(path.delimiter),
    };
  }

  dispose(): void {
    discard(this.parent);
  }

  /** Returns the paths of the submodules, as `checkOut` does. */
  private async copyWorktree(): Promise<string[]> {
    const { root, git } = this.repository;
    const flags = ['--cached', '--others', '--exclude-standard', '-z'];
    return splitNul(await git.run(['ls-files', ...flags])).filter((file) => {
      const [source, copy] = [path.join(root, file), path.join(this.root, file)];
      const stat = fs.lstatSync(source, { throwIfNoEntry: false });
      if (stat?.isDirectory()) fs.mkdirSync(copy, { recursive: true });
      else if (stat) fs.cpSync(source, copy, { verbatimSymlinks: true });
      return stat?.isDirectory();
    });
  }

  private linkModules(folder: string): void {
    const entries = listFolder(path.join(this.repository.root, folder));
    if (entries.length > 0) fs.mkdirSync(path.join(this.root, folder), { recursive: true });
    for (const { name } of entries) {
      const entry = path.join(folder, name);
      const source = path.join(this.repository.root, entry);
      if (name.startsWith('@') || name === '.bin') this.linkModules(entry);
      else if (
        !CACHES.includes(name) &&
        fs.existsSync(source) &&
        !fs.existsSync(path.join(this.root, entry))
      ) {
        // A link to a workspace package must lead to the copy, or unstaged edits would count.
        const inside = relativeInside(this.repository.root, fs.realpathSync.native(source));
        const isOwn = inside !== undefined && !isVendored(`${inside}/`);
        const isFolder = fs.statSync(source).isDirectory();
        link(isOwn ? path.join(this.root, inside) : source, path.join(this.root, entry), isFolder);
      }
    }
  }

  private carry(ignored: string[], globs: string[]): void {
    // As in .gitignore, a bare name matches at any depth: packages have their own `.env`.
    const isCarried = globMatcher(globs.map((glob) => (/^!|\//.test(glob) ? glob : `**/${glob}`)));
    const mayHoldCarried = (folder: string): boolean =>
      folder.endsWith('/') && globs.some((glob) => glob.startsWith(folder) || /\*.*\//.test(glob));
    const wanted = (source: string): boolean =>
      fs.lstatSync(source).isDirectory() ||
      isCarried(toPosix(path.relative(this.repository.root, source)));

    for (const entry of ignored.filter((entry) => !isVendored(`${entry}/`))) {
      const isWhole = isCarried(entry.replace(/\/$/, ''));
      if (!isWhole && !NOT_WORTH_NAMING.test(entry)) this.absent.push(entry);
      if (isWhole || mayHoldCarried(entry))
        fs.cpSync(path.join(this.repository.root, entry), path.join(this.root, entry), {
          recursive: true,
          force: false,
          verbatimSymlinks: true,
          filter: wanted,
        });
    }
  }
}

// Windows allows junctions to everyone, but links to files only to administrators.
function link(target: string, place: string, isFolder: boolean): void {
  if (isFolder || process.platform !== 'win32') fs.symlinkSync(target, place, 'junction');
  else if (fs.existsSync(target)) fs.copyFileSync(target, place);
}
