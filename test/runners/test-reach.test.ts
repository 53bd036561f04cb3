import { expect, test } from 'vitest';
import { testReach } from '../../server/src/runners/test-reach';
import { pathIn } from '../../server/src/runners/events';
import { install } from '../support/projects';
import { Repo } from '../support/repo';
import { snapshotOf } from '../support/snapshot';

const MATH = `import type { Unit } from './unit';
import { Scale } from './scale';
const LIMIT = 10;
export function add(a: number, unit?: Scale) { return a + 1; }
export const cap = (a: number) => Math.min(add(a), LIMIT);
export class Counter { step = 1; next(a: number) { return a + this.step; } }
export default function () { return 0; }
`;
const calling = (name, from = '../src') =>
  `import { ${name} } from '${from}';\ntest('t', () => { ${name}(1); });\n`;
const FILES = {
  'src/index.ts': `export * from './math';\nexport { default as zero, add as plus } from './math';\n`,
  'src/math.ts': MATH,
  'src/scale.ts': 'export class Scale {}\n',
  'src/unit.ts': 'export type Unit = string;\n',
  ...Object.fromEntries(
    ['add', 'cap', 'plus', 'zero', 'Counter'].map((name) => [
      `${name}.test.ts`,
      calling(name, './src'),
    ]),
  ),
};
const ALL = ['Counter', 'add', 'cap', 'plus', 'zero'];

/** The tests that remain after one edit to `src/math.ts`. */
async function reached([from, to], more = {}) {
  const files = { ...FILES, ...more };
  const edited = files['src/math.ts'].replace(from, to);
  const [base, target] = [files, { ...files, 'src/math.ts': edited }].map((one) => snapshotOf(one));
  const { outOfReach } = await testReach({ parents: [{ base, target }] }, '', ['src/math.ts']);
  return Object.keys(files)
    .filter((file) => file.endsWith('.test.ts') && !outOfReach.includes(file))
    .map((file) => file.replace('.test.ts', ''))
    .sort();
}

test.each([
  ['a function, its callers and its aliases', ['a + 1', 'a + 2'], ['add', 'cap', 'plus']],
  ['a literal', ['10', '11'], ['cap']],
  ['a method', ['a + this', 'a - this'], ['Counter']],
  ['a default export', ['return 0', 'return 1'], ['zero']],
  ['an export that is gone', ['export const cap', 'const cap'], ['cap']],
  ['a value that is computed on loading', ['10', 'Number(10)'], ALL],
  ['a static field', ['step = 1', 'static step = add(1)'], ALL],
  ['a new import', ['const LIMIT', "import './unit';\nconst LIMIT"], ALL],
  ['a first use of an import as a value', ['a + 1', 'new Scale()'], ALL],
  ['a function that no test names', ['const LIMIT', 'function idle() {}\nconst LIMIT'], ALL],
])('an edit to %s', async (_, edit, expected) => {
  expect(await reached(edit)).toEqual(expected);
});

test.each([
  ['a namespace', "import * as all from './src';\nObject.keys(all);"],
  ['a dynamic import', "await import('./src');"],
  ['require', "require('./src');"],
  ['a glob', "import.meta.glob('./src/*.ts');"],
  ['a template', 'await import(`./src/${name}.ts`);'],
  ['a mock of the original', "import './src';\nvi.mock('./src/math', (original) => original());"],
  ['its text', "import fs from 'node:fs';\nimport { add } from './src';"],
  ['eval', "import { cap } from './src';\neval('c' + 'ap');"],
  ['a module that calls it on loading', "import './src/eager';"],
  ['a component', "import Card from './src/Card.vue';"],
])('a test reaches an edit through %s', async (_, text) => {
  const more = {
    'other.test.ts': text,
    'src/eager.ts': "import { cap } from './math';\nglobalThis.most = cap(1);\n",
    'src/Card.vue': "<script setup>\nimport { cap } from './math';\n</script>\n",
  };
  expect(await reached(['10', '11'], more)).toEqual(['cap', 'other']);
});

test('a constant that moves below the code that needs it reaches every importer', async () => {
  const more = { 'src/math.ts': `${MATH}cap(1);\n` };
  expect(await reached([/(const LIMIT.*\n)([^]*)/, '$2$1'], more)).toEqual(ALL);
});

test.each([
  ['no settings', '{}', 'passed'],
  [
    'an alias',
    `{ resolve: { alias: { './low.js': import.meta.dirname + '/src/high.js' } } }`,
    'failed',
  ],
  [
    'a plugin',
    `{ plugins: [{ name: 'swap', transform: (code) => code.replace('./low.js', './high.js') }] }`,
    'failed',
  ],
])('with %s, Vitest runs the tests that an edit reaches', async (_, config, state) => {
  const spec = (name, body) => `import { expect, test } from 'vitest';
import { ${name} } from '../src/index.js';\ntest('t', () => ${body});\n`;
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': { private: true, type: 'module', scripts: { test: 'vitest' } },
    'vitest.config.js': `export default ${config};\n`,
    'src/index.js': `export { level as high } from './high.js';\nexport { level as low } from './low.js';\n`,
    'src/high.js': 'export const level = () => 1;\n',
    'src/low.js': 'export const level = () => 0;\n',
    'test/high.test.js': spec('high', 'expect(high()).toBeGreaterThan(0)'),
    // It fails whenever it runs.
    'test/low.test.js': spec('low', 'expect(low()).toBe(-1)'),
  };
  const repo = install(new Repo(files), ['vitest']);
  repo.stage({ 'src/high.js': 'export const level = () => 2;\n' });
  const report = await repo.check({ run: true, only: ['coverage', 'commands'] });
  expect(report.tests).toBe(state);
  expect(report.coverage.files[0].covered).toEqual([1]);
});

test.each(['vitest', 'jest'])('%s runs the tests that no import leads to', async (runner) => {
  const isJest = runner === 'jest';
  const failing = (code) => `test('t', () => {\n  ${code};\n  expect(1).toBe(2);\n});\n`;
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': { private: true, scripts: { test: isJest ? 'jest' : 'vitest --globals' } },
    'src/fee.js': 'exports.fee = () => 1;\n',
    'src/bill.js': "exports.bill = require('./fee').fee;\n",
    'test/fee.test.js': `${isJest ? "require('../src/fee')" : "import '../src/fee'"};\ntest('t', () => {});\n`,
    'test/required.test.js': failing("require('../src/bill')"),
    'test/started.test.js': failing("require('node:child_process')"),
    'test/read.test.js': failing("require('node:fs').readdirSync('src')"),
    'src/pool.js': "exports.start = () => new Worker('./bill.js');\n",
    'test/threaded.test.js': failing("require('../src/pool')"),
    'test/unrelated.test.js': failing("'src'"),
  };
  const repo = install(new Repo(files), [runner]);
  repo.stage({ 'src/fee.js': 'exports.fee = () => 2;\n' });
  const { findings } = await repo.check({ run: true, only: ['coverage', 'commands'] });
  expect(findings.flatMap(({ failures = [] }) => failures.map(({ path }) => path))).toEqual([
    'test/read.test.js',
    'test/required.test.js',
    'test/started.test.js',
    'test/threaded.test.js',
  ]);
});

test('a virtual module of Vite is no file of the repository', () => {
  expect(pathIn('/repo', 'file:///repo/%00vite/dynamic-import-helper.js')).toBeUndefined();
});
