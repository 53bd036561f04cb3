import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorCode, GateError } from './errors';
import { discard, listFolder } from './files';
import { MEGABYTE } from './limits';

/** The one folder of this user's in which the gate keeps all that is temporary. */
export function temporaryRoot(): string {
  const user = process.getuid?.();
  const folder = path.join(os.tmpdir(), `gatepost-${user ?? 'user'}`);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new GateError(
      `Cannot write to the temporary folder ${os.tmpdir()} (${errorCode(error)}). Mend it, or name another in TMPDIR.`,
    );
  }
  // Its name can be guessed, and what it holds is run.
  const stat = fs.lstatSync(folder);
  if (!stat.isDirectory() || (user !== undefined && stat.uid !== user))
    throw new GateError(
      `${folder} is not a folder of yours. Delete it, or name another temporary folder in TMPDIR.`,
    );
  return fs.realpathSync.native(folder);
}

/** A new, empty folder. It is named after this process, so that it is cleared if that is killed. */
export const temporaryFolder = (): string =>
  fs.mkdtempSync(path.join(temporaryRoot(), `${process.pid}-`));

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Deletes the folders of gates that were killed. */
export function clearAbandonedFolders(): void {
  const root = temporaryRoot();
  for (const { name } of listFolder(root))
    if (parseInt(name) && !isAlive(parseInt(name))) discard(path.join(root, name));
}

const LEAST_FREE_BYTES = 16 * MEGABYTE;

/** A runner that cannot write loses coverage without a word, so a full disk leaves no verdict. */
export function assertRoom(folder: string, failure?: unknown): void {
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  const isFull = blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
  if (isFull || /^(ENOSPC|EDQUOT)$/.test(errorCode(failure) ?? ''))
    throw new GateError(
      `There is no room left in ${folder}, so a run cannot be trusted. Free some space there, and run the gate again.`,
    );
}
