import { expect, test } from 'vitest';
import { renderMarkdown } from '../../server/src/render/markdown';
import { fee, install, manifest, nodeTests, run } from '../support/projects';
import { codes, Repo } from '../support/repo';

const CHILD = { child: 'assert.equal(fee(5), 10)' };
const adult = (value) => ({ adult: `assert.equal(fee(40), ${value})` });
const OLD = nodeTests({ ...CHILD, ...adult(30) });
const project = (files = {}) =>
  new Repo({
    ...manifest('node --test'),
    'src/fee.js': fee(30),
    'test/fee.test.js': OLD,
    ...files,
  });
const told = ({ findings }) =>
  findings
    .filter(({ code }) => code.startsWith('tests.'))
    .map(({ code, detail }) => `${code}: ${detail}`);

test.each([
  ['was skipped', { 'test/fee.test.js': OLD.replace("test('adult", "test.skip('adult") }],
  ['was loosened', { 'test/fee.test.js': nodeTests({ ...CHILD, adult: 'assert.ok(fee(40))' }) }],
  ['was loosened', { 'test/fee.test.js': OLD.replace('  assert.equal(fee(40)', '  return;\n$&') }],
  ['was deleted', { 'test/fee.test.js': nodeTests(CHILD) }],
  ['was deleted', { 'test/fee.test.js': null }],
  ['is no longer run', manifest('echo ok')],
  [
    'was loosened',
    {
      'src/fee.js': `${fee(31)}export const tip = () => 1;\n`,
      'test/fee.test.js': nodeTests({
        ...CHILD,
        adult: 'assert.ok(fee(40))',
        tips: 'assert.equal(tip(), 1)',
      }).replace('{ fee }', '{ fee, tip }'),
    },
  ],
  [
    'was loosened',
    {
      'src/fee.js': null,
      'src/price.js': fee(31),
      'test/fee.test.js': nodeTests({ ...CHILD, adult: 'assert.ok(fee(40))' }).replace(
        'fee.js',
        'price.js',
      ),
    },
  ],
  [
    'was loosened',
    {
      'src/fee.js': fee('Promise.resolve(30)'),
      'test/fee.test.js': nodeTests({ ...CHILD, adult: 'assert.ok(fee(40))' }),
    },
  ],
])('a test that fails on the new code and %s blocks, once (%#)', async (fate, edit) => {
  const report = await run(project().stage({ 'src/fee.js': fee(31), ...edit }));
  expect(told(report).filter((text) => !text.includes('"child"'))).toEqual([
    `tests.silenced: \`adult\` fails on this code, and ${fate}.`,
  ]);
  expect(report.passed).toBe(false);
});

test('a new expected value beside a test of a new function is not silenced', async () => {
  const tests = nodeTests({ ...CHILD, ...adult(35), tips: 'assert.equal(tip(), 1)' });
  const repo = project().stage({
    'src/fee.js': `${fee(35)}export const tip = () => 1;\n`,
    'test/fee.test.js': tests.replace('{ fee }', '{ fee, tip }'),
  });
  expect(codes(await run(repo), 'tests.')).toEqual(['tests.behaviour_changed']);
});

test('a declared break may take its test with it', async () => {
  const repo = project().stage({ 'src/fee.js': fee(31), 'test/fee.test.js': nodeTests(CHILD) });
  expect(told(await run(repo, { message: 'feat!: dearer' }))).toEqual([]);
});

test('a new expected value is a change of behaviour, and the summary has a section for it', async () => {
  const repo = project().stage({
    'src/fee.js': fee(35),
    'test/fee.test.js': nodeTests({ ...CHILD, ...adult(35) }),
  });
  const judgement = await repo.judge({ run: true });
  expect(told(judgement.report)).toEqual([
    'tests.behaviour_changed: Behaviour changed: `adult` expected 30, and now gets 35.',
  ]);
  expect(judgement.report.proof.tests).toEqual([
    { name: 'adult', path: 'test/fee.test.js', line: 8, on_base: 'failed' },
  ]);
  expect(renderMarkdown(judgement)).toMatch(
    /Proved: `adult` fails without[^]*### Behaviour changes\n\n- Behaviour changed/,
  );
  expect(repo.git('status', '--short', '--ignored')).toBe('M  src/fee.js\nM  test/fee.test.js');
});

test('a test that was only added needs no run of the old ones, and proves a fix only by failing', async () => {
  const withTest = (age) => ({
    'src/fee.js': fee(30).replace('<', '<='),
    'test/fee.test.js': nodeTests({
      ...CHILD,
      young: `assert.equal(fee(${age}), 10)`,
      ...adult(30),
    }),
  });
  const commands = [];
  const options = {
    message: 'fix: eighteen',
    onProgress: ({ command }) => command && commands.push(command),
  };
  const repo = project();
  expect((await run(repo.stage(withTest(17)), options)).findings).toMatchObject([
    {
      code: 'tests.prove_nothing',
      severity: 'warn',
      detail: '`young` would pass without this fix.',
      line: 8,
    },
  ]);
  expect(commands.slice(1)).toEqual(['node:test: the new tests on the old code']);
  expect(await run(repo.stage(withTest(18)), options)).toMatchObject({
    findings: [],
    proof: { tests: [{ on_base: 'failed' }] },
  });
});

const TIP = {
  'src/fee.js': `${fee(30)}export const tip = () => 1;\n`,
  'test/tip.test.js': nodeTests(
    { tips: 'assert.equal(tip(), 1)' },
    "import { tip } from '../src/fee.js';",
  ),
};

test.each([
  ['a feature leaves with its test', TIP, { 'src/fee.js': fee(30), 'test/tip.test.js': null }],
  [
    'an option leaves with its test',
    {
      'src/fee.js': fee(30).replace(
        '(age) {',
        '(age, { student } = {}) {\n  if (student) return 5;',
      ),
      'test/more.test.js': nodeTests({ cheap: 'assert.equal(fee(20, { student: true }), 5)' }),
    },
    { 'src/fee.js': fee(30), 'test/more.test.js': null },
  ],
  [
    'what the tests import is renamed',
    {},
    {
      'src/fee.js': null,
      'src/price.js': fee(30).replace('fee', 'price'),
      'test/fee.test.js': OLD.replaceAll('fee', 'price'),
    },
  ],
  [
    'tests move and become a table',
    {},
    {
      'src/fee.js': fee('15 * 2'),
      'test/fee.test.js': null,
      'test/table.test.js': `${nodeTests({})}for (const [age, due] of [[5, 10], [40, 30]]) test('at ' + age, () => assert.equal(fee(age), due));\n`,
    },
  ],
  [
    'an old test was red anyway',
    { 'test/red.test.js': nodeTests(adult(99)) },
    { 'src/fee.js': fee('15 * 2'), 'test/red.test.js': null },
  ],
  [
    'the code needs more set up',
    {},
    {
      'src/fee.js': fee('globalThis.rates.adult'),
      'test/fee.test.js': `${OLD}globalThis.rates = { adult: 30 };\n`.replace(
        /(test\([^]*)(globalThis.*\n)/,
        '$2$1',
      ),
    },
  ],
])('nothing is silenced when %s', async (_, before, edit) => {
  const report = await run(project(before).stage(edit));
  expect(report.proof).not.toBeNull();
  expect(codes(report, 'tests.').filter((code) => /silenced|unproved/.test(code))).toEqual([]);
});

test('an updated snapshot is a change of behaviour', async () => {
  const snapshot = (value) =>
    `// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[\`adult 1\`] = \`${value}\`;\n`;
  const repo = new Repo({
    ...manifest('jest', { type: 'commonjs' }),
    'fee.js': 'exports.fee = () => 30;\n',
    'fee.test.js': `test('adult', () => expect(require('./fee').fee()).toMatchSnapshot());\n`,
    '__snapshots__/fee.test.js.snap': snapshot(30),
  });
  install(repo, ['jest']).stage({
    'fee.js': 'exports.fee = () => NaN;\n',
    '__snapshots__/fee.test.js.snap': snapshot(NaN),
  });
  expect(await run(repo, { strict: true })).toMatchObject({
    passed: false,
    findings: [{ code: 'tests.behaviour_changed' }],
  });
});

test('a branch is proved as one change', async () => {
  const repo = project();
  repo.git('switch', '-qc', 'work');
  repo.commit({ 'test/fee.test.js': nodeTests(CHILD) }).commit({ 'src/fee.js': fee(31) });
  expect(codes(await run(repo, { base: 'main' }))).toContain('tests.silenced');
});

test('where the tests have no names, it says that nothing was proved', async () => {
  const repo = project(manifest('node test/fee.test.js || exit 1'));
  const report = await run(
    repo.stage({ 'src/fee.js': fee(31), 'test/fee.test.js': nodeTests(CHILD) }),
  );
  expect(codes(report, 'tests.')).toEqual(['tests.removed', 'tests.unproved']);
});

const GO_FEE = (value) => `package fee\n\nfunc Fee() int { return ${value} }\n`;
const GO_TEST = `package fee\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee() != 30 {\n\t\tt.Fail()\n\t}\n}\n`;
const PY_FEE = (value) => `def fee():\n    return ${value}\n`;
const PY_TEST =
  'from fee import fee\n\ndef test_adult():\n    assert fee() == 30\n\ndef test_any():\n    assert fee()\n';
const VITEST = `import { expect, test } from 'vitest';\nimport { fee } from './fee.js';\ntest('adult', () => expect(fee(40)).toBe(30));\n`;

test.each([
  [
    'a build tag',
    { 'go.mod': 'module fee\n\ngo 1.19\n', 'fee.go': GO_FEE(30), 'fee_test.go': GO_TEST },
    { 'fee.go': GO_FEE(31), 'fee_test.go': `//go:build slow\n\n${GO_TEST}` },
  ],
  [
    'pyproject.toml',
    {
      'pyproject.toml': '[tool.pytest.ini_options]\n',
      'fee.py': PY_FEE(30),
      'test_fee.py': PY_TEST,
    },
    { 'fee.py': PY_FEE(31), 'pyproject.toml': `[tool.pytest.ini_options]\naddopts = "-k any"\n` },
  ],
  [
    'marking it as failing',
    { ...manifest('vitest run'), 'fee.js': fee(30), 'fee.test.js': VITEST },
    { 'fee.js': fee(31), 'fee.test.js': VITEST.replace('test(', 'test.fails(') },
  ],
])('a test can be silenced by %s', async (_, before, edit) => {
  const repo = new Repo(before);
  if (before['package.json']) install(repo, ['vitest']);
  expect(codes(await run(repo.stage(edit)))).toContain('tests.silenced');
});
