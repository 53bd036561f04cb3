import path from 'node:path';
import { expect, test } from 'vitest';
import { renderText } from '../../server/src/render/text';
import { fee, install, manifest, nodeTests, run } from '../support/projects';
import { codes, Repo, tempFolder } from '../support/repo';

const ADULT = { adult: 'assert.equal(fee(40), 30)' };
const RED = { red: 'assert.equal(1, 2)' };
const project = (files) =>
  new Repo({ ...manifest('node --test'), 'src/fee.js': fee(30), ...files });
const named = ({ findings }) =>
  Object.fromEntries(
    findings.flatMap(({ code, failures }) =>
      failures ? [[code, failures.map(({ name }) => name)]] : [],
    ),
  );

test('the failures of the change come first, then those from before it, then the flaky ones', async () => {
  const mark = JSON.stringify(path.join(tempFolder(), 'mark'));
  const repo = project({
    'test/a.test.js': nodeTests({
      cold: `const isWarm = fs.existsSync(${mark});\n  fs.writeFileSync(${mark}, '');\n  assert.ok(isWarm)`,
    }),
    'test/b.test.js': nodeTests({ ...RED, ...ADULT }),
  }).stage({ 'src/fee.js': fee(31) });
  const judgement = await repo.judge({ run: true });
  expect(named(judgement.report)).toEqual({
    'acceptance.failed': ['adult'],
    'tests.already_failing': ['red'],
    'tests.flaky': ['cold'],
  });
  expect(renderText(judgement, false)).toMatch(
    /\nFAIL adult[^]*\nALREADY FAILING red[^]*\nFLAKY cold/,
  );
});

test.each([
  [2, 'tests.flaky'],
  [Infinity, 'acceptance.failed'],
])(
  'a test that times out %d times on the target, and not on the base, is %s',
  async (times, code) => {
    const count = JSON.stringify(path.join(tempFolder(), 'count'));
    const repo = project({
      'test/a.test.js': nodeTests({
        slow: `if (fee(40) === 30) return;\n  fs.appendFileSync(${count}, '.');\n  if (fs.statSync(${count}).size <= ${times}) throw new Error('Test timed out in 5000ms.')`,
      }),
    }).stage({ 'src/fee.js': fee(31) });
    expect(named(await run(repo))).toEqual({ [code]: ['slow'] });
  },
);

test('a test that was red before blocks nothing, is not green, and covers no line', async () => {
  const repo = project({
    'test/a.test.js': nodeTests(ADULT),
    'test/b.test.js': nodeTests({ red: 'fee(5);\n  assert.equal(1, 2)' }),
    '.gatepost/config.json': { coverage: { patch_floor: 0 } },
  }).stage({ 'src/fee.js': fee('15 * 2').replace('return 10;', '{\n    return age + 5;\n  }') });
  const { report, state } = await repo.judge({ run: true });
  expect([report.passed, report.tests, state]).toEqual([true, 'failed', 'tests_failed']);
  expect(report.coverage.files).toMatchObject([{ covered: [5], uncovered: [3] }]);
});

test.each([
  ['fails in another way', { 'src/fee.js': fee(32) }],
  ['is edited', { 'test/a.test.js': nodeTests({ red: 'void 0;\n  assert.equal(fee(40), 31)' }) }],
  [
    'meets another version of a dependency',
    { 'package.json': manifest('node --test', { devDependencies: { a: '2' } })['package.json'] },
  ],
])('a red test that %s is the change’s own', async (_, edit) => {
  const repo = project({
    ...manifest('node --test', { devDependencies: { a: '1' } }),
    'test/a.test.js': nodeTests({ red: 'assert.equal(fee(40), 31)' }),
  });
  expect(named(await run(repo.stage(edit)))).toEqual({ 'acceptance.failed': ['red'] });
});

test('a red test does not become the change’s own by a new test beside it', async () => {
  const repo = project({ 'test/a.test.js': nodeTests(RED) });
  const report = await run(repo.stage({ 'test/a.test.js': nodeTests({ ...ADULT, ...RED }) }));
  expect(named(report)).toEqual({ 'tests.already_failing': ['red'] });
});

test('an old failure hides no later one from a runner that stops at the first', async () => {
  const repo = project({
    ...manifest('mocha --bail'),
    'test/a.js': `import assert from 'node:assert';\nimport { fee } from '../src/fee.js';\nit('red', () => assert.equal(1, 2));\nit('adult', () => assert.equal(fee(40), 30));\n`,
  });
  const report = await run(install(repo, ['mocha']).stage({ 'src/fee.js': fee(31) }));
  expect(named(report)).toEqual({
    'acceptance.failed': ['adult'],
    'tests.already_failing': ['red'],
  });
});

test('a test that a new one spoils is not flaky for passing alone', async () => {
  const repo = project({
    ...manifest('mocha'),
    'test/b.js': `it('clean', () => { if (globalThis.dirt) throw new Error('dirty'); });\n`,
  });
  install(repo, ['mocha']).stage({
    'test/a.js': `it('dirties', () => { globalThis.dirt = 1; });\n`,
  });
  expect(named(await run(repo))).toEqual({ 'acceptance.failed': ['clean'] });
});

test('having no tests blocks only the change that deletes the last', async () => {
  const repo = install(project(manifest('vitest')), ['vitest']).stage({ 'src/data.json': {} });
  expect(codes(await run(repo))).toEqual(['tests.already_failing']);
  repo.commit({ 'a.test.js': `import { test } from 'vitest';\ntest('a', () => {});\n` });
  expect(codes(await run(repo.stage({ 'a.test.js': null })))).toContain('acceptance.failed');
});

test('a list that is cut gives its total', async () => {
  const text = `import test from 'node:test';\nfor (let at = 0; at < 120; at++) test('n' + at, () => { throw new Error(); });\n`;
  const { findings } = await run(project({}).stage({ 'a.test.js': text }));
  expect([findings[0].failures.length, findings[0].failure_count]).toEqual([100, 120]);
});

test('an old panic says that it kept later tests from running', async () => {
  const repo = new Repo({
    'go.mod': 'module a\n\ngo 1.19\n',
    'a.go': 'package a\n',
    'a_test.go': 'package a\n\nimport "testing"\n\nfunc TestOld(t *testing.T) { panic("old") }\n',
  });
  const { findings } = await repo
    .stage({ 'a.go': 'package a\n\nvar A = 1\n' })
    .check({ run: true });
  expect(findings.find(({ code }) => code === 'tests.already_failing').failures).toMatchObject([
    { message: expect.stringContaining('later tests of its package did not run') },
  ]);
});

test('Go that does not compile blocks for that, and not for its coverage', async () => {
  const source = (value) => `package a\n\nfunc A() int {\n\treturn ${value}\n}\n`;
  const repo = new Repo({
    'go.mod': 'module a\n\ngo 1.19\n',
    'a.go': source('1'),
    'a_test.go': 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) { A() }\n',
  });
  const { findings } = await repo.stage({ 'a.go': source('missing') }).check({ run: true });
  expect(findings).toMatchObject([
    { code: 'acceptance.failed', failures: [{ message: expect.stringContaining('not compile') }] },
    { code: 'coverage.missing', detail: expect.stringContaining('Make them pass first') },
  ]);
});
