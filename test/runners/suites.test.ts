import { expect, test } from 'vitest';
import { fitsCommandLine } from '../../server/src/runners/arguments';
import { describeSuites, dryLaunch } from '../../server/src/runners/describe';
import { suitesIn } from '../../server/src/runners/suites';
import { planTests } from '../../server/src/runners/test-plan';
import { install } from '../support/projects';
import { Repo } from '../support/repo';
import { snapshotOf } from '../support/snapshot';

const fromScripts = (scripts) =>
  suitesIn(
    snapshotOf({
      'package.json': { scripts, devDependencies: { jest: '*' } },
      'tsconfig.spec.json': { extends: './base' },
      'base.json': { compilerOptions: { noEmit: true } },
    }),
  );

test.each([
  [
    { test: 'xo && ava --serial && tsd' },
    [{ name: 'ava', args: ['--serial'], before: [] }, { args: ['tsd'] }],
  ],
  [
    {
      test: 'npm run lint && npm run test:unit -- --bail',
      lint: 'my-linter .',
      'test:unit': 'mocha',
    },
    [{ name: 'mocha', args: ['--bail'], before: [] }],
  ],
  [
    { test: 'cross-env TZ="Asia/Tokyo" NODE_OPTIONS=--no-warnings pnpm unit -t fee', unit: 'jest' },
    [
      {
        name: 'jest',
        args: ['-t', 'fee'],
        env: { TZ: 'Asia/Tokyo', NODE_OPTIONS: '--no-warnings' },
      },
    ],
  ],
  [
    { test: 'c8 --reporter lcov -x "gen/**" --all npx mocha "test/**/*.js" spec/*.js' },
    [{ name: 'mocha', args: ['test/**/*.js', 'spec/*.js'], globs: ['spec/*.js'] }],
  ],
  [
    { test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js -i' },
    [{ name: 'jest', nodeFlags: ['--experimental-vm-modules'], args: ['-i'] }],
  ],
  [
    { pretest: 'npm run build', build: 'tsc', test: 'node --test dist/; nyc report' },
    [{ name: 'node:test', before: [{ line: 'tsc' }], args: ['dist/'] }],
  ],
  [
    {
      test: 'run-s test:*',
      'test:types': 'tsc --noEmit',
      'test:a': 'vitest',
      'test:b': 'yarn vitest --dom',
    },
    [{ name: 'vitest' }, { name: 'vitest 2', args: ['--dom'] }],
  ],
  [
    { test: 'jest && node smoke.js' },
    [{ name: 'jest' }, { name: 'test script', args: ['node smoke.js'] }],
  ],
  [
    { test: 'pnpm run "/^test:.*/"', 'test:format': 'prettier .', 'test:spec': 'vitest run' },
    [{ name: 'vitest', args: ['run'] }],
  ],
  [{ test: 'yarn jest -i', jest: 'jest -c ci.json' }, [{ args: ['-c', 'ci.json', '-i'] }]],
  [{ test: 'tsc -p tsconfig.spec.json && vitest' }, [{ name: 'vitest', before: [] }]],
  [{ test: 'ava && rimraf dist && tsc' }, [{ name: 'ava' }, { args: ['rimraf dist && tsc'] }]],
  [
    { test: 'nyc -i tsx/cjs mocha' },
    [{ name: 'mocha', env: { NODE_OPTIONS: '--require "tsx/cjs"' } }],
  ],
  [
    { test: 'npm run build --workspaces && node --conditions development test/index.js' },
    [{ name: 'node:test', before: [{ line: 'npm run build --workspaces' }] }],
  ],
  [
    { test: 'npm run tidy && tap || exit 1', tidy: 'prettier --write .' },
    [{ name: 'test script' }],
  ],
  [{ test: 'cd app && jest' }, [{ name: 'test script', args: ['cd app && jest'] }]],
  [{ test: 'jest $FLAGS' }, [{ name: 'test script', args: ['jest $FLAGS'] }]],
  [{ test: 'tape test/*.js 2>&1 | tap-spec' }, [{ args: ['tape test/*.js 2>&1 | tap-spec'] }]],
  [{ test: 'npm test' }, [{ name: 'test script' }]],
  [{ test: 'echo "Error: no test specified" && exit 1' }, [{ name: 'jest', args: [] }]],
])('%j', (scripts, expected) => {
  expect(fromScripts(scripts)).toMatchObject(expected);
});

const changeTo = (target, path) => ({ target, parents: [{ files: [{ path, oldPath: path }] }] });
const member = (name, more = {}) => ({
  name,
  main: 'index.js',
  scripts: { test: 'jest' },
  ...more,
});
const WORKSPACE = {
  'package.json': { private: true, scripts: { test: 'pnpm -r test' } },
  'pnpm-lock.yaml': '',
  'README.md': '',
  'a/package.json': member('a'),
  'a/index.js': '',
  'a/mail.html': '',
  'a/src/prompt.md': '',
  'a/__snapshots__/x.test.js.snap': '',
  'a/x.test.js': '',
  'b/package.json': member('b', { dependencies: { a: '*' } }),
  'b/use.js': `require('a');`,
  'c/package.json': member('c'),
  'c/test/fixtures/app/package.json': member('app'),
  'py/pyproject.toml': '',
  'py/test_x.py': '',
  'py/x.py': '',
  'etl/setup.py': '',
  'etl/test_y.py': '',
};

test.each([
  ['README.md', {}],
  ['a/index.js', { 'jest (a)': ['a/index.js'], 'jest (b)': ['a/index.js'] }],
  ['a/__snapshots__/x.test.js.snap', { 'jest (a)': ['a/x.test.js'] }],
  ['a/mail.html', { 'jest (a)': 'all', 'jest (b)': 'all' }],
  ['a/src/prompt.md', { 'jest (a)': 'all', 'jest (b)': 'all' }],
  ['a/gone.js', { 'jest (a)': 'all', 'jest (b)': 'all' }],
  ['c/package.json', { 'jest (c)': 'all' }],
  ['py/x.py', { 'pytest (etl)': 'all', 'pytest (py)': 'all' }],
  [
    'pnpm-lock.yaml',
    {
      'jest (a)': 'all',
      'jest (b)': 'all',
      'jest (c)': 'all',
      'pytest (etl)': 'all',
      'pytest (py)': 'all',
    },
  ],
])('a change to %s runs %j', (path, expected) => {
  const change = changeTo(snapshotOf(WORKSPACE), path);
  const plan = planTests(change, []).map(({ suite, relatedTo = 'all' }) => [suite.name, relatedTo]);
  expect(Object.fromEntries(plan)).toEqual(expected);
});

test('a call that turns coverage off is not measured, where another call is', () => {
  const scripts = { test: 'jest && jest --env edge --no-coverage' };
  const target = snapshotOf({ 'package.json': { scripts }, 'a.js': '' });
  const plan = planTests(changeTo(target, 'a.js'), ['a.js']);
  expect(plan.map(({ measures }) => measures)).toEqual([['a.js'], []]);
});

test('more related files than cmd.exe takes make every test run', async () => {
  const { root } = install(new Repo(), ['jest', 'vitest']);
  const relatedTo = Array.from({ length: 300 }, (_, at) => `${root}/src/module-${at}.js`);
  for (const suite of fromScripts({ test: 'jest && vitest' })) {
    const request = { suite, home: root, root, work: root, measure: [] };
    const many = await suite.adapter.launch({ ...request, relatedTo });
    expect([many.isShortcut, fitsCommandLine(many.command)]).toEqual([false, true]);
    expect(many.command).toEqual((await suite.adapter.launch(request)).command);
    const few = await suite.adapter.launch({ ...request, relatedTo: relatedTo.slice(0, 3) });
    expect(few.isShortcut).toBe(true);
  }
});

test('a runner starts from its script, never from a .cmd shim', async () => {
  const repo = install(new Repo(), ['mocha']).write({ 'node_modules/.bin/mocha.cmd': '' });
  const [suite] = fromScripts({ test: 'node_modules/.bin/mocha.cmd' });
  expect((await dryLaunch(suite, repo.root, [])).command[1]).toBe(
    repo.path('node_modules/mocha/bin/mocha.js'),
  );
});

test('each suite is described with its reason and its command, or what it lacks', async () => {
  const { root } = install(new Repo(), ['mocha']);
  const files = {
    'package.json': { scripts: { test: 'TZ=UTC mocha --watch --exit' } },
    'web/package.json': { name: 'web', scripts: { test: 'ava' } },
  };
  expect(await describeSuites(snapshotOf(files, root))).toMatchObject([
    {
      reason: 'the `test` script calls `TZ=UTC mocha --watch --exit`',
      command: expect.stringMatching(/^TZ=UTC .*mocha\.js'? --exit --reporter /),
    },
    { name: 'ava (web)', lack: { install: { command: 'npm install', folder: 'web' } } },
  ]);
});

test('a Go module with no tests of its own answers to those of the others', async () => {
  const lib = (value) => ({ 'lib/a.go': `package lib\n\nfunc A() int { return ${value} }\n` });
  const repo = new Repo({
    ...lib(1),
    'go.work': 'go 1.19\n\nuse (\n\t./app\n\t./lib\n)\n',
    'lib/go.mod': 'module example.com/lib\n\ngo 1.19\n',
    'app/go.mod': 'module example.com/app\n\ngo 1.19\n',
    'app/a_test.go': `package app\n\nimport (\n\t"example.com/lib"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {\n\tif lib.A() != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
  });
  expect((await repo.stage(lib(2)).check({ run: true })).tests).toBe('failed');
});
