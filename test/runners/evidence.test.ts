import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { PathMatcher } from '../../server/src/reports/match-paths';
import { placeFailures } from '../../server/src/runners/events';
import { install, node } from '../support/projects';
import { codes, Repo, tempFolder } from '../support/repo';

const only = ['coverage', 'commands'];
const PROJECT = {
  'package.json': { private: true, scripts: { test: 'node --test' } },
  'a.test.js': `require('node:assert').equal(require('./src/a')(), 1);\n`,
};
const returning = (value) => ({ 'src/a.js': `module.exports = () => {\n  return ${value};\n};\n` });
const stored = (repo, name) =>
  fs
    .readdirSync(repo.path('.git/gatepost/results'), { recursive: true })
    .filter((file) => path.basename(file) === name)
    .map((file) => repo.path(`.git/gatepost/results/${file}`));

test('a change to documents is not run until the gate has been, and then passes at no cost', async () => {
  const repo = new Repo(PROJECT).stage({ 'README.md': 'Hello.\n' });
  expect((await repo.check()).tests).toBe('not_run');
  expect((await repo.check({ run: true })).tests).toBe('passed');
  expect(fs.existsSync(repo.path('.git/gatepost/feedback.jsonl'))).toBe(false);
});

test.each([
  ['results', 2, (text) => text.replace('exit_codeI\x02', 'exit_codeI\x00')],
  ['results', 1, (text) => text.slice(0, -9)],
  ['coverage.json', 1, (text) => text.replace('"s":{"0":1', '"s":{"0":0')],
])('a damaged %s is no evidence (%#)', async (name, value, damage) => {
  const repo = new Repo(PROJECT).stage(returning(value));
  const { tests } = await repo.check({ run: true, only });
  const [file] = stored(repo, name);
  fs.writeFileSync(file, damage(fs.readFileSync(file, 'latin1')), 'latin1');
  expect((await repo.check({ only })).tests).toBe('not_run');
  expect((await repo.check({ run: true, only })).tests).toBe(tests);
});

test('a command with `paths` is required only when one of them changed', async () => {
  const commands = [{ run: node('process.exit(1)'), paths: ['src', 'tsconfig.json'] }];
  const repo = new Repo({ '.gatepost/config.json': { commands }, 'src/a.txt': 'a\n' });
  expect(codes(await repo.stage({ 'README.md': 'Hello.\n' }).check({ run: true }))).toEqual([]);
  expect(codes(await repo.stage({ 'src/a.txt': null }).check())).toEqual(['acceptance.missing']);
});

test.each([
  ['a set-up file imports it', { setupFiles: ['./tools/start.js'] }, `expect(global.rate).toBe(1)`],
  [
    'only a test that finds it at run time loads it',
    {},
    `expect(require('./src/' + 'a')()).toBe(1)`,
  ],
])('every test runs where %s', async (_, jest, assertion) => {
  const repo = new Repo({
    '.gitignore': 'node_modules\n',
    'package.json': { scripts: { test: 'jest' }, jest },
    'tools/start.js': `global.rate = require('../src/a')();\n`,
    ...returning(1),
    'far.test.js': `test('far', () => ${assertion});\n`,
    ...(jest.setupFiles && { 'near.test.js': `test('near', () => void require('./src/a')());\n` }),
  });
  const { findings } = await install(repo, ['jest']).stage(returning(2)).check({ run: true, only });
  expect(findings[0].failures).toMatchObject([{ name: 'far', path: 'far.test.js' }]);
});

test('a clean merge runs the tests of what it brings in', async () => {
  const repo = new Repo({ ...PROJECT, 'a.test.js': '', ...returning(1) });
  repo.git('checkout', '-qb', 'other');
  repo.commit(returning(2)).git('checkout', '-q', '-');
  repo.commit(PROJECT).git('merge', '--no-commit', 'other');
  expect((await repo.check({ run: true, only })).tests).toBe('failed');
});

test('a script that rewrites files runs in a copy', async () => {
  const repo = new Repo({
    'package.json': { scripts: { test: 'node tidy.js --write' } },
    'tidy.js': `require('node:fs').writeFileSync('src/a.js', '');\n`,
  }).stage(returning(1));
  expect((await repo.check({ run: true, only })).tests).toBe('passed');
  expect(repo.git('diff')).toBe('');
});

test('the gate’s own run does not stand for a required command of the same words', async () => {
  const commands = [{ run: 'node --test' }];
  const repo = new Repo({ ...PROJECT, '.gatepost/config.json': { commands } }).stage(returning(1));
  expect((await repo.judge({ run: true, only })).commands).toHaveLength(2);
  expect(repo.read('.git/gatepost/feedback.jsonl').trim().split('\n')).toHaveLength(2);
});

test('an evidence folder that cannot be written is refused before anything runs', async () => {
  const repo = new Repo(PROJECT).stage(returning(1));
  // Permissions do not stop root, whom CI often runs as.
  const mkdtemp = fs.mkdtempSync;
  const spy = vi.spyOn(fs, 'mkdtempSync').mockImplementation((prefix) => {
    if (prefix.includes('.git')) throw Object.assign(new Error(), { code: 'EACCES' });
    return mkdtemp(prefix);
  });
  onTestFinished(() => spy.mockRestore());
  const gate = await Gate.open(repo.root);
  const marks = [process.execPath, '-e', 'fs.writeFileSync("ran", "")'];
  await expect(gate.run(marks, { cwd: repo.root })).rejects.toThrow(/Cannot write to .*gatepost/);
  await expect(gate.check({ run: true })).rejects.toThrow(/Make it writable/);
  expect(fs.existsSync(repo.path('ran'))).toBe(false);
});

test('a sparse, blobless clone fetches what the run needs in a few requests', async () => {
  const far = Array.from({ length: 30 }, (_, at) => [`far/${at}.js`, `exports.at = ${at};\n`]);
  const origin = new Repo({ ...PROJECT, ...returning(0), ...Object.fromEntries(far) });
  origin.commit({ 'far/package.json': { name: 'far', scripts: { test: 'node --test' } } });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const repo = Object.assign(Object.create(Repo.prototype), { root: tempFolder() });
  const flags = ['--quiet', '--sparse', '--filter=blob:none'];
  execFileSync('git', ['clone', ...flags, pathToFileURL(origin.root).href, repo.root]);
  repo.git('sparse-checkout', 'set', 'src');
  const fetches = () =>
    fs.readdirSync(repo.path('.git/objects/pack')).filter((name) => name.endsWith('.pack')).length;
  const before = fetches();
  expect((await repo.stage(returning(1)).check({ run: true })).tests).toBe('passed');
  expect(fetches() - before).toBeLessThan(5);
});

test.each([
  'C:\\Zo\u00eb\\app\\src\\caf\u00e9.js',
  'c:\\zo\u00eb\\APP\\src\\caf\u00e9.js',
  'C:/Zoe\u0308/app/src/cafe\u0301.js',
  'file:///c%3A/Zo%C3%AB/app/src/caf%C3%A9.js',
  'src\\cafe\u0301.js',
])('on Windows, %s names the same file in a report and in a stack', (spelled) => {
  const [root, file] = ['C:\\Zo\u00eb\\app', 'src/caf\u00e9.js'];
  // A second file of that name, so that a guess by the ending will not do.
  const files = [file, `app/${file}`];
  const snapshot = { root, list: () => files, blobId: (at) => files.find((one) => one === at) };
  const matched = new PathMatcher(snapshot).match({ root, folder: 'coverage' }, [
    { path: spelled },
  ]);
  expect([...matched.keys()]).toEqual([file]);

  const stack = `Error\n    at run (node:internal/a:1:1)\n    at Context.<anonymous> (${spelled}:7:3)`;
  expect(placeFailures({ root, folder: '' }, [{ name: 'a', stack }], path.win32)).toMatchObject([
    { path: file, line: 7, column: 3 },
  ]);
});
