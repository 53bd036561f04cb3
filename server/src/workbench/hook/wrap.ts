import fs from 'node:fs';
import path from 'node:path';
import { listFolder, readBytes, readText, remove, writeAtomically } from '../../support/files';
import { EARLIER_SUFFIX, type Half, HALVES, HOOK_MARK, hookScript, type Programs } from './script';

// In the git directory the gate takes the hook's place, and its script calls the hook that was there.

const exists = (place: string): boolean => !!fs.lstatSync(place, { throwIfNoEntry: false });
export const isOwnScript = (file: string): boolean => !!readText(file)?.includes(HOOK_MARK);

function move(from: string, to: string): void {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.renameSync(from, to);
}

/** Returns the text of the hook that now runs first, if there is one. */
export function wrap(folder: string, half: Half, programs: Programs): string | undefined {
  const file = path.join(folder, half);
  const kept = path.join(folder + EARLIER_SUFFIX, half);
  // Version 0.1 kept the earlier hook beside its own.
  const earlier = isOwnScript(file) ? file + EARLIER_SUFFIX : file;
  if (exists(earlier)) {
    // A tool has written its hook again. That is the one git ran, but the older one is not lost.
    if (exists(kept) && !readBytes(kept)?.equals(readBytes(earlier) ?? Buffer.alloc(0)))
      move(kept, `${file}.${Date.now()}${EARLIER_SUFFIX}`);
    move(earlier, kept);
  }
  writeAtomically(file, hookScript(half, programs), 0o755);
  return exists(kept) ? (readText(kept) ?? '') : undefined;
}

/** Returns the hooks that were Gatepost's, and whether each has its earlier one back. */
export function unwrap(folder: string): { file: string; isRestored: boolean }[] {
  const twin = folder + EARLIER_SUFFIX;
  const undone = HALVES.flatMap((half) => {
    const file = path.join(folder, half);
    const earlier = [path.join(twin, half), file + EARLIER_SUFFIX].find(exists);
    // An install that was interrupted may have left the place empty.
    if (exists(file) ? !isOwnScript(file) : !earlier) return [];
    if (earlier) move(earlier, file);
    else remove(file);
    return [{ file, isRestored: !!earlier }];
  });
  if (undone.length === 0) return [];
  // The twin holds links to the neighbours, and whatever the earlier hooks wrote beside themselves.
  for (const { name } of listFolder(twin).filter((entry) => !entry.isSymbolicLink()))
    if (!exists(path.join(folder, name))) move(path.join(twin, name), path.join(folder, name));
  remove(twin);
  return undone;
}
