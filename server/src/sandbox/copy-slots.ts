import fs from 'node:fs';
import path from 'node:path';
import { attempt, discard, listFolder, readText } from '../support/files';
import { isAlive, temporaryRoot } from '../support/temporary';
import { digest } from '../support/text';

// A slot is a folder that holds one copy between runs. Its token is a file named `free`, or after the
// process that uses it. Only one rename of the token can succeed, so two gates never share a slot.

const FREE = 'free';
const HELD = `held-by-${process.pid}`;
const KEPT_MS = 7 * 24 * 3600 * 1000;

function take(slot: string): boolean {
  const token = listFolder(slot).find(({ name }) => /^(free|held-by-\d+)$/.test(name))?.name;
  if (!token || (token !== FREE && isAlive(Number(/\d+/.exec(token)![0])))) return false;
  try {
    fs.renameSync(path.join(slot, token), path.join(slot, HELD));
  } catch {
    return false;
  }
  // Its gate was killed, and may have left secrets there, or a command that still writes.
  if (token !== FREE) discard(slot);
  return token === FREE;
}

/** A slot for the repository at `home`. On the way, clears those that are abandoned or of no more use. */
export function takeSlot(home: string): string {
  const root = temporaryRoot();
  const prefix = `copy-${digest(home).slice(0, 8)}-`;
  let own: string | undefined;
  for (const { name } of listFolder(root).filter(({ name }) => name.startsWith('copy-'))) {
    const slot = path.join(root, name);
    const token = path.join(slot, FREE);
    const used = fs.statSync(token, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isOfUse = Date.now() - used < KEPT_MS && fs.existsSync(readText(token) ?? '');
    if (!own && name.startsWith(prefix) && take(slot)) own = slot;
    else if (!isOfUse && take(slot)) discard(slot);
  }
  own ??= fs.mkdtempSync(path.join(root, prefix));
  fs.writeFileSync(path.join(own, HELD), home);
  return own;
}

export const freeSlot = (slot: string): void =>
  attempt(() => fs.renameSync(path.join(slot, HELD), path.join(slot, FREE)));
