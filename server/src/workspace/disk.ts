import fs from 'node:fs';
import { remember } from '../support/maps';
import { decodeText } from '../support/text';

const FOLDER = 'folder';

export const withSlashes = (path: string): string => path.replaceAll('\\', '/');

/** What a `Disk` has been asked, and has said. */
export interface Answers {
  stamps: Map<string, string>;
  listings: Map<string, string[]>;
}

/** Whether every question would get the same answer now. */
export const areCurrent = ({ stamps, listings }: Answers): boolean =>
  [...stamps].every(([path, stamp]) => stampOf(path) === stamp) &&
  [...listings].every(([folder, names]) => listingOf(folder).join('/') === names.join('/'));

/** Installed dependencies. It notes all it is asked, so that a kept result can be proven current. */
export class Disk {
  readonly answers: Answers = { stamps: new Map(), listings: new Map() };

  /** Changes when the file does. Empty where there is nothing. */
  stamp(path: string): string {
    return remember(this.answers.stamps, path, () => stampOf(path));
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
    return remember(this.answers.listings, folder, () => listingOf(folder));
  }

  realPath(path: string): string {
    return this.stamp(path) ? withSlashes(fs.realpathSync.native(path)) : path;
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
