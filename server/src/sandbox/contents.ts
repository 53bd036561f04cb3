import fs from 'node:fs';
import path from 'node:path';
import { type GitState, gitStateOf } from '../git/checkout';
import {
  idOf,
  isLink,
  isSubmodule,
  type Listing,
  listTree,
  listWorkingTree,
  type WorkingTree,
} from '../git/listing';
import type { Repository } from '../git/repository';
import { errorCode, GateError } from '../support/errors';
import { isVendored } from '../support/file-kinds';
import { foldersAbove, listFolder, relativeInside, remove } from '../support/files';
import { digest } from '../support/text';
import { CACHE, collect, type IgnoredFiles, ignoredFiles, statOf } from './ignored-files';
import { type Piece, stampOf } from './mirror';

/** What a command is to be run on. */
export interface Tree {
  files: Listing;
  /** The tree that git shows as staged there. */
  staged: string;
  /** Where HEAD is, if not where the user's is. */
  commit?: string;
  /** Written in place of those files. */
  texts?: ReadonlyMap<string, string>;
}

/** A repository within a copy: the user's own, or a submodule. */
export interface Mount {
  repository: Repository;
  /** `''`, or a folder with a final `/`. */
  prefix: string;
  files: Listing;
  state: GitState;
}

/** Everything that a copy of a tree holds. Installed packages aside, none of it leads to the user's files. */
export class Contents {
  readonly pieces = new Map<string, Piece>();
  readonly mounts: Mount[] = [];
  /** The ignored files among the pieces. */
  readonly ignored = new Set<string>();

  constructor(
    private readonly home: string,
    private readonly root: string,
  ) {}

  async add(
    repository: Repository,
    tree: Tree,
    disk: WorkingTree,
    ignored: IgnoredFiles,
    prefix = '',
  ): Promise<this> {
    const { files, staged, commit, texts = [] } = tree;
    const state = await gitStateOf(repository, staged, commit);
    this.mounts.push({ repository, prefix, files, state });
    for (const [file, entry] of files) {
      const source = repository.root + path.sep + file;
      const isOnDisk = disk.files.get(file) === entry && !disk.uncertain.has(file);
      const stat = isOnDisk ? statOf(source) : undefined;
      if (isSubmodule(entry)) await this.addSubmodule(repository, file, idOf(entry), prefix);
      else if (stat?.isSymbolicLink()) this.addLink(prefix + file, fs.readlinkSync(source));
      else if (isLink(entry) && !stat && process.platform !== 'win32')
        this.addLink(prefix + file, await repository.git.run(['cat-file', 'blob', idOf(entry)]));
      else this.pieces.set(prefix + file, tracked(source, entry, stat, disk.listedAt));
    }
    for (const [file, text] of texts)
      this.pieces.set(file, {
        version: digest(text),
        write: (place) => fs.writeFileSync(place, text, { mode: 0o755 }),
      });

    const folders = new Set([...files.keys()].flatMap(foldersAbove));
    const isFree = (file: string): boolean =>
      !files.has(file) && !folders.has(file) && !foldersAbove(file).some((at) => files.has(at));
    for (const [file, stat] of ignored.carried)
      if (isFree(file)) this.addIgnored(prefix + file, stat);
    for (const folder of ignored.installed.filter((folder) => !ignored.carried.has(folder)))
      if (path.basename(folder) === 'node_modules')
        this.addModules(prefix + folder, (entry) => isFree(entry.slice(prefix.length)));
      else this.pieces.set(prefix + folder, link(path.join(repository.root, folder), true));
    return this;
  }

  private async addSubmodule(
    parent: Repository,
    folder: string,
    commit: string,
    prefix: string,
  ): Promise<void> {
    this.pieces.set(prefix + folder, { version: '' });
    const repository = await parent.submodule(folder);
    if (!repository) return;
    if (!(await repository.commit(commit)))
      throw new GateError(
        `The submodule ${prefix + folder} lacks the commit ${commit.slice(0, 12)}. Run \`git fetch\` in it.`,
      );
    const [files, disk, ignored] = await Promise.all([
      listTree(repository, commit),
      listWorkingTree(repository),
      ignoredFiles(repository, []),
    ]);
    const tree = { files, staged: commit, commit };
    await this.add(repository, tree, disk, ignored, `${prefix}${folder}/`);
  }

  private addIgnored(file: string, stat: fs.Stats, source = path.join(this.home, file)): void {
    if (!stat.isDirectory()) this.ignored.add(file);
    if (stat.isSymbolicLink()) this.addLink(file, fs.readlinkSync(source));
    else this.pieces.set(file, stat.isDirectory() ? { version: '' } : this.fileAt(source, stat));
  }

  /** pnpm's launchers name the folders in which to look for modules, and those must be the copy's. */
  private fileAt(source: string, stat: fs.Stats): Piece {
    if (path.basename(path.dirname(source)) !== '.bin' || stat.size > MOST_LAUNCHER_BYTES)
      return copied(source, stat);
    // Byte for byte, since it need not be text.
    const [home, root] = [this.home, this.root].map((folder) =>
      Buffer.from(folder + path.sep).toString('latin1'),
    );
    return {
      version: stampOf(stat),
      write(place) {
        const text = fs.readFileSync(source, 'latin1').replaceAll(home!, () => root!);
        fs.writeFileSync(place, text, { encoding: 'latin1', mode: stat.mode });
      },
    };
  }

  /** A link within the repository leads to the same place in the copy. What another leads to is copied. */
  private addLink(file: string, text: string): void {
    const target = path.resolve(this.home, path.dirname(file), text);
    const real = fs.existsSync(target) ? fs.realpathSync.native(target) : undefined;
    const inside = relativeInside(this.home, target) ?? (real && relativeInside(this.home, real));
    const isFolder = !!real && fs.statSync(real).isDirectory();
    if (inside !== undefined) {
      const inCopy = path.join(this.root, inside);
      const relative = path.relative(path.dirname(path.join(this.root, file)), inCopy) || '.';
      this.pieces.set(file, link(relative, isFolder, real));
    } else if (real && isVendored(`${file}/`)) this.pieces.set(file, link(real, isFolder, real));
    else if (real) {
      const found = { carried: new Map<string, fs.Stats>(), installed: [] };
      const [above, name] = [path.dirname(real), path.basename(real)];
      collect(above, name, found, true, (entry) => !CACHE.test(entry));
      for (const [entry, stat] of found.carried)
        if (!stat.isSymbolicLink())
          this.addIgnored(file + entry.slice(name.length), stat, path.join(above, entry));
    }
  }

  /** Links each installed package, and leaves room beside them for the caches of this copy. */
  private addModules(folder: string, isFree: (entry: string) => boolean): void {
    for (const { name } of listFolder(path.join(this.home, folder))) {
      const entry = `${folder}/${name}`;
      const source = path.join(this.home, entry);
      const stat = statOf(source);
      if (!stat || CACHE.test(name)) continue;
      // These may hold links to workspace packages, which are to lead to the copy.
      if (/^(@|(\.bin|\.pnpm|node_modules)$)/.test(name)) this.addModules(entry, isFree);
      else if (!isFree(entry)) continue;
      else if (stat.isFile()) this.pieces.set(entry, this.fileAt(source, stat));
      else if (stat.isDirectory()) this.pieces.set(entry, link(source, true));
      else if (stat.isSymbolicLink()) this.addLink(entry, linkText(source));
    }
  }
}

/** Where `node_modules` is itself a link, what its entries say is meant from elsewhere. */
const linkText = (source: string): string =>
  path.resolve(fs.realpathSync.native(path.dirname(source)), fs.readlinkSync(source));

const MOST_LAUNCHER_BYTES = 100_000;
const CLONE = fs.constants.COPYFILE_FICLONE;

function copied(source: string, stat: fs.Stats, keepsDate = true): Piece {
  return {
    version: stampOf(stat),
    write(place) {
      try {
        fs.copyFileSync(source, place, CLONE);
        // Build tools tell by the dates whether output is older than its source.
        if (keepsDate) fs.utimesSync(place, stat.atime, stat.mtime);
      } catch (error) {
        // An ignored file may come and go, or belong to another user.
        if (!/^(ENOENT|EACCES|EPERM|EBUSY)$/.test(errorCode(error) ?? '')) throw error;
      }
    },
  };
}

/** As it is on disk, with the user's line ends and large files, if it is unchanged there. Else git writes it. */
function tracked(
  source: string,
  entry: string,
  stat: fs.Stats | undefined,
  listedAt: number,
): Piece {
  if (!stat?.isFile() || stat.ctimeMs > listedAt) return { version: entry, write: () => false };
  const { version, write } = copied(source, stat, false);
  return {
    version: `${entry} ${version}`,
    write(place) {
      write!(place);
      const now = statOf(source);
      const isUnchanged = !!now && stampOf(now) === version && fs.existsSync(place);
      if (!isUnchanged) remove(place);
      return isUnchanged;
    },
  };
}

// Windows allows junctions to everyone, but links to files only to administrators.
const link = (target: string, isFolder: boolean, original?: string): Piece => ({
  version: `link ${target}`,
  write(place) {
    if (isFolder || process.platform !== 'win32') fs.symlinkSync(target, place, 'junction');
    else if (original) fs.copyFileSync(original, place);
  },
});
