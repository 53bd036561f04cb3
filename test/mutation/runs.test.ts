import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Bench } from '../../server/src/mutation/bench';
import { install } from '../support/projects';
import { codes, Repo } from '../support/repo';

const BODY = '(age) => age >= 65;\n';
const ASSERTION = 'assert.deepEqual([isFree(30), isFree(70)], [false, true])';
const ESM = "import assert from 'node:assert';\nimport { isFree } from '../src/fee.js';\n";
const CJS =
  "const assert = require('node:assert');\nconst { isFree } = require('../src/fee.js');\n";

const project = (script, type = 'module', packages = []) =>
  install(
    new Repo({
      '.gitignore': 'node_modules\n',
      'package.json': { private: true, type, scripts: { test: script } },
    }),
    packages,
  );
const vitest = () => project('vitest run', 'module', ['vitest', '@vitest/coverage-v8']);
const mutate = (repo, options?) =>
  repo.check({ mutate: true, only: ['coverage', 'commands', 'mutation'], ...options });
const statuses = ({ mutation }) =>
  Object.fromEntries(mutation.mutants.map(({ replacement, status }) => [replacement, status]));

test.each([
  ['vitest run', 'module', ['vitest'], `${ESM}import { test } from 'vitest';\ntest`, ''],
  ['jest', 'commonjs', ['jest'], `${CJS}test`, ''],
  ['mocha', 'module', ['mocha'], `${ESM}it`, ''],
  ['node --test', 'module', [], `${ESM}import { test } from 'node:test';\ntest`, ''],
  ['ava', 'module', ['ava'], `${ESM}import test from 'ava';\ntest`, 't'],
])('under %s, an untested boundary survives', async (script, type, packages, start, t) => {
  const source = `${type === 'module' ? 'export const ' : 'exports.'}isFree = ${BODY}`;
  const repo = project(script, type, packages).stage({
    'src/fee.js': source,
    'test/fee.test.js': `${start}('free', (${t}) => { ${ASSERTION}; ${t && 't.pass()'} });\n`,
  });
  const report = await mutate(repo);
  expect(statuses(report)).toEqual({ 'age > 65': 'survived', false: 'killed', true: 'killed' });
  expect(report.mutation.mutants[1].killed_by).toBe('free');
  expect(report.findings.find(({ code }) => code === 'mutation.survived')).toMatchObject({
    detail: 'The tests still pass if this is `age > 65`.',
    column: source.indexOf('age >=') + 1,
    mutant: { covered_by: [script === 'ava' ? 'test/fee.test.js' : 'free'] },
  });
  expect(repo.read('src/fee.js')).toBe(source);
  expect((await repo.check()).mutation).toEqual(report.mutation);
});

test('values at load time, endless loops and tests that lean on each other are judged rightly', async () => {
  const repo = vitest().stage({
    '.gatepost/config.json': { mutation: { enabled: true, floor: 100 } },
    'src/a.js': `const STEP = 2;
const SPARE = 7;
export const seen = [];
export function count(n) {
  while (n !== 0)
    n -= STEP;
  seen.push(n);
}
`,
    'src/a.test.js': `import { expect, test } from 'vitest';
import { count, seen } from './a.js';
test('counts', () => count(4));
test('has seen', () => expect(seen).toEqual([0]));
`,
  });
  const report = await mutate(repo, { mutate: false, run: true });
  expect(statuses(report)).toEqual({
    3: 'killed',
    8: 'survived',
    false: 'killed',
    'n += STEP': 'killed',
    '': 'killed',
  });
  expect(codes(report, 'mutation')).toEqual(['mutation.below_floor', 'mutation.survived']);

  const viewed = JSON.parse(repo.cli(['check', '--format', 'mutation-report']).stdout);
  expect(viewed.files['src/a.js'].mutants[1]).toMatchObject({
    status: 'Survived',
    location: { start: { line: 2, column: 15 }, end: { line: 2, column: 16 } },
  });
});

test('a part that no test needs is named by itself', async () => {
  const repo = project('node --test').stage({
    'src/fee.js': 'export const isFree = (age) => age > 60 && age !== 99;\n',
    'test/fee.test.js': `${ESM}${ASSERTION};\nassert(!isFree(60));\n`,
  });
  expect((await mutate(repo)).findings).toMatchObject([
    { detail: 'The tests still pass without `&& age !== 99`.' },
  ]);
});

test('Vitest is started once for all mutants', async () => {
  const repo = vitest().stage({
    'src/fee.js': `export const isFree = ${BODY}`,
    'test/fee.test.js': `${ESM}import { test } from 'vitest';\ntest('free', () => ${ASSERTION});\n`,
  });
  const starts = vi.spyOn(Bench.prototype, 'run');
  onTestFinished(() => starts.mockRestore());
  expect((await mutate(repo)).mutation).toMatchObject({ killed: 2, survived: 1 });
  expect(starts).toHaveBeenCalledOnce();
});

test('a test that passes only once in a process kills nothing by being repeated', async () => {
  const repo = vitest().stage({
    'src/a.js': 'export const LIMIT = 1;\n',
    'src/a.test.js': `import { expect, test } from 'vitest';
import './a.js';
test('once', () => expect((globalThis.runs = (globalThis.runs ?? 0) + 1)).toBe(1));
`,
  });
  expect(statuses(await mutate(repo))).toEqual({ 2: 'survived' });
});

test('tests that fail on the copy kill nothing, and failing tests try no mutant', async () => {
  const reads = (file) =>
    `import fs from 'node:fs';\nimport '../src/a.js';\nfs.readFileSync('${file}');\n`;
  const repo = project('node --test')
    .commit({ '.gitignore': '.cache\n' })
    .write({ '.cache': '' })
    .stage({ 'src/a.js': 'export const LIMIT = 1;\n', 'test/a.test.js': reads('.cache') });
  const report = await mutate(repo);
  expect(report.mutation).toMatchObject({ killed: 0, survived: 0, unjudged: 1 });
  expect(report.findings[0]).toMatchObject({
    code: 'mutation.unjudged',
    detail: expect.stringContaining('`carry`'),
  });
  repo.stage({ 'test/a.test.js': reads('absent.txt') });
  expect(await mutate(repo)).toMatchObject({ passed: false, mutation: null });
});

test.skipIf(process.platform === 'win32')(
  'cancelling ends a mutant that hangs, and leaves no process',
  async () => {
    const title = `hanging-${randomUUID().slice(0, 6)}`;
    const repo = project('node --test').stage({
      'src/a.js': 'export const isDone = true;\n',
      'test/a.test.js': `import { isDone } from '../src/a.js';\nif (!isDone) process.title = '${title}';\nwhile (!isDone);\n`,
    });
    const isRunning = () =>
      spawnSync('ps', ['-Ao', 'args'], { encoding: 'utf8' })
        .stdout.split('\n')
        .some((line) => line.trim() === title);
    const cancel = new AbortController();
    const running = mutate(repo, { signal: cancel.signal });
    await expect.poll(isRunning, { timeout: 60_000 }).toBe(true);
    cancel.abort();
    await expect(running).rejects.toThrow('Cancelled');
    await expect.poll(isRunning, { timeout: 10_000 }).toBe(false);
  },
);

const SOURCE = `export const isFree = ${BODY}export const other = () => 0;\n`;
const testOf = (body) =>
  `${ESM}import { other } from '../src/fee.js';\nimport { test } from 'vitest';\ntest('it', async () => { ${body} });\n`;

test('a test that calls the function only in another process still kills', async () => {
  const repo = vitest()
    .commit({
      'src/fee.js': SOURCE.replace('65', '60'),
      'src/cli.js': `${ESM}assert(isFree(65));\n`,
      'test/run.js': `import { execFileSync } from 'node:child_process';\nexecFileSync(process.execPath, ['src/cli.js']);\n`,
      'test/cli.test.js': testOf("await import('./run.js')"),
      'test/fee.test.js': testOf(ASSERTION),
    })
    .stage({ 'src/fee.js': SOURCE });
  expect((await mutate(repo)).mutation).toMatchObject({ killed: 3, survived: 0 });
});
