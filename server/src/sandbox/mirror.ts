import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove, listFolder, remove } from '../support/files';

/** One file, link or folder that a copy is to have. */
export interface Piece {
  /** Equal versions need not be written again. */
  version: string;
  /** False leaves it to the caller, who can write many at once. Absent for a folder. */
  write?: (place: string) => boolean | void;
}

/** By path: what was written there, and its stamp just after. */
export type Written = Map<string, { version: string; stamp: string }>;

/** Changes with any write, and when the file is replaced. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string =>
  `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

/** What a folder holds now. It follows no link. */
export function scan(root: string): { files: Map<string, string>; folders: string[] } {
  const files = new Map<string, string>();
  const folders = [''];
  for (const folder of folders) {
    const place = root + path.sep + folder;
    // A test may have taken its rights away.
    if ((fs.lstatSync(place).mode & 0o700) !== 0o700) fs.chmodSync(place, 0o755);
    for (const entry of listFolder(place)) {
      const file = folder + entry.name;
      if (entry.isDirectory()) folders.push(`${file}/`);
      else files.set(file, stampOf(fs.lstatSync(place + entry.name)));
    }
  }
  return { files, folders: folders.slice(1).map((folder) => folder.slice(0, -1)) };
}

/**
 * Makes `root` hold these pieces, the `kept` files and nothing else, by writing only what differs.
 * Returns the paths whose pieces declined to write themselves.
 */
export function mirror(
  root: string,
  found: ReturnType<typeof scan>,
  pieces: ReadonlyMap<string, Piece>,
  written: Written,
  kept: ReadonlySet<string>,
): string[] {
  const isRight = (file: string): boolean => {
    const known = written.get(file);
    return known?.stamp === found.files.get(file) && known?.version === pieces.get(file)?.version;
  };
  for (const file of written.keys()) if (!isRight(file)) written.delete(file);
  for (const file of found.files.keys())
    if (!written.has(file) && !kept.has(file)) remove(path.join(root, file));

  const needed = new Set<string>();
  const need = (file: string): void => {
    if (!needed.has(file.slice(0, Math.max(0, file.lastIndexOf('/')))))
      for (const folder of foldersAbove(file)) needed.add(folder);
  };
  for (const [file, { write }] of pieces) need(write ? file : `${file}/_`);
  for (const file of kept) need(file);
  for (const folder of found.folders) if (!needed.delete(folder)) remove(path.join(root, folder));
  for (const folder of needed) fs.mkdirSync(path.join(root, folder), { recursive: true });

  const declined: string[] = [];
  for (const [file, { write, version }] of pieces) {
    if (!write || written.has(file) || kept.has(file)) continue;
    if (write(path.join(root, file)) === false) declined.push(file);
    else noteWritten(root, file, version, written);
  }
  return declined;
}

export function noteWritten(root: string, file: string, version: string, written: Written): void {
  const stat = fs.lstatSync(path.join(root, file), { throwIfNoEntry: false });
  if (stat) written.set(file, { version, stamp: stampOf(stat) });
}
