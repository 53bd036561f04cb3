import fs from 'node:fs';
import path from 'node:path';
import { listFolder, readBytes, readText, remove, writeAtomically } from '../../support/files';
import { EARLIER_SUFFIX, type Half, HALVES, HOOK_MARK, hookScript, type Programs } from './script';

// In the git directory the gate takes the hook's place, and its script calls the hook that was there.

const exists = (place: string): boolean => !!fs.lstatSync(place, { throwIfNoEntry: false });
const isOwnScript = (file: string): boolean => !!readText(file)?.includes(HOOK_MARK);

const keptPlace = (folder: string, half: Half): string => path.join(folder + EARLIER_SUFFIX, half);

function move(from: string, to: string): void {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.renameSync(from, to);
}

/** Version 0.1 kept the user's hook beside its own script, under a longer name. It moves to the twin. */
function migrateEarlierHook(folder: string, half: Half): void {
  const [beside, kept] = [path.join(folder, half + EARLIER_SUFFIX), keptPlace(folder, half)];
  if (exists(beside) && !exists(kept)) move(beside, kept);
}

/** Returns the text of the hook that now runs first, if there is one. */
export function wrap(folder: string, half: Half, programs: Programs): string | undefined {
  migrateEarlierHook(folder, half);
  const [file, kept] = [path.join(folder, half), keptPlace(folder, half)];
  if (exists(file) && !isOwnScript(file)) {
    // A tool has written its hook again. That is the one git ran, but the older one is not lost.
    if (exists(kept) && !readBytes(kept)?.equals(readBytes(file) ?? Buffer.alloc(0)))
      move(kept, `${file}.${Date.now()}${EARLIER_SUFFIX}`);
    move(file, kept);
  }
  writeAtomically(file, hookScript(half, programs), 0o755);
  return exists(kept) ? (readText(kept) ?? '') : undefined;
}

/** Returns the hooks that were Gatepost's, and whether each has its earlier one back. */
export function unwrap(folder: string): { file: string; isRestored: boolean }[] {
  const twin = folder + EARLIER_SUFFIX;
  const undone = HALVES.flatMap((half) => {
    const file = path.join(folder, half);
    if (exists(file) && !isOwnScript(file)) return [];
    migrateEarlierHook(folder, half);
    const isRestored = exists(keptPlace(folder, half));
    // An install that was interrupted may have left the place empty.
    if (!isRestored && !exists(file)) return [];
    if (isRestored) move(keptPlace(folder, half), file);
    else remove(file);
    return [{ file, isRestored }];
  });
  if (undone.length === 0) return [];
  // The twin holds links to the neighbours, and whatever the earlier hooks wrote beside themselves.
  for (const { name } of listFolder(twin).filter((entry) => !entry.isSymbolicLink()))
    if (!exists(path.join(folder, name))) move(path.join(twin, name), path.join(folder, name));
  remove(twin);
  return undone;
}
