import { GateError } from '../support/errors';
import { splitLines } from '../support/text';
import type { Change, ChangedFile, Comparison } from './change';

/** The target against all of its parents at once. */
export const againstParents = (parents: Comparison[]): Comparison & Pick<Change, 'parents'> => ({
  ...parents[0]!,
  files: parents.length > 1 ? newToEveryParent(parents) : parents[0]!.files,
  parents,
});

function newToEveryParent(parents: Comparison[]): ChangedFile[] {
  const byPath = parents.map(({ files }) => new Map(files.map((file) => [file.path, file])));
  return parents[0]!.files.flatMap((file) => {
    const twins = byPath.flatMap((files) => files.get(file.path) ?? []);
    if (twins.length < parents.length || isOnlyCombined(twins, parents)) return [];
    return [{ ...file, changedLines: () => inAll(twins.map((twin) => twin.changedLines())) }];
  });
}

/** A file that two sides edited differs from both, though the merge itself wrote nothing in it. */
function isOnlyCombined(twins: ChangedFile[], parents: Comparison[]): boolean {
  if (twins.every(({ status }) => status !== 'modified')) return false;
  try {
    const edits = twins.map((twin, index) => editsOf(twin, parents[index]!));
    // With no edit at all, it is a binary file or its mode that changed.
    return edits.some(({ length }) => length > 0) && inAll(edits).length === 0;
  } catch (error) {
    // Too large to read, so it counts.
    if (error instanceof GateError) return false;
    throw error;
  }
}

/** The lines that were added and removed, each named by its place in the target. */
function editsOf(file: ChangedFile, { base }: Comparison): string[] {
  const map = file.lineMap();
  const removed = splitLines(base.read(file.oldPath) ?? '').flatMap((text, index) =>
    map.forward(index + 1) ? [] : [`-${map.nearest(index + 1)} ${text}`],
  );
  return [...map.added().map((line) => `+${line}`), ...removed];
}

function inAll<Item>([first = [], ...others]: Item[][]): Item[] {
  const sets = others.map((items) => new Set(items));
  return first.filter((item) => sets.every((set) => set.has(item)));
}
