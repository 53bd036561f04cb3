import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from './errors';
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
  fs.renameSync(draft, target);
}

export const remove = (place: string): void =>
  fs.rmSync(place, { recursive: true, force: true, maxRetries: 3 });

/** Deletes all but the `keep` entries of a folder that changed last. */
export function pruneFolder(folder: string, keep: number): void {
  listFolder(folder)
    .map(({ name }) => path.join(folder, name))
    .map((place) => ({ place, time: fs.statSync(place, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .slice(keep)
    .forEach(({ place }) => remove(place));
}

/** Runs `work` while no other process holds the lock `name`. A killed holder's lock expires. */
export async function withLock<T>(
  folder: string,
  name: string,
  work: () => T | Promise<T>,
): Promise<T> {
  const { lock } = await import('proper-lockfile');
  fs.mkdirSync(folder, { recursive: true });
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

export const toPosix = (file: string): string => file.replaceAll(path.sep, '/');

/** `file` from `folder`, with `/`; undefined where it is not inside. */
export function relativeInside(folder: string, file: string): string | undefined {
  const relative = toPosix(path.relative(folder, file));
  return /^\.\.(\/|$)/.test(relative) || path.isAbsolute(relative) ? undefined : relative;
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
