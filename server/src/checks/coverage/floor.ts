import type { Fact } from '../../findings/finding';
import type { FileCoverage } from '../../findings/report';
import type { Change } from '../../git/change';
import { digest, listSome, plural, splitLines } from '../../support/text';
import { percentText, REFRESH, runs } from './facts';

export interface FloorInput {
  change: Change;
  fingerprint: string;
  floor: number;
}

const MOST_PLACES = 20;

/** Holds the changed lines, less old debt, against the floor. */
export function floorFacts(files: FileCoverage[], input: FloorInput): Fact[] {
  const { change, floor } = input;
  const unrun = files
    .map(({ path, uncovered, unknown, inherited }) => {
      const excused = new Set(inherited);
      const lines = [...uncovered.filter((line) => !excused.has(line)), ...unknown];
      return { path, lines: lines.sort((a, b) => a - b) };
    })
    .filter(({ lines }) => lines.length > 0);
  const ran = files.reduce((sum, file) => sum + file.covered.length + file.partial.length, 0);
  const all = unrun.reduce((sum, { lines }) => sum + lines.length, ran);
  if (all === 0 || (100 * ran) / all >= floor) return [];

  const ranges = unrun.map(({ path, lines }) => ({ path, groups: runs(lines, () => false) }));
  const rangeText = (lines: number[]): string =>
    lines.length > 1 ? `${lines[0]}-${lines.at(-1)}` : `${lines[0]}`;
  const places = ranges.map(({ path, groups }) => `${path}:${listSome(groups.map(rangeText), 4)}`);
  const [first, ...related] = ranges.flatMap(({ path, groups }) =>
    groups.map((lines) => ({ path, line: lines[0]!, end_line: lines.at(-1)! })),
  );
  const unknown = files.reduce((sum, file) => sum + file.unknown.length, 0);
  const sentences = [
    `Tests ran ${ran} of ${plural(all, 'changed line')} (${percentText((100 * ran) / all)}), under the floor of ${floor}%.`,
    `Not run: ${places.slice(0, 5).join('; ')}${places.length > 5 ? `; and ${plural(places.length - 5, 'more file')}` : ''}.`,
    unknown > 0 && `No report describes ${unknown} of them. ${REFRESH}`,
  ];

  // It is known by the text of these lines, so that its override outlives other edits.
  const digests = unrun.flatMap(({ path, lines }) => {
    const text = splitLines(change.target.read(path) ?? '');
    return lines.map((line) => digest(path, text[line - 1]?.trim() ?? '').slice(0, 10));
  });
  // A branch's other commits may have passed with some lines to spare.
  const spare = change.branchTip ? Math.floor((ran * 100) / floor - ran + 1e-9) : 0;
  return [
    {
      code: 'coverage.patch_below_floor',
      detail: sentences.filter(Boolean).join(' '),
      ...first,
      related: related
        .slice(0, MOST_PLACES)
        .map((place) => ({ ...place, note: 'Not run either.' })),
      isAboutChange: true,
      identity: digests.sort().join(),
      formerIdentity: input.fingerprint,
      lines: { digests, spare },
    },
  ];
}

/** The usual reason for missing the floor is a test that was written and not staged. */
export async function withUnstagedTests(
  facts: Fact[],
  findTests: () => Promise<string[]>,
): Promise<Fact[]> {
  const floor = facts.find(({ code }) => code === 'coverage.patch_below_floor');
  const paths = floor ? await findTests() : [];
  if (!floor || paths.length === 0) return facts;
  return facts.with(facts.indexOf(floor), {
    ...floor,
    detail: `${floor.detail} A test that is saved but not staged does not count: stage ${listSome(paths)}.`,
    fixes: [{ kind: 'stage', title: 'Stage the saved tests', paths }],
  });
}
