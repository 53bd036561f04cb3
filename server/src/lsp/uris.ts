import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

/**
 * Git names a file by its real path. An editor may know it through a link or as `c%3A`, and on
 * Windows and macOS in another letter case. macOS may also store `é` as `e` and an accent.
 */
export class Uris {
  private readonly spellings = new Map<string, string>();
  private readonly paths: path.PlatformPath;
  private readonly windows: boolean;

  constructor(private readonly platform = process.platform) {
    this.windows = platform === 'win32';
    this.paths = this.windows ? path.win32 : path.posix;
  }

  /** The same for all spellings of a path that this system takes for one file. */
  keyOf(file: string): string {
    if (this.platform === 'darwin') return file.normalize('NFC').toLowerCase();
    return this.windows ? file.toLowerCase() : file;
  }

  /** The real path. Undefined for a URI that names no local file. */
  fileOf(uri: string): string | undefined {
    try {
      const file = this.paths.resolve(fileURLToPath(uri, { windows: this.windows }));
      return this.real(file).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
    } catch {
      return undefined;
    }
  }

  /** From now on, this file or folder, and all in it, is spelt as the editor spelt it. */
  learn(uri: string): string | undefined {
    const file = this.fileOf(uri);
    if (file) this.spellings.set(this.keyOf(file), uri.replace(/\/$/, ''));
    return file;
  }

  uriOf(file: string): string {
    const plain = (of: string): string => pathToFileURL(of, { windows: this.windows }).href;
    for (let at = file; at !== this.paths.dirname(at); at = this.paths.dirname(at)) {
      const spelling = this.spellings.get(this.keyOf(at));
      if (spelling) return spelling + plain(file).slice(plain(at).replace(/\/$/, '').length);
    }
    return plain(file);
  }

  /** From `root`, with `/`. Undefined for a file outside it. */
  within(root: string, file: string): string | undefined {
    const partsOf = (of: string): string[] => of.split(this.paths.sep).filter(Boolean);
    const [outer, inner] = [partsOf(root), partsOf(file)];
    const isInside = outer.every((part, at) => this.keyOf(part) === this.keyOf(inner[at] ?? ''));
    return isInside ? inner.slice(outer.length).join('/') : undefined;
  }

  /** `name` as git spells it, where it is one of git's `names`. */
  among(names: ReadonlyMap<string, unknown> | undefined, name: string): string {
    if (!names || names.has(name)) return name;
    return [...names.keys()].find((other) => this.keyOf(other) === this.keyOf(name)) ?? name;
  }

  private real(file: string): string {
    const folder = this.paths.dirname(file);
    if (folder === file) return file;
    try {
      return fs.realpathSync.native(file);
    } catch {
      return this.paths.join(this.real(folder), this.paths.basename(file));
    }
  }
}
