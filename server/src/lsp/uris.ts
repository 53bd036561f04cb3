import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

/** Git names files by their real paths; an editor may know them through a link, or as `c%3A`. */
export class Uris {
  private readonly spellings = new Map<string, string>();
  private readonly paths: path.PlatformPath;

  constructor(private readonly windows = process.platform === 'win32') {
    this.paths = windows ? path.win32 : path.posix;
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
    if (file) this.spellings.set(file, uri.replace(/\/$/, ''));
    return file;
  }

  uriOf(file: string): string {
    const plain = (of: string): string => pathToFileURL(of, { windows: this.windows }).href;
    for (let at = file; at !== this.paths.dirname(at); at = this.paths.dirname(at)) {
      const spelling = this.spellings.get(at);
      if (spelling) return spelling + plain(file).slice(plain(at).replace(/\/$/, '').length);
    }
    return plain(file);
  }

  /** From `root`, with `/`. Undefined for a file outside it. */
  within(root: string, file: string): string | undefined {
    const parts = this.paths.relative(root, file).split(this.paths.sep);
    return parts[0] === '..' || this.paths.isAbsolute(parts.join('/'))
      ? undefined
      : parts.join('/');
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
