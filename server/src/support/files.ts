import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path, { type PlatformPath } from 'node:path';
import { errorCode, GateError } from './errors';
import { decodeText } from './text';

export function readBytes(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

export function readText(file: string): string | undefined {
  const bytes = readBytes(file);
  return bytes && decodeText(bytes);
}

/** For the gate's own evidence: a damaged file counts as absent. */
export function readOwnJson<T>(file: string, isWhole: (value: T) => boolean): T | undefined {
  try {
    const value = JSON.parse(fs.readFileSync(file, 'utf8')) as T;
    return isWhole(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function listFolder(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A reader sees the old content or the new, never a part. Links and permissions are kept. */
export function writeAtomically(file: string, content: string | Buffer, mode?: number): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  const target = existing ? fs.realpathSync(file) : file;
  const draft = `${target}.${randomUUID()}.tmp`;
  fs.writeFileSync(draft, content, { mode: mode ?? existing?.mode });
  try {
    patiently(() => fs.renameSync(draft, target));
  } finally {
    discard(draft);
  }
}

/** On Windows a virus scanner or an editor that has a file open refuses changes to it for a moment. */
export function patiently(change: () => void, platform = process.platform): void {
  for (let wait = 10; ; wait *= 2) {
    try {
      return change();
    } catch (error) {
      const isBusy = /^(EBUSY|EPERM|EACCES|ENOTEMPTY)$/.test(errorCode(error) ?? '');
      if (platform !== 'win32' || !isBusy || wait > 1000) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
}

/**
 * Deletes a file or folder, and never what a link in it leads to. `fs.rmSync` will not do: in
 * Electron on Windows it descends into junctions, and it fails on read-only files.
 */
export function remove(place: string): void {
  const stat = fs.lstatSync(place, { throwIfNoEntry: false });
  if (!stat) return;
  // A junction counts as a link, and changing its mode would reach through it.
  if (!stat.isSymbolicLink() && (stat.mode & 0o600) !== 0o600) fs.chmodSync(place, 0o700);
  if (!stat.isDirectory()) return patiently(() => fs.unlinkSync(place));
  for (const name of fs.readdirSync(place)) remove(path.join(place, name));
  patiently(() => fs.rmdirSync(place));
}

/** Removes something temporary. Failing to tidy up must not lose a verdict. */
export const discard = (place: string): void => attempt(() => remove(place));

/** Deletes all but the `keep` entries of a folder that changed last. */
export function pruneFolder(folder: string, keep: number): void {
  listFolder(folder)
    .map(({ name }) => path.join(folder, name))
    .map((place) => ({ place, time: fs.statSync(place, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .slice(keep)
    .forEach(({ place }) => discard(place));
}

/** For the folder of the gate's own evidence. Asked before a long run, so that none is wasted. */
export function assertWritable(folder: string): void {
  try {
    fs.mkdirSync(folder, { recursive: true });
    discard(fs.mkdtempSync(path.join(folder, 'probe-')));
  } catch (error) {
    throw new GateError(
      `Cannot write to ${folder} (${errorCode(error)}), where runs are recorded. Make it writable, or delete it.`,
    );
  }
}

/** Runs `work` while no other process holds the lock `name`. A killed holder's lock expires. */
export async function withLock<T>(
  folder: string,
  name: string,
  work: () => T | Promise<T>,
): Promise<T> {
  const { lock } = await import('proper-lockfile');
  // The lock would be retried for a minute.
  assertWritable(folder);
  const release = await lock(path.join(folder, name), {
    realpath: false,
    retries: { retries: 600, minTimeout: 10, maxTimeout: 100, randomize: true },
    onCompromised: () => undefined,
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

export const toPosix = (file: string, system: PlatformPath = path): string =>
  file.replaceAll(system.sep, '/');

/** `file` from `folder`, with `/`; undefined where it is not inside. */
export function relativeInside(
  folder: string,
  file: string,
  system: PlatformPath = path,
): string | undefined {
  const from = (start: string): string | undefined => {
    const relative = toPosix(system.relative(start, file), system);
    return /^\.\.(\/|$)/.test(relative) || system.isAbsolute(relative) ? undefined : relative;
  };
  // macOS spells an accent as one character or as two, depending on who is asked.
  return from(folder) ?? from(folder.normalize('NFC')) ?? from(folder.normalize('NFD'));
}

/** The folders above a repository path, nearest first, ending with the root as ''. */
export function foldersAbove(file: string): string[] {
  const folders: string[] = [];
  for (let end = file.length; end > 0;) {
    end = Math.max(0, file.lastIndexOf('/', end - 1));
    folders.push(file.slice(0, end));
  }
  return folders.length > 0 ? folders : [''];
}

/** A git directory that cannot be written costs the memory, not the verdict. */
export function attempt(write: () => void): void {
  try {
    write();
  } catch {
    // Nothing is remembered.
  }
}
