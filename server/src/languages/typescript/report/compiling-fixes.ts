import type { Fix, TextEdit } from '../../../findings/finding';
import { changedFile, type Comparison } from '../../../git/change';
import type { Snapshot } from '../../../git/snapshot';
import { remember, unique } from '../../../support/maps';
import { compareText, digest, lineStartsOf } from '../../../support/text';
import { Sides } from '../../../workspace/sides';
import type { Workspace } from '../../../workspace/workspace';
import type { ApiChange, ExportComparison, StaleCaller } from '../../api';
import { isEmbedded } from '../embedded';
import { OwnProgram } from '../program/own-program';

/** Each costs several programs, and nobody works through more than these in one go. */
const MOST_FIXES = 40;

/**
 * Keeps only the edits that leave the project compiling. Each is judged as a change of its own.
 *
 *     function f(a: string, b: Options) { return b.size; }
 *     // "Make `b` optional" is dropped: `b` would be possibly undefined.
 */
export function dropFixesThatFailToCompile(
  sides: Sides,
  { changes, staleCallers }: ExportComparison,
  staleCallersOf: (sides: Sides) => StaleCaller[],
): void {
  const { base, target, files, checkpoint } = sides;
  const leavesCompiling = (edits: TextEdit[], { declaration, member }: ApiChange): boolean => {
    const paths = unique(edits.map(({ path }) => path));
    if (paths.some(isEmbedded)) return false;
    const fixed = withEdits(target.snapshot, edits);
    const fix = new Sides(comparisonOf(target.snapshot, fixed, paths, []), checkpoint);
    if (paths.some((path) => addsError(fix, path, edits)) || staleCallersOf(fix).length > 0)
      return false;
    // An alias serves those who import it, and not every use of the old name.
    const isLeftBehind = ({ declarations }: StaleCaller): boolean =>
      declarations.includes(declaration);
    if (!member.startsWith('export ') || !staleCallers.some(isLeftBehind)) return true;
    const whole = new Sides(comparisonOf(base.snapshot, fixed, paths, files), checkpoint);
    return !staleCallersOf(whole).some(isLeftBehind);
  };
  const verdicts = new Map<string, boolean>();
  for (const change of changes) {
    const compiles = (fix: Fix): boolean =>
      fix.kind !== 'edit' ||
      remember(
        verdicts,
        JSON.stringify(fix.edits),
        () => verdicts.size < MOST_FIXES && leavesCompiling(fix.edits, change),
      );
    change.observation.fixes &&= change.observation.fixes.filter(compiles);
  }
}

function addsError(fix: Sides, path: string, edits: TextEdit[]): boolean {
  // A parameter that is made optional must not put its `undefined` into an inferred result.
  const lines = edits
    .filter((edit) => edit.path === path && edit.text === '?')
    .map(({ line }) => line);
  const errorsOn = (side: Workspace): string[] => {
    const program = new OwnProgram(fix, side, [path], []);
    return [
      ...program.allErrors(path).map(({ code, message }) => `${code} ${message}`),
      ...program.resultsOfParametersOn(path, lines),
    ];
  };
  const [old, now] = [errorsOn(fix.base), errorsOn(fix.target)];
  const count = (list: string[], error: string): number =>
    list.filter((each) => each === error).length;
  return now.some((error) => count(now, error) > count(old, error));
}

/** `files` differ already, and the `edited` ones do now. */
function comparisonOf(
  base: Snapshot,
  target: Snapshot,
  edited: string[],
  files: Sides['files'],
): Comparison {
  const more = edited
    .filter((path) => !files.some((file) => file.path === path))
    .map((path) => ({ status: 'modified' as const, path, oldPath: path, fingerprint: '' }));
  const all = [...files, ...more].sort((a, b) => compareText(a.path, b.path));
  return { base, target, files: all.map((file) => changedFile(file, base, target)) };
}

function withEdits(snapshot: Snapshot, edits: TextEdit[]): Snapshot {
  const texts = new Map<string, string>();
  for (const edit of edits.toSorted((a, b) => b.line - a.line || b.column - a.column)) {
    const text = texts.get(edit.path) ?? snapshot.read(edit.path)!;
    const starts = lineStartsOf(text);
    const head = text.slice(0, starts[edit.line - 1]! + edit.column - 1);
    const tail = text.slice(starts[edit.end_line - 1]! + edit.end_column - 1);
    texts.set(edit.path, head + edit.text + tail);
  }
  return {
    root: snapshot.root,
    list: () => snapshot.list(),
    blobId: (path) => (texts.has(path) ? digest(texts.get(path)!) : snapshot.blobId(path)),
    read: (path) => texts.get(path) ?? snapshot.read(path),
    preload: (paths) => snapshot.preload(paths),
  };
}
