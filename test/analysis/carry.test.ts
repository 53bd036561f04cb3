import { expect, test } from 'vitest';
import { Carrier } from '../../server/src/analysis/carry';

const STAGED = "start();\nsend('a', b);\nstop();\n";
const SEND = { line: 2, end_line: 2, column: 1, end_column: 5 };

test('marks follow lines that were indented, and none lands on the wrapper', () => {
  const carrier = new Carrier(STAGED, `try {\n${STAGED.replace(/^./gm, '  $&')}} finally {}\n`);
  expect(carrier.place(SEND)).toEqual({ line: 3, end_line: 3, column: 3, end_column: 7 });
  expect(carrier.lines({ covered: [1], partial: [], uncovered: [2, 3] })).toEqual({
    covered: [2],
    partial: [],
    uncovered: [3, 4],
  });
});

test('a mark follows a line that moved or was wrapped, but an edit needs the very text', () => {
  expect(new Carrier(STAGED, "stop();\nstart();\nsend('a', b);\n").forward(3)).toBe(1);
  const wrapped = new Carrier(STAGED, '// First.\nstart();\nsend(\n  "a",\n  b,\n);\nstop();\n');
  expect(wrapped.forward(2)).toBe(3);
  expect(wrapped.edit({ ...SEND, path: 'a.js', text: 'post' })).toBeUndefined();
  expect(new Carrier(STAGED, STAGED.replace('b)', 'c)')).forward(2)).toBeUndefined();
});
