import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { install } from '../support/projects';
import { codes, Repo } from '../support/repo';

const works = (...words) => spawnSync(words[0], words.slice(1)).status === 0;
const hasPytest = works('python3', '-c', 'import pytest, pytest_cov');
const hasGo = works('go', 'version');
const stripsTypes = works('node', '--experimental-strip-types', '-e', '0');
if (!hasPytest) console.warn('Skipping the pytest tests: python3 lacks pytest or pytest-cov.');
if (!hasGo) console.warn('Skipping the go test tests: go is not on the PATH.');

const run = (repo, options?) =>
  repo.check({ run: true, only: ['coverage', 'commands'], ...options });
const failuresOf = (report) => report.findings.flatMap(({ failures = [] }) => failures);

// In every sample, line 3 of the source is for seniors, and the one test is of an adult.
const script = (header, result) =>
  `${header} {\n  if (age >= 65) {\n    return 0;\n  }\n  return ${result};\n}\n`;
const ESM = (result) => script('export function fee(age)', result);
const CJS = (result) => script('exports.fee = function (age)', result);
const TYPED = (result) => script('export function fee(age: number): number', result);
const manifest = (test, more = {}) => ({
  'package.json': { private: true, type: 'module', scripts: { test }, ...more },
});
const COMMONJS = { type: 'commonjs' };
const nodeTest = (from) =>
  `import assert from 'node:assert/strict';\nimport { describe, it } from 'node:test';\nimport { fee } from '${from}';\ndescribe('fee', () => {\n  it('adult', () => {\n    assert.equal(fee(30), 30);\n  });\n});\n`;
const vitestTest = `import { describe, expect, it } from 'vitest';\nimport { fee } from '../src/fee';\n\ndescribe('fee', () => {\n  it('adult', () => {\n    expect(fee(30)).toBe(30);\n  });\n});\n`;
const avaTest = `import test from 'ava';\nimport { fee } from '../src/fee.js';\n\n\ntest('fee > adult', (t) => {\n  t.is(fee(30), 30);\n});\n`;
const PYTHON = (result) =>
  `def fee(age):\n    if age >= 65:\n        return 0\n\n    return ${result}\n`;
const PYTEST = `from fee import fee\n\n\nclass TestFee:\n    def test_adult(self):\n        assert fee(30) == 30\n`;

const SAMPLES = {
  vitest: {
    packages: ['vitest', '@vitest/coverage-v8'],
    files: manifest('eslint . && vitest --coverage --reporter verbose'),
    source: ['src/fee.ts', TYPED],
    test: ['test/fee.test.ts', vitestTest],
  },
  'vitest with no coverage provider': {
    packages: ['vitest'],
    files: manifest('vitest'),
    source: ['src/fee.ts', TYPED],
    test: ['test/fee.test.ts', vitestTest],
  },
  jest: {
    packages: ['jest'],
    files: manifest('cross-env NODE_ENV=test jest --watchAll', COMMONJS),
    source: ['src/fee.js', CJS],
    test: [
      'test/fee.test.js',
      `const { fee } = require('../src/fee');\n\n\ndescribe('fee', () => {\n  it('adult', () => {\n    expect(fee(30)).toBe(30);\n  });\n});\n`,
    ],
  },
  'node:test': {
    files: manifest('c8 --all node --test test/*.test.js'),
    source: ['src/fee.js', ESM],
    test: ['test/fee.test.js', nodeTest('../src/fee.js')],
  },
  'node:test with tsx': {
    packages: ['tsx'],
    files: manifest('node --import tsx --test test/fee.test.ts'),
    source: ['src/fee.ts', TYPED],
    test: ['test/fee.test.ts', nodeTest('../src/fee.ts')],
  },
  'tsx --test, as CommonJS': {
    packages: ['tsx'],
    files: manifest('tsx --test test/fee.test.ts', COMMONJS),
    source: ['src/fee.ts', TYPED],
    test: ['test/fee.test.ts', nodeTest('../src/fee.ts')],
  },
  'node:test with stripped types': {
    skip: !stripsTypes,
    files: manifest('node --experimental-strip-types --test test/fee.test.ts'),
    source: ['src/fee.ts', TYPED],
    test: ['test/fee.test.ts', nodeTest('../src/fee.ts')],
  },
  mocha: {
    packages: ['mocha'],
    files: manifest('nyc --reporter lcov mocha -R dot', COMMONJS),
    source: ['src/fee.js', CJS],
    test: [
      'test/fee.js',
      `const assert = require('node:assert/strict');\nconst { fee } = require('../src/fee');\n\ndescribe('fee', () => {\n  it('adult', () => {\n    assert.equal(fee(30), 30);\n  });\n});\n`,
    ],
  },
  ava: {
    packages: ['ava'],
    files: manifest('xo && ava'),
    source: ['src/fee.js', ESM],
    test: ['test/fee.js', avaTest],
  },
  'ava in child processes': {
    packages: ['ava'],
    files: manifest('ava --no-worker-threads'),
    source: ['src/fee.js', ESM],
    test: ['test/fee.js', avaTest],
  },
  pytest: {
    skip: !hasPytest,
    files: { 'pyproject.toml': '[tool.pytest.ini_options]\npythonpath = ["src"]\n' },
    source: ['src/fee.py', PYTHON],
    test: ['tests/test_fee.py', PYTEST],
    name: 'TestFee > test_adult',
  },
  'go test': {
    skip: !hasGo,
    files: { 'go.mod': 'module example.com/till\n\ngo 1.19\n' },
    source: ['fee/fee.go', (result) => script('package fee; func Fee(age int) int', result)],
    test: [
      'fee/fee_test.go',
      `package fee\nimport "testing"\nfunc TestFee(t *testing.T) {\n\tt.Run("adult", func(t *testing.T) {\n\t\tif got := Fee(30); got != 30 {\n\t\t\tt.Errorf("Fee(30) = %d, want 30", got)\n\t\t}\n\t})\n}\n`,
    ],
    name: 'TestFee > adult',
  },
};

describe.each(Object.entries(SAMPLES))('%s', (_, sample) => {
  const { packages = [], files, source, name = 'fee > adult', skip } = sample;
  const [[file, text], [testFile, testText]] = [source, sample.test];

  test.skipIf(skip)('measures the staged lines, and names the failing assertion', async () => {
    const repo = new Repo({ '.gitignore': 'node_modules\n', ...files, [testFile]: testText });
    install(repo, packages).stage({ [file]: text('age') });
    const events = [];
    const passed = await run(repo, { onProgress: (event) => events.push(event) });
    expect(passed.tests).toBe('passed');
    const [{ covered, partial, uncovered }] = passed.coverage.files;
    expect([covered.at(-1), uncovered]).toEqual([5, [3]]);
    expect(partial).toEqual(file.endsWith('.go') ? [] : [2]);
    expect(events.filter(({ kind }) => kind === 'files')).toMatchObject([{ done: 1 }]);
    expect(repo.git('status', '--short', '--ignored', ':!node_modules')).toBe(`A  ${file}`);

    // The unstaged repair sends this run to a copy.
    const failed = await run(
      repo.stage({ [file]: text('age + 1') }).write({ [file]: text('age') }),
    );
    expect(failuresOf(failed)).toMatchObject([
      { name, path: testFile, line: 6, expected: '30', received: '31' },
    ]);
  });
});

test('Mocha names a test file that cannot load', async () => {
  const {
    packages,
    files,
    test: [testFile, testText],
  } = SAMPLES.mocha;
  const repo = new Repo({ '.gitignore': 'node_modules\n', ...files, [testFile]: testText });
  install(repo, packages).stage({ 'src/fee.js': 'throw new Error("no tariff");\n' });
  expect(failuresOf(await run(repo))).toMatchObject([
    { name: testFile, line: 2, message: 'no tariff' },
  ]);
});

test('a script that the gate cannot read runs as it is, and V8 still measures it', async () => {
  const repo = new Repo({
    ...manifest('node check.js || exit 3'),
    'check.js': `import { fee } from './src/fee.js';\nprocess.exit(fee(30) - 30);\n`,
  });
  const passed = await run(repo.stage({ 'src/fee.js': ESM('age'), 'src/other.js': 'other();\n' }));
  expect(passed.coverage.files).toMatchObject([{ path: 'src/fee.js', uncovered: [3] }]);
  // Nothing tells how such a script loads files, so its silence is no proof.
  expect(passed.findings.find(({ path }) => path === 'src/other.js').code).toBe('coverage.missing');
  const failed = await run(repo.stage({ 'src/fee.js': ESM('1') }));
  expect(failed.findings[0].detail).toContain('exit code 3');
});

test('tests that load a build are measured through its source map', async () => {
  const build = `require('esbuild').buildSync({ entryPoints: ['src/fee.ts'], outdir: 'dist', sourcemap: true });\n`;
  const repo = new Repo({
    '.gitignore': 'node_modules\ndist\n',
    ...manifest('node build.cjs && node --test'),
    'build.cjs': build,
    'test/fee.test.js': nodeTest('../dist/fee.js'),
  });
  const report = await run(install(repo, ['esbuild']).stage({ 'src/fee.ts': TYPED('age') }));
  expect(report.coverage.files).toMatchObject([{ covered: [5], partial: [2], uncovered: [3] }]);
});

test('Vitest’s exclusions hold without a provider', async () => {
  const repo = new Repo({
    '.gitignore': 'node_modules\n',
    ...manifest('vitest'),
    'vitest.config.js': `export default { test: { coverage: { exclude: ['src/gen'] } } };\n`,
    'test/fee.test.ts': vitestTest,
  });
  install(repo, ['vitest']).stage({ 'src/fee.ts': TYPED(30), 'src/gen/a.ts': TYPED(1) });
  expect((await run(repo)).coverage.files.map(({ path }) => path)).toEqual(['src/fee.ts']);
});

test('c8’s exclusions hold, and a file that no test loads is uncovered', async () => {
  const repo = new Repo({
    ...manifest('c8 node --test', { c8: { exclude: ['src/generated/**'] } }),
    'test/nothing.test.js': '',
  });
  const report = await run(repo.stage({ 'src/generated/a.js': 'a();\n', 'src/b.js': 'b();\n' }));
  expect(report.coverage.files).toMatchObject([{ path: 'src/b.js', uncovered: [1] }]);
  expect(codes(report)).toEqual(['coverage.patch_below_floor', 'coverage.uncovered']);
});

test('all of 40 failures are kept, in a fixed order', async () => {
  const text = `import test from 'node:test';\nfor (let at = 49; at >= 10; at--)\n  test('case ' + at, () => { throw new Error('token=hunter2 ' + 'x'.repeat(500)); });\n`;
  const repo = new Repo(manifest('node --test')).stage({ 'a.test.js': text });
  const failures = failuresOf(await run(repo));
  expect(failures.map(({ name }) => name)).toEqual(
    Array.from({ length: 40 }, (_, at) => `case ${at + 10}`),
  );
  expect(repo.read('.git/gatepost/feedback.jsonl')).not.toContain('hunter2');
});

describe.skipIf(!hasPytest)('in a virtual environment', () => {
  function project(...flags) {
    const repo = new Repo({
      '.gitignore': '.venv\n',
      'pyproject.toml': '[tool.pytest.ini_options]\n',
      'tests/test_fee.py': PYTEST,
    });
    execFileSync('python3', ['-m', 'venv', '--without-pip', ...flags, repo.path('.venv')]);
    return repo.stage({ 'src/fee.py': PYTHON('age + 1') }).write({ 'src/fee.py': PYTHON('age') });
  }

  test.each([
    ['a path', (src) => ({ 'fee.pth': src })],
    [
      'a finder',
      (src) => ({
        'fee.pth': 'import __editable___fee_finder',
        '__editable___fee_finder.py': `import sys, importlib.util\nMAPPING = {"fee": ${JSON.stringify(path.join(src, 'fee'))}}\nclass Finder:\n    def find_spec(name, *_):\n        return importlib.util.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None\nsys.meta_path.append(Finder)\n`,
      }),
    ],
  ])('an editable install by %s does not let an unstaged repair count', async (_, filesFor) => {
    const repo = project('--system-site-packages');
    const site = fs
      .readdirSync(repo.path('.venv'), { recursive: true })
      .find((place) => place.endsWith('site-packages'));
    for (const [name, text] of Object.entries(filesFor(repo.path('src'))))
      repo.write({ [path.join('.venv', site, name)]: text });
    expect(failuresOf(await run(repo))).toMatchObject([{ received: '31' }]);
  });

  test('without pytest the tests do not run, and the fix installs it there', async () => {
    const { report, fixes } = await project().judge({ run: true });
    expect([report.tests, ...codes(report)]).toEqual([
      'not_run',
      'tests.not_run',
      'coverage.missing',
    ]);
    expect(fixes.get(report.findings[0].id)[0].command).toMatch(
      /\.venv.* -m pip install pytest pytest-cov$/,
    );
  });
});
