import { expect, test } from 'vitest';
import { textExecutable } from '../../../server/src/languages/plain/executable';
import { APP, Repo } from '../../support/repo';

const STATES = { '+': 'covered', '~': 'partial', '-': 'uncovered' };

/** Each row is the expected state, the count that the report lists (if any), and the line. */
async function holds(file, table, extra = '') {
  const rows = table
    .replace(/^\n/, '')
    .trimEnd()
    .split('\n')
    .map((row) => /^(.)(.) ?(.*)$/.exec(row.padEnd(2)));
  const counts = rows.flatMap(([, , count], at) =>
    count === ' ' ? [] : [`DA:${at + 1},${count}\n`],
  );
  const repo = new Repo(APP).stage({ [file]: rows.map((row) => `${row[3]}\n`).join('') });
  repo.write({ 'coverage/lcov.info': `SF:${file}\n${counts.join('')}${extra}end_of_record\n` });
  const expected = {
    path: file,
    covered: [],
    partial: [],
    uncovered: [],
    unknown: [],
    inherited: [],
  };
  rows.forEach(([, mark], at) => expected[STATES[mark]]?.push(at + 1));
  const report = await repo.check({ only: ['coverage'] });
  expect(report.coverage.files).toEqual([expected]);
  return report;
}

test('headers, types, imports, labels and brackets are in no list, whatever the report says', () =>
  holds(
    'src/a.ts',
    `
 1 import {
 1   b,
 1 } from './b';
 1 type Kind =
 1   | 'x';
 1 export class A {
+1   size = 1;
 1   run(
 1     kind: Kind,
 1   ): number {
 1     // A comment.
+1     switch (kind) {
 0       case 'x':
-0         return b;
 0     }
 1     let later;
 1     try {
+1       later = 1;
 0     } catch (error) {
-0       throw error;
 0     }
 1   }
 1 }
`,
  ));

test('further lines share the state of the innermost statement', () =>
  holds(
    'src/a.tsx',
    `
   export function view(items: string[]) {
+1   items.forEach((item) => {
-0     log(
-        item,
       );
+    }, null);
+1   return (
+      <p>
+        text
       </p>
     );
   }
`,
  ));

test('lines under an ignore hint are in no list', () =>
  holds(
    'src/a.js',
    `
+1 const text = '/* c8 ignore start */';
   /* istanbul ignore next */
   if (text) {
     stop();
   }
   /* c8 ignore next 2 */
 1 one();
 1 two();
-0 three();
   /* v8 ignore start */
 1 four();
   /* v8 ignore stop */
-0 five();
`,
  ));

test('a test inside a source file is in no list', async () => {
  await holds(
    'src/a.ts',
    `
+1 export const fare = 10;
 1 if (import.meta.vitest) {
 0   import.meta.vitest.test('fare', () => check(fare));
   }
+1 if (!import.meta.vitest) {
-0   listen();
   }
`,
  );
  const rust = 'fn a() {\n  b();\n}\n#[cfg(test)]\nmod tests {\n  fn t() {\n    a();\n  }\n}\n';
  expect([...textExecutable(rust, 'a.rs').keys()]).toEqual([2]);
});

test('Python: headers and docstrings are in no list, and an untaken branch is partial', () =>
  holds(
    'shop/tax.py',
    `
 1 import math
 1 def tax(amount):
       """Adds tax.
       rate = 1
       """
~1     if amount:
-0         return 0
       else:
+1         return '#'
`,
    'BRDA:6,0,a,0\nBRDA:6,0,b,1\n',
  ));

test.each([
  ['a.py', 'namespace = parser.parse_args()'],
  ['a.py', 'package = load(name)'],
  ['a.rb', '@items.push(item)'],
  ['a.rb', 'use Rack::Logger'],
  ['A.cs', 'using var file = Open(name);'],
  ['a.go', 'use := pick(items)'],
])('in %s, `%s` is a statement, though it starts like a declaration elsewhere', (file, line) => {
  expect([...textExecutable(line, file).keys()]).toEqual([1]);
});

test('a run of uncovered lines spans comments, and ends at a line that ran', async () => {
  const { findings } = await holds(
    'src/a.js',
    `
-0 one();
   // Still the same run.
-0 two();
+1 three();
-0 four();
`,
  );
  const runs = findings.filter(({ code }) => code === 'coverage.uncovered');
  expect(runs.map(({ line, end_line }) => [line, end_line])).toEqual([
    [1, 3],
    [5, 5],
  ]);
});

test('a one-line function that V8 only saw defined is not covered', () =>
  holds(
    'src/a.js',
    `
-1 export function never() { return 5; }
~1 export const nor = () => 6;
+1 export const called = () => 7;
`,
    'FN:1,never\nFN:2,nor\nFN:3,called\nFNDA:0,never\nFNDA:0,nor\nFNDA:2,called\n',
  ));
