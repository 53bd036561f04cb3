import fs from 'node:fs';
import path from 'node:path';
import type { Gate } from '../gate/gate';
import { readBytes, readOwnJson, remove, withLock, writeAtomically } from '../support/files';
import { decodeText } from '../support/text';

// An edit of several files counts once it is staged. One that was killed before that is undone by
// the next command, which can then do all of it.

export interface Edit {
  /** From the root. */
  file: string;
  /** Null deletes it. */
  text: string | null;
  isStaged: boolean;
}

/** `before` is in base64, and null where there was no file. */
type Entry = Edit & { before: string | null };

const journalOf = ({ repository }: Gate): string =>
  path.join(repository.evidenceDir, 'unfinished-edit.json');
const onDisk = ({ root }: Gate, file: string): string | null =>
  readBytes(path.join(root, file))?.toString('base64') ?? null;

function put({ root }: Gate, file: string, content: string | Buffer | null): void {
  if (content === null) remove(path.join(root, file));
  else writeAtomically(path.join(root, file), content);
}

/** Runs `work` while no other process edits Gatepost's files, and none is left half edited. */
export const exclusively = <T>(gate: Gate, work: () => T | Promise<T>): Promise<T> =>
  withLock(gate.repository.evidenceDir, 'files', () => undo(gate).then(work));

/** For whoever reads the files. It takes the lock only where an edit is unfinished. */
export async function undoUnfinishedEdit(gate: Gate): Promise<void> {
  if (fs.existsSync(journalOf(gate))) await exclusively(gate, () => undefined);
}

/** Call it inside `exclusively`. */
export async function writeTogether(gate: Gate, edits: Edit[]): Promise<void> {
  const entries = edits.map((edit): Entry => ({ ...edit, before: onDisk(gate, edit.file) }));
  writeAtomically(journalOf(gate), JSON.stringify(entries));
  try {
    for (const { file, text } of edits) put(gate, file, text);
    await gate.stage(edits.filter(({ isStaged }) => isStaged).map(({ file }) => file));
  } catch (error) {
    await undo(gate);
    throw error;
  }
  remove(journalOf(gate));
}

async function undo(gate: Gate): Promise<void> {
  const entries = readOwnJson<Entry[]>(journalOf(gate), Array.isArray);
  if (!entries) return;
  const index = await gate.comparisons.snapshot(await gate.repository.indexTree());
  const isWritten = ({ file, text }: Entry): boolean =>
    onDisk(gate, file) === (text === null ? null : Buffer.from(text).toString('base64'));
  const isInIndex = ({ file, text, isStaged }: Entry): boolean =>
    !isStaged || index.read(file) === (text === null ? undefined : decodeText(Buffer.from(text)));
  const isFinished = entries.every((entry) => isWritten(entry) && isInIndex(entry));
  // Whoever has edited one of them since, or switched branch, has taken them over.
  const isUntouched = entries.every(
    (entry) => isWritten(entry) || onDisk(gate, entry.file) === entry.before,
  );
  if (!isFinished && isUntouched)
    for (const { file, before } of entries.filter(isWritten))
      put(gate, file, before === null ? null : Buffer.from(before, 'base64'));
  remove(journalOf(gate));
}
