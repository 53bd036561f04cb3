import fs from 'node:fs';
import { remember } from '../support/maps';
import { decodeText } from '../support/text';

const FOLDER = 'folder';

export const withSlashes = (path: string): string => path.replaceAll('\\', '/');

/** Installed dependencies. It notes all it is asked, so that a kept result can be proven current. */
export class Disk {
  private readonly stamps = new Map<string, string>();
  private readonly listings = new Map<string, string[]>();

  /** Changes when the file does. Empty where there is nothing. */
  stamp(path: string): string {
    return remember(this.stamps, path, () => stampOf(path));
  }

  isFolder(path: string): boolean {
    return this.stamp(path) === FOLDER;
  }

  isFile(path: string): boolean {
    return this.stamp(path) !== '' && !this.isFolder(path);
  }

  read(path: string): string | undefined {
    return this.isFile(path) ? decodeText(fs.readFileSync(path)) : undefined;
  }

  list(folder: string): string[] {
    return remember(this.listings, folder, () => listingOf(folder));
  }

  realPath(path: string): string {
    return this.stamp(path) ? withSlashes(fs.realpathSync.native(path)) : path;
  }

  /** Whether every question so far would get the same answer now. */
  isUnchanged(): boolean {
    return (
      [...this.stamps].every(([path, stamp]) => stampOf(path) === stamp) &&
      [...this.listings].every(([folder, names]) => listingOf(folder).join('/') === names.join('/'))
    );
  }
}

function stampOf(path: string): string {
  try {
    const stat = fs.statSync(path, { throwIfNoEntry: false });
    if (!stat) return '';
    return stat.isDirectory() ? FOLDER : `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
  } catch {
    return '';
  }
}

const listingOf = (folder: string): string[] =>
  stampOf(folder) === FOLDER ? fs.readdirSync(folder).sort() : [];
