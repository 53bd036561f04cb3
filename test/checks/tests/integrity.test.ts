import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';

const FILE = 'test/a.test.ts';
const ADDS = `it('adds', () => { expect(1 + 1).toBe(2); expect(2 + 2).toBe(4); });\n`;
const NEGATES = `it('negates', (t) => { assert.equal(-1, 0 - 1); });\n`;
const judge = (staged, base = {}) =>
  new Repo({ [FILE]: ADDS + NEGATES, ...base }).stage(staged).judge({ only: ['tests'] });
const found = async (...args) => (await judge(...args)).report.findings.map(({ code }) => code);

test.each([
  ['it.only', (text) => text.replace('it(', 'it.only(')],
  ['an index', (text) => text.replace('it(', `it['only'](`)],
  ['a table', (text) => text.replace('it(', 'it.concurrent.only.each([1])(')],
  ['Jasmine', (text) => text.replace('it(', 'fit(')],
  ['Playwright', (text) => `test.describe.only('s', () => {\n${text}});\n`],
  ['node:test', (text) => text.replace(`'adds',`, `'adds', { only: true, timeout: 1 },`)],
  [
    'an alias',
    (text) => `import { it as check } from 'vitest';\n${text.replace('it(', 'check.only(')}`,
  ],
  ['a fixture', (text) => `const own = test.extend({});\n${text.replace('it(', 'own.only(')}`],
])('focus through %s blocks, and its fix clears it', async (_, edit) => {
  const text = edit(ADDS + NEGATES);
  const { report, fixes } = await judge({ [FILE]: text });
  expect(report.findings).toMatchObject([{ code: 'tests.focused', severity: 'block' }]);
  const [{ line, column, end_column, text: replacement }] = fixes.get(report.findings[0].id)[0]
    .edits;
  const lines = text.split('\n');
  lines[line - 1] =
    lines[line - 1].slice(0, column - 1) + replacement + lines[line - 1].slice(end_column - 1);
  expect(await found({ [FILE]: lines.join('\n') })).toEqual([]);
});

test.each([
  [ADDS.replace('it(', 'it.skip(') + NEGATES],
  [ADDS.replace('it(', 'xit(') + NEGATES],
  [ADDS.replace('it(', 'it.fails(') + NEGATES],
  [ADDS + NEGATES.replace('(t) => {', '({ skip }) => { skip();')],
  [ADDS.replace('it(', 'it.skipIf(isCi)(') + NEGATES],
  [`it.todo('adds');\n${NEGATES}`],
  [ADDS + NEGATES.replace('{ ', '{ t.skip(); ')],
  [ADDS + NEGATES.replace('{ ', '{ test.skip(); ')],
  [ADDS + NEGATES.replace('(t) => {', 'function () { this.skip();')],
  [`describe.skip('s', () => {\n${ADDS}${NEGATES}});\n`],
])('disabled: %j', async (text) => {
  expect(await found({ [FILE]: text })).toEqual(['tests.skipped']);
});

test.each([
  ['a deleted test', { [FILE]: ADDS }],
  ['a test in a comment', { [FILE]: `${ADDS}// ${NEGATES}` }],
  ['a deleted assertion', { [FILE]: ADDS.replace('expect(2 + 2).toBe(4);', '') + NEGATES }],
  ['a test swapped for another', { [FILE]: `${ADDS}it('other', () => { assert.ok(true); });\n` }],
])('removed: %s', async (_, staged) => {
  expect(await found(staged)).toEqual(['tests.removed']);
});

test.each([
  ['moved to another file', { [FILE]: ADDS, 'test/b.test.ts': NEGATES }],
  [
    'renamed and reformatted',
    { [FILE]: `${ADDS}test("flips", (t) => {\n  assert.equal(-1, 0 - 1)\n})\n` },
  ],
  [
    'renamed and extended',
    { [FILE]: ADDS.replace('adds', 'sums').replace('{ ', '{ expect(0).toBe(0); ') + NEGATES },
  ],
  [
    'retitled along with what they expect',
    { [FILE]: ADDS.replace('adds', 'adds threes').replaceAll('2', '3') + NEGATES },
  ],
  [
    'split in two',
    { [FILE]: ADDS.replace('expect(2 + 2)', `});\nit('doubles', () => { expect(2 + 2)`) + NEGATES },
  ],
  [
    'beside a `fit` of the project’s own',
    { [FILE]: `import { fit } from '../model';\n${ADDS}${NEGATES}fit('a', () => {});\n` },
  ],
  ['given other numbers', { [FILE]: ADDS.replaceAll('2', '3') + NEGATES }],
  [
    'words in strings and on other objects',
    {
      [FILE]: `${ADDS}${NEGATES}log('it.only(1)', '// @ts-ignore'); list.skip(2); query.only('a', () => {});\n`,
    },
  ],
  [
    'a new to-do, and a new conditional test',
    { [FILE]: `${ADDS}${NEGATES}it.todo('later');\nit.skipIf(isWindows)('links', () => {});\n` },
  ],
])('nothing is reported when tests are %s', async (_, staged) => {
  expect(await found(staged)).toEqual([]);
});

test.each(['checkSum', 'waitForAsync(() => { page.open(); })', '() => {}'])(
  'a test that runs %s is the same test under a new title',
  async (callback) => {
    const [before, after] = ['sums', 'totals'].map((title) => ({
      [FILE]: `${ADDS}it('${title}', ${callback});\n`,
    }));
    expect(await found(after, before)).toEqual([]);
  },
);

test('a suppression whose code was reformatted is not added', async () => {
  const before = { 'src/a.ts': '  // @ts-ignore\n  send((item) => item, other);\n' };
  const after = '// @ts-ignore\nsend(\n  item => item,\n  other,\n)\n';
  expect(await found({ 'src/a.ts': after }, before)).toEqual([]);
});

test('suppressions are found in comments, unless they only moved', async () => {
  const old = '// @ts-ignore\nold();\n';
  const added = [
    '// @ts-nocheck',
    '/* eslint-disable */',
    'a(); // eslint-disable-line',
    '/* c8 ignore next */',
    '// Avoid @ts-ignore here.',
    '// @ts-expect-error',
  ];
  const staged = {
    'src/a.ts': `${added.join('\n')}\n`,
    'src/b.ts': old,
    'c.py': 'x = 1  # noqa\n',
  };
  const { report } = await judge(staged, { 'src/a.ts': old });
  expect(report.findings.map(({ path, line }) => `${path}:${line}`)).toEqual([
    'c.py:1',
    'src/a.ts:1',
    'src/a.ts:2',
    'src/a.ts:3',
    'src/a.ts:4',
  ]);
});
