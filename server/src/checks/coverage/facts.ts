import type { TestRunPart } from '../../evidence/test-runs';
import { installFixes } from '../commands';
import type { Fact, Fix, Place } from '../../findings/finding';
import type { LineState } from '../../findings/report';
import type { Snapshot } from '../../git/snapshot';
import { plural, splitLines } from '../../support/text';
import type { ChangedCode, FileVerdict } from '../../reports/measure-file';

export const REFRESH = 'Run `gatepost check --run`, or "Gatepost: Run Gate" in the editor.';
const OLD_DEBT = ' That is old debt, which does not count towards the floor.';
const RUN_TESTS: Fix[] = [{ kind: 'run', title: 'Run the related tests' }];

export const linesIn = (verdict: FileVerdict, wanted: LineState): number[] =>
  [...verdict].flatMap(([line, { state }]) => (state === wanted ? [line] : []));

/** Rounded down, so that a figure under the floor never reads as the floor. */
export const percentText = (percent: number): string => `${Math.floor(percent * 10 + 1e-9) / 10}%`;

export function lineFacts(
  target: Snapshot,
  { file, executable }: ChangedCode,
  verdict: FileVerdict,
  inherited: Set<number>,
): Fact[] {
  const { path } = file;
  const text = splitLines(target.read(path) ?? '');
  const identityOf = (lines: number[]): string =>
    lines.map((line) => text[line - 1]?.trim()).join('\n');
  const placeOf = (lines: number[]): Required<Place> => {
    const [line, end_line] = [lines[0]!, lines.at(-1)!];
    const column = Math.max(0, text[line - 1]!.search(/\S/)) + 1;
    return { path, line, end_line, column, end_column: text[end_line - 1]!.trimEnd().length + 1 };
  };
  const changed = new Set(file.changedLines());
  const isBlank = (line: number): boolean =>
    changed.has(line) && (verdict.has(line) ? !verdict.get(line)!.state : !executable.has(line));
  const runsOf = (state: LineState): number[][] => runs(linesIn(verdict, state), isBlank);

  const uncovered = runsOf('uncovered').map((lines): Fact => ({
    code: 'coverage.uncovered',
    detail:
      (lines.length === 1 ? 'No test ran this line.' : `No test ran these ${lines.length} lines.`) +
      (lines.every((line) => inherited.has(line)) ? OLD_DEBT : ''),
    identity: identityOf(lines),
    ...placeOf(lines),
  }));
  const partial = linesIn(verdict, 'partial').map((line): Fact => {
    const place = placeOf([line]);
    const span = verdict.get(line)?.untaken;
    if (span && span.column + 1 < place.end_column) {
      place.column = Math.max(place.column, span.column + 1);
      if (span.endLine === span.line && span.endColumn >= place.column)
        place.end_column = Math.min(place.end_column, span.endColumn + 1);
    }
    return {
      code: 'coverage.partial',
      detail: 'This line ran, but no test took one of its branches.',
      identity: identityOf([line]),
      ...place,
    };
  });
  const unknown = linesIn(verdict, 'unknown');
  const stale = runsOf('unknown')
    .slice(0, 1)
    .map((lines): Fact => ({
      code: 'coverage.stale',
      detail: `No coverage report describes the present text of ${plural(unknown.length, 'changed line')} in this file. ${REFRESH}`,
      identity: file.fingerprint,
      fixes: RUN_TESTS,
      ...placeOf(lines),
    }));
  return [...uncovered, ...partial, ...stale];
}

/** Why running the tests did not or would not help. */
export type Hindrance = Pick<TestRunPart, 'problem' | 'install'>;

export function missingFact(
  { file, lines }: ChangedCode,
  { problem, install }: Hindrance = {},
): Fact {
  return {
    code: 'coverage.missing',
    detail: `No coverage report measures the ${plural(lines.length, 'changed line')} of this file. ${problem ?? REFRESH}`,
    identity: file.fingerprint,
    path: file.path,
    line: lines[0],
    fixes: problem ? installFixes(install) : RUN_TESTS,
  };
}

/** Groups ascending lines that are adjacent, or parted only by lines for which `isGap` holds. */
export function runs(lines: number[], isGap: (line: number) => boolean): number[][] {
  const groups: number[][] = [];
  for (const line of lines) {
    let above = line - 1;
    const last = groups.at(-1);
    while (last && above > last.at(-1)! && isGap(above)) above--;
    if (last?.at(-1) === above) last.push(line);
    else groups.push([line]);
  }
  return groups;
}
