import { expect, test } from 'vitest';
import { fee, install, link, manifest, node, nodeTests, run } from '../support/projects';
import { codes, Repo } from '../support/repo';

const vitestOf = (body, imports = "import { fee } from '../src/fee.js';") =>
  `import { expect, test } from 'vitest';\n${imports}\ntest('t', async () => {\n  ${body};\n});\n`;

test('tests get the environment of a script, and neither they nor their children see the gate', async () => {
  const repo = new Repo({
    ...manifest('node --test', { name: 'shop', version: '1.2.3' }),
    '.npmrc': 'node-options=--max-old-space-size=999\n',
    'src/fee.js': fee(30),
    'test/a.test.js': nodeTests(
      {
        env: `const { npm_package_version, INIT_CWD, NODE_OPTIONS, CI } = process.env;
  assert.deepEqual([npm_package_version, INIT_CWD, NODE_OPTIONS, CI], ['1.2.3', process.cwd(), '--max-old-space-size=999', 'true']);
  assert.doesNotMatch(Object.keys(process.env).join(), /GATEPOST_(?!TEST|SEED)|V8_COVERAGE/)`,
        child: `const { stdout, stderr } = spawnSync(process.execPath, ['-p', 'process.env.NODE_OPTIONS'], { encoding: 'utf8' });
  assert.deepEqual([stdout.trim(), stderr], ['--max-old-space-size=999', ''])`,
      },
      "import { spawnSync } from 'node:child_process';\nimport '../src/fee.js';",
    ),
  });
  expect(await run(repo.stage({ 'src/fee.js': `${fee(30)}fee(1);\n` }))).toMatchObject({
    tests: 'passed',
    findings: [],
  });
});

test.each([
  ['vitest', []],
  ['vitest', ['@vitest/coverage-v8']],
  ['jest', []],
])('under %s %j, a line that runs in a child process is covered', async (runner, more) => {
  const repo = new Repo({
    ...manifest(runner === 'jest' ? 'jest' : 'vitest --globals', { type: 'commonjs' }),
    'a.test.js': `test('runs', () => { require('child_process').execFileSync(process.execPath, ['src/cli.js'], { env: {} }); });\n`,
  });
  install(repo, [runner, ...more]).stage({
    'src/cli.js': 'if (process.argv[2])\n  console.log(1);\nconsole.log(2);\n',
  });
  expect((await run(repo)).coverage.files).toMatchObject([{ covered: [3], uncovered: [2] }]);
});

test.each([
  [true, { covered: [4], uncovered: [3] }, 'coverage.uncovered'],
  [false, { covered: [], uncovered: [] }, 'coverage.missing'],
])('a child that runs a bundle, with source maps %s', async (sourcemap, lines, code) => {
  const plugin = `{ name: 'p', setup: (b) => b.onLoad({ filter: /mode/ }, () => ({ contents: 'exports.a = "__coverage__";' })) }`;
  const repo = new Repo({
    ...manifest('vitest --globals', { type: 'commonjs' }),
    '.gitignore': 'node_modules\ndist\n',
    'vitest.config.mjs': "export default { test: { coverage: { include: ['src/**'] } } };\n",
    'src/mode.js': 'exports.a = 1;\n',
    'src/cli.js': "require('./mode.js');\n",
    'a.test.js': `test('runs', async () => {
      await require('esbuild').build({ entryPoints: ['src/cli.js'], bundle: true, outdir: 'dist', sourcemap: ${sourcemap}, plugins: [${plugin}] });
      require('child_process').execFileSync(process.execPath, ['dist/cli.js']);
    });\n`,
  });
  install(repo, ['vitest', '@vitest/coverage-v8', 'esbuild']).stage({
    'src/cli.js':
      "require('./mode.js');\nif (process.argv[2])\n  console.log(1);\nconsole.log(2);\n",
  });
  const report = await run(repo);
  expect(report.coverage.files).toMatchObject([lines]);
  expect(report.findings.map(({ code }) => code)).toContain(code);
});

test('a test may start Node in a folder whose package.json is broken', async () => {
  const repo = new Repo({
    ...manifest('node --test a.test.js'),
    'fixtures/broken/package.json': '{ bad',
    'bin.cjs': 'console.log(1);\n',
  }).stage({
    'a.test.js':
      "import { execFileSync } from 'node:child_process';\nexecFileSync(process.execPath, ['../../bin.cjs'], { cwd: 'fixtures/broken' });\n",
  });
  expect((await run(repo)).tests).toBe('passed');
});

test('a suite of Jest with another root still measures the source', async () => {
  const repo = new Repo({
    ...manifest('jest --config ./test/e2e.json', { type: 'commonjs' }),
    'test/e2e.json': {},
    'test/a.test.js': `test('a', () => void require('../src/fee')(40));\n`,
    'test/b.test.js': `test('b', () => void require('../src/fee')(70));\n`,
  });
  const source =
    'module.exports = (age) => {\n  if (age < 18)\n    return 10;\n  if (age > 64)\n    return 0;\n  return 30;\n};\n';
  const { coverage } = await run(install(repo, ['jest']).stage({ 'src/fee.js': source }));
  expect(coverage.files).toMatchObject([{ covered: [1, 4, 5, 6], uncovered: [3] }]);
});

test('lines of a server that a test kills are not called uncovered', async () => {
  const repo = new Repo({
    ...manifest('node --test'),
    'a.test.js': nodeTests(
      {
        serves: `const server = spawn(process.execPath, ['src/server.js']);\n  await once(server.stdout, 'data');\n  server.kill('SIGKILL')`,
      },
      "import { spawn } from 'node:child_process';\nimport { once } from 'node:events';",
    ),
  }).stage({ 'src/server.js': 'setInterval(() => console.log(1), 10);\n' });
  expect((await run(repo)).findings).toMatchObject([
    { code: 'coverage.missing', detail: expect.stringContaining('killed') },
  ]);
});

test.each([
  ['nothing', '', 'void 0', 1],
  ['a computed import', '', "await import('../src/' + 'other.js')", 2],
  ['a process', "import 'node:child_process';", 'void 0', 2],
  ['a helper that reads files', "import '../src/reads.js';", 'void 0', 2],
  ['an alias', "import '@/other.js';", 'void 0', 2],
])(
  'with %s in the other test file, Vitest runs the right number',
  async (_, imports, body, ran) => {
    const repo = new Repo({
      ...manifest('vitest'),
      'vitest.config.js': `export default { resolve: { alias: { '@': '/src' } } };\n`,
      'src/fee.js': fee(30),
      'src/other.js': '',
      'src/reads.js': "import 'node:fs';\n",
      'test/fee.test.js': vitestOf('fee(40)'),
      'test/other.test.js': vitestOf(body, imports),
    });
    const report = await run(install(repo, ['vitest']).stage({ 'src/fee.js': fee(31) }));
    expect(report.test_files).toEqual({ ran, total: 2 });
  },
);

test('Jest leaves out a test that cannot reach the change, and the report says so', async () => {
  const repo = new Repo({
    ...manifest('jest', { type: 'commonjs' }),
    'a.test.js': `test('a', () => void require('./a'));\n`,
    'b.test.js': `test('b', () => {});\n`,
  });
  expect(
    install(repo, ['jest']).stage({ 'a.js': 'exports.a = 1;\n' }).cli(['check', '--run']).stdout,
  ).toContain('Test files run: 1 of 2');
});

test.each([
  ['`.only`', 'vitest', {}, vitestOf('fee(40)').replace('test(', 'test.only(')],
  [
    'a coverage threshold',
    'vitest --coverage',
    {
      'vitest.config.js': 'export default { test: { coverage: { thresholds: { 100: true } } } };\n',
    },
    vitestOf('fee(40)'),
  ],
  ['a step after the runner', `vitest && ${node('process.exit(1)')}`, {}, vitestOf('fee(40)')],
])('the gate does not overrule the project on %s', async (_, script, files, text) => {
  const repo = install(new Repo({ ...manifest(script), ...files, 'src/fee.js': fee(30) }), [
    'vitest',
    '@vitest/coverage-v8',
  ]);
  link(`${import.meta.dirname}/../../node_modules/.bin`, repo.path('node_modules/.bin'));
  const { commands, report } = await repo.stage({ 'test/fee.test.js': text }).judge({ run: true });
  expect(report.tests).toBe('failed');
  expect(commands.at(-1).result.output).not.toContain('not found');
});

function workspace(root, build) {
  const copy = node(`fs.cpSync('src', 'dist', { recursive: true })`);
  const repo = new Repo({
    ...manifest(root, { workspaces: ['*'] }),
    'rates/package.json': {
      name: 'rates',
      type: 'module',
      exports: './dist/fee.js',
      scripts: { build: build ?? copy },
    },
    'rates/src/fee.js': fee(30),
    'shop/package.json': {
      name: 'shop',
      type: 'module',
      dependencies: { rates: '*' },
      scripts: { test: 'node --test' },
    },
    'shop/a.test.js': nodeTests(
      { adult: 'assert.equal(fee(40), 30)' },
      "import { fee } from 'rates';",
    ),
  });
  link(repo.path('rates'), repo.path('node_modules/rates'));
  return repo.write({ 'rates/dist/fee.js': fee(30) });
}

test.each([
  'npm test --workspaces',
  'npm run build --workspaces --if-present && npm test --workspaces',
])('under `%s` a sibling is built afresh, in the copy', async (script) => {
  const repo = workspace(script);
  expect((await run(repo.stage({ 'rates/src/fee.js': fee(31) }))).tests).toBe('failed');
  expect(repo.read('rates/dist/fee.js')).toBe(fee(30));
  const report = await run(repo.stage({ 'rates/src/fee.js': fee('15 * 2') }));
  expect([report.tests, ...codes(report)]).toEqual(['passed', 'coverage.missing']);
});

test('a build is not repeated while its package is the same', async () => {
  const repo = workspace('npm test --workspaces');
  const builds = [];
  const onProgress = ({ command }) => command?.includes('cpSync') && builds.push(command);
  for (const value of [1, 2])
    await run(repo.stage({ 'shop/data.json': { value } }), { onProgress });
  expect(builds).toHaveLength(1);
  // The failing test is tried on the base, whose build is still known.
  expect((await run(repo.stage({ 'rates/src/fee.js': fee(31) }), { onProgress })).passed).toBe(
    false,
  );
  expect(builds).toHaveLength(2);
});

test('tests whose sibling cannot be built have not run, and the hook refuses', async () => {
  const repo = workspace('npm test --workspaces', node(`throw new Error('no tariff')`)).stage({
    'rates/src/fee.js': fee(31),
  });
  const { tests, findings } = await run(repo);
  expect([tests, findings[0].code]).toEqual(['not_run', 'tests.not_run']);
  repo.cli(['hook', 'install']);
  expect(() => repo.commit()).toThrow(
    /Gatepost refused the commit[^]*no tariff[^]*gatepost override \w+ --reason/,
  );
});

test('a further suite is named until `init --suite` adds it, and then runs', async () => {
  const scripts = {
    test: 'node --test test/unit.js',
    'test:e2e': 'node --test test/e2e.js',
    'test:watch': 'node --test --watch test/unit.js',
    'test:again': 'node --test --test-reporter dot test/unit.js',
  };
  const repo = new Repo({
    ...manifest('', { scripts }),
    'src/fee.js': fee(30),
    'test/unit.js': nodeTests({ child: 'fee(5)' }),
    'test/e2e.js': nodeTests({ adult: 'assert.equal(fee(40), 30)' }),
    '.gatepost/config.json': '{\n  // Ours.\n  "carry": []\n}\n',
  }).stage({ 'src/fee.js': fee(31) });
  const leftOut = async () => (await run(repo)).findings.flatMap(({ script }) => script ?? []);
  expect(await leftOut()).toEqual(['test:e2e']);
  expect(repo.cli(['init', '--dry-run']).stdout).toContain('gatepost init --suite test:e2e');
  expect(repo.cli(['init', '--suite', 'test:nope']).stderr).toContain('no script "test:nope"');
  repo.cli(['init', '--suite', 'test:e2e']);
  expect(repo.read('.gatepost/config.json')).toContain('// Ours.');
  expect([await leftOut(), (await run(repo)).tests]).toEqual([[], 'failed']);
});
