import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../server/src/git/repository';
import { installHook, uninstallHook } from '../../server/src/workbench/hook';
import { BIN, LIBRARY, Repo, tempFolder } from '../support/repo';

const forbidding = (files?) =>
  new Repo({
    '.gatepost/config.json': { scope: { forbidden_files: ['ci'] } },
    'ci/a.txt': 'a',
    ...files,
  });
const commit = (repo, ...args) =>
  spawnSync('git', ['commit', '-qm', 'm', ...args], { cwd: repo.root, encoding: 'utf8' });
const install = async (repo, bin = BIN) => installHook(await Repository.open(repo.root), bin);
const uninstall = async (repo) => uninstallHook(await Repository.open(repo.root));

test('the hook keeps the earlier one, honours core.hooksPath, and leads with the verdict', async () => {
  const earlier = '#!/bin/sh\necho earlier ran\n';
  const repo = forbidding().write({ '.git/own hooks/pre-commit': earlier });
  fs.chmodSync(repo.path('.git/own hooks/pre-commit'), 0o755);
  repo.git('config', 'core.hooksPath', '.git/own hooks');
  await install(repo);
  await install(repo);

  const { status, stderr } = commit(repo.write({ 'ci/a.txt': 'b' }), '-a');
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^Gatepost blocked.*scope\.forbidden at ci\/a\.txt[^]*earlier ran\n$/),
  ]);
  expect(commit(repo.stage({ 'b.txt': 'b' })).status).toBe(0);

  await uninstall(repo);
  expect([
    fs.readdirSync(repo.path('.git/own hooks')),
    repo.read('.git/own hooks/pre-commit'),
  ]).toEqual([['pre-commit'], earlier]);
});

test('the hook follows an updated extension, and says so when there is none', async () => {
  const [repo, extensions] = [forbidding(), tempFolder()];
  const version = (number) => path.join(extensions, `gatepost.gatepost-${number}`);
  await install(repo, path.join(version('0.1.0'), 'dist/gatepost.js'));
  expect(commit(repo.stage({ 'b.txt': 'b' }))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^Gatepost cannot check this commit/),
  });
  fs.symlinkSync(path.dirname(path.dirname(BIN)), version('0.2.0'), 'junction');
  expect(commit(repo).status).toBe(0);
});

test('a break declared in the message of `gatepost commit` passes the hook too', async () => {
  const repo = new Repo({
    ...LIBRARY,
    'src/index.ts': 'export const a = 1;\nexport const b = 2;\n',
  }).stage({ 'src/index.ts': 'export const a = 1;\n' });
  await install(repo);
  expect(commit(repo).status).toBe(1);
  expect(repo.cli(['commit', '-m', 'feat!: drop b']).status).toBe(0);
});

test('husky gets a line, and loses it again', async () => {
  const repo = forbidding({ '.husky/pre-commit': 'npm test\n' }).write({
    'node_modules/.bin/gatepost': '',
  });
  repo.git('config', 'core.hooksPath', '.husky/_');
  await install(repo);
  expect(await install(repo)).toContain('already');
  expect(repo.read('.husky/pre-commit')).toMatch(/^npm test\ngatepost check --run.*\n$/);
  await uninstall(repo);
  expect(repo.read('.husky/pre-commit')).toBe('npm test\n');
});

test.each([
  ['lefthook.yml', 'run:'],
  ['.pre-commit-config.yaml', 'entry:'],
])('for %s the lines are printed', async (file, key) => {
  const repo = forbidding({ [file]: '' });
  expect(await install(repo)).toContain(`${key} npx --no-install gatepost check --run`);
  expect(fs.existsSync(repo.path('.git/hooks/pre-commit'))).toBe(false);
});
