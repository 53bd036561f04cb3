import type { Fix, TextEdit } from '../../../findings/finding';
import { remember, unique } from '../../../support/maps';
import { lineStartsOf } from '../../../support/text';
import type { Sides } from '../../../workspace/sides';
import type { ApiChange } from '../../api';
import { isEmbedded } from '../embedded';
import { OwnProgram } from '../program/own-program';

/** Each costs a program, and nobody works through more than these in one go. */
const MOST_FIXES = 40;

/**
 * Keeps only the edits that leave their files with no new error.
 *
 *     function f(a: string, b: Options) { return b.size; }
 *     // "Make `b` optional" is dropped: `b` would be possibly undefined.
 */
export function dropFixesThatFailToCompile(sides: Sides, changes: ApiChange[]): void {
  const { target } = sides;
  const errorsOf = (path: string, edits: TextEdit[], isFixed: boolean): string[] => {
    const text = isFixed ? withEdits(target.snapshot.read(path)!, edits) : undefined;
    const program = new OwnProgram(sides, target, [path], [], text);
    // A parameter that is made optional must not put its `undefined` into an inferred result.
    const lines = edits.filter((edit) => edit.text === '?').map(({ line }) => line);
    return [
      ...program.allErrors(path).map(({ code, message }) => `${code} ${message}`),
      ...program.resultsOfParametersOn(path, lines),
    ];
  };
  const verdicts = new Map<string, boolean>();
  const addsNoError = (path: string, edits: TextEdit[]): boolean => {
    const [old, now] = [false, true].map((isFixed) => errorsOf(path, edits, isFixed)) as [
      string[],
      string[],
    ];
    const count = (list: string[], error: string): number =>
      list.filter((each) => each === error).length;
    return now.every((error) => count(now, error) <= count(old, error));
  };
  const compiles = (fix: Fix): boolean =>
    fix.kind !== 'edit' ||
    remember(
      verdicts,
      JSON.stringify(fix.edits),
      () =>
        verdicts.size < MOST_FIXES &&
        unique(fix.edits.map(({ path }) => path)).every(
          (path) =>
            !isEmbedded(path) &&
            addsNoError(
              path,
              fix.edits.filter((edit) => edit.path === path),
            ),
        ),
    );
  for (const { observation } of changes) observation.fixes &&= observation.fixes.filter(compiles);
}

function withEdits(text: string, edits: TextEdit[]): string {
  const starts = lineStartsOf(text);
  return edits
    .toSorted((a, b) => b.line - a.line || b.column - a.column)
    .reduce(
      (edited, edit) =>
        edited.slice(0, starts[edit.line - 1]! + edit.column - 1) +
        edit.text +
        edited.slice(starts[edit.end_line - 1]! + edit.end_column - 1),
      text,
    );
}
