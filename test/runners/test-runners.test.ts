import fs from 'node:fs';
import { expect, test } from 'vitest';
import { install, link } from '../support/projects';
import { codes, Repo } from '../support/repo';

const run = (repo) => repo.check({ run: true, only: ['coverage', 'commands'] });
const records = (repo) =>
  repo
    .read('.git/gatepost/feedback.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const VITEST = ['vitest', '@vitest/coverage-v8'];

const spec = (from, body) =>
  `import { expect, test } from 'vitest';\nimport * as m from '${from}';\ntest('t', () => ${body});\n`;
const sign = (negative) =>
  `export function sign(n) {\n  if (n < 0) {\n    return ${negative};\n  }\n  return 1;\n}\n`;
const VITEST_PROJECT = {
  '.gitignore': 'node_modules\ncoverage\n',
  'package.json': { private: true, type: 'module', devDependencies: { vitest: '*' } },
  'vitest.config.js': `export default { test: { coverage: { thresholds: { 100: true, autoUpdate: true } } } };\n`,
  'src/[sign].js': 'export function sign(n) {\n  return 1;\n}\n',
  'test/sign.test.js': spec('../src/[sign].js', 'expect(m.sign(1)).toBe(1)'),
  'test/unrelated.test.js': spec('node:os', 'expect(1).toBe(1)'),
};

test('Vitest runs the related tests on what is staged; an untracked test does not help', async () => {
  const repo = install(new Repo(VITEST_PROJECT), VITEST).stage({ 'src/[sign].js': sign(-1) });
  repo.write({ 'test/minus.test.js': spec('../src/[sign].js', 'expect(m.sign(-1)).toBe(-1)') });
  const blocked = await run(repo);
  expect(codes(blocked)).toEqual([
    'coverage.patch_below_floor',
    'coverage.uncovered',
    'coverage.partial',
  ]);
  expect(blocked.coverage.files).toEqual([
    {
      path: 'src/[sign].js',
      covered: [],
      partial: [2],
      uncovered: [3],
      unknown: [],
      inherited: [],
    },
  ]);

  // The result is reused, with or without --run.
  expect(await run(repo)).toEqual(blocked);
  expect(await repo.check({ only: ['coverage', 'commands'] })).toEqual(blocked);
  expect(records(repo)).toHaveLength(1);

  repo.git('add', 'test');
  expect(codes(await run(repo))).toEqual([]);
  expect(fs.existsSync(repo.path('coverage'))).toBe(false);
  expect(repo.git('diff')).toBe('');
});

test('where the gate cannot stand in for a provider, it offers the install line', async () => {
  const repo = install(new Repo({ ...VITEST_PROJECT, 'pnpm-lock.yaml': '' }), ['vitest'])
    .write({ 'node_modules/@vitest/browser/package.json': {} })
    .stage({ 'src/[sign].js': 'export const sign = () => 1;\n' });
  const { report, fixes } = await repo.judge({ run: true, only: ['coverage', 'commands'] });
  expect([report.tests, ...codes(report)]).toEqual(['passed', 'coverage.missing']);
  expect(fixes.get(report.findings[0].id)).toMatchObject([
    { kind: 'install', command: expect.stringMatching(/^pnpm add -D @vitest\/coverage-v8@4\./) },
  ]);
  await run(repo);
  expect(records(repo)).toHaveLength(1);
  expect(codes(await run(install(repo, ['@vitest/coverage-v8'])))).toEqual([]);
});

test('a runner that is not installed is coverage.missing', async () => {
  const { findings } = await run(new Repo(VITEST_PROJECT).stage({ 'src/[sign].js': sign(-1) }));
  expect(findings).toMatchObject([
    { code: 'tests.not_run', detail: expect.stringContaining('vitest is not installed') },
    { code: 'coverage.missing' },
  ]);
});

test('Jest in a workspace sees the staged sibling package, not its unstaged fix', async () => {
  const repo = new Repo({
    '.gitignore': 'node_modules\n',
    'package.json': { private: true, workspaces: ['*'] },
    'rates/package.json': { name: '@shop/rates', private: true },
    'rates/index.js': 'exports.vat = 10;\n',
    'till/package.json': {
      name: 'till',
      private: true,
      dependencies: { '@shop/rates': '*' },
      jest: { coverageThreshold: { global: { lines: 100 } } },
    },
    'till/src/gross.js': `const { vat } = require('@shop/rates');\nexports.gross = (net) => {\n  return net;\n};\nexports.unused = () => {\n  return 0;\n};\n`,
  });
  link(repo.path('rates'), install(repo, ['jest']).path('node_modules/@shop/rates'));
  repo.stage({
    'till/src/gross.js': repo.read('till/src/gross.js').replace('return net', 'return net + vat'),
    'till/src/gross.test.js': `test('gross', () => expect(require('./gross').gross(100)).toBe(120));\n`,
  });
  repo.write({ 'rates/index.js': 'exports.vat = 20;\n' });
  expect(codes(await run(repo))).toEqual(['acceptance.failed']);
  expect(records(repo)[0].stderr_tail).toContain('Received: 110');

  repo.git('add', 'rates');
  const report = await run(repo);
  expect([report.passed, ...report.coverage.files.map(({ covered }) => covered)]).toEqual([
    true,
    [1],
    [3],
  ]);
  expect(records(repo)[1].parent_command_id).toBe(records(repo)[0].command_id);

  // A file that no test is related to: the run passes, and its lines are uncovered.
  repo.commit().stage({ 'till/src/new.js': 'console.log(1);\n' });
  expect(codes(await run(repo))).toEqual(['coverage.patch_below_floor', 'coverage.uncovered']);
});

test('coverage.command gives totals, and a later change is held against them', async () => {
  const repo = new Repo({
    '.gitignore': 'coverage\n',
    '.gatepost/config.json': { coverage: { command: 'node report.cjs' } },
    'report.cjs': `require('fs').mkdirSync('coverage', { recursive: true });\nrequire('fs').copyFileSync('next.txt', 'coverage/lcov.info');\n`,
  });
  repo.stage({
    'src/a.js': 'a();\nb();\n',
    'next.txt': 'SF:src/a.js\nDA:1,1\nDA:2,1\nend_of_record\n',
  });
  expect(codes(await run(repo))).toEqual([]);
  repo.commit().stage({
    'src/a.js': 'A();\nb();\n',
    'next.txt': 'SF:src/a.js\nDA:1,1\nDA:2,0\nend_of_record\n',
  });
  expect(codes(await run(repo))).toEqual(['coverage.regression']);
  // Jest writes an empty report when no source was loaded.
  expect(codes(await run(repo.stage({ 'next.txt': '' })))).toEqual([
    'coverage.patch_below_floor',
    'coverage.uncovered',
  ]);
});

test('Jest gets the test script’s settings, and a changed snapshot runs its test', async () => {
  const snapshot = (value) =>
    `// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[\`zone 1\`] = \`"${value}"\`;\n`;
  const repo = new Repo({
    '.gitignore': 'node_modules\n',
    'package.json': {
      private: true,
      scripts: { test: 'npm run unit', unit: 'ZONE=north jest --watchAll -c ci/jest.json' },
    },
    'ci/jest.json': { rootDir: '../src' },
    'src/zone.test.js': `test('zone', () => expect(require('./zone').zone).toMatchSnapshot());\n`,
    'src/__snapshots__/zone.test.js.snap': snapshot('north'),
  });
  install(repo, ['jest']).stage({
    'src/zone.js': 'exports.zone = process.env.ZONE;\n',
    'jest.setup.js': 'global.ready = true;\n',
  });
  expect(await run(repo)).toMatchObject({ findings: [], coverage: { percent: 100 } });
  repo.commit().stage({ 'src/__snapshots__/zone.test.js.snap': snapshot('south') });
  expect(codes(await run(repo))).toEqual(['acceptance.failed']);
});

test('a line that only a dependent package’s Vitest runs is covered', async () => {
  const member = (name, dependencies = {}) => ({
    name,
    private: true,
    type: 'module',
    main: 'src/index.js',
    scripts: { test: 'vitest --passWithNoTests' },
    dependencies,
  });
  const repo = new Repo({
    '.gitignore': 'node_modules\n',
    'a/package.json': member('a'),
    'b/package.json': member('b', { a: '*' }),
    'b/a.test.js': spec('a', 'expect(m.sign(-1) + m.sign(1)).toBe(0)'),
  });
  link(repo.path('a'), install(repo, VITEST).path('node_modules/a'));
  expect(await run(repo.stage({ 'a/src/index.js': sign(-1) }))).toMatchObject({
    findings: [],
    coverage: { percent: 100 },
  });
});
