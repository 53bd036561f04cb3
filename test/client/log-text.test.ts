import { expect, test } from 'vitest';
import { logOf, placesIn } from '../../client/src/log-text';

test('a place is linked from any system or scratch copy, and only where the file exists', () => {
  const files = ['test/a b.ts', 'src/a.ts', 'index.js'];
  const text = [
    '  test/a b.ts:4',
    'at f (/tmp/scratch-1/src/a.ts:7:3)',
    'at C:\\Temp\\scratch-1\\src\\a.ts:8',
    'at /work/node_modules/lib/index.js:1:1, src/gone.ts:2 and example.com:80',
  ].join('\n');
  const places = placesIn(text, (file) => files.includes(file));
  expect(places.map(({ file, line, column }) => [file, line, column])).toEqual([
    ['test/a b.ts', 4, 1],
    ['src/a.ts', 7, 3],
    ['src/a.ts', 8, 1],
  ]);
  expect(text.slice(places[1].start, places[1].end)).toBe('src/a.ts:7:3');
});

test('the log keeps all of 40 failures, however little of the output was kept', () => {
  const failures = Array.from({ length: 40 }, (_, n) => ({
    name: `t${n}`,
    path: 'a.ts',
    line: n + 1,
    message: 'No',
  }));
  const result = { output: '…', exitCode: 1, failures };
  const log = logOf({ commands: [{ name: 'tests', command: 'npm test', result }] }, 'tests');
  expect(log.match(/^FAILED t\d+\n {2}a\.ts:\d+$/gm)).toHaveLength(40);
});
