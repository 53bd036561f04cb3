import { expect, test } from 'vitest';
import { testedLines } from '../../server/src/analysis/tested-lines';

test('a line is checked only where a wrong version was tried, and none passed', () => {
  const path = 'src/a.ts';
  const mutant = (line, status) => ({ path, line, status, killed_by: 'adds up' });
  const file = { path, covered: [1, 2, 3, 4, 5], partial: [6], uncovered: [7], unknown: [9] };
  const mutants = [
    mutant(1, 'killed'),
    mutant(2, 'killed'),
    mutant(2, 'survived'),
    mutant(3, 'unjudged'),
    { ...mutant(4, 'killed'), path: 'src/other.ts' },
  ];
  const groups = testedLines({ coverage: { files: [file] }, mutation: { mutants } });
  expect(groups.map(({ state, lines, note }) => `${lines} ${state} ${note}`.trim())).toEqual([
    '1 checked by "adds up"',
    '2 unchecked a wrong version passes',
    '3 unchecked its wrong versions could not be run',
    '4,5,6 unchecked no wrong version was tried',
    '7,9 not_run',
  ]);
});
