import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, Repo, tempFolder } from '../support/repo';

const POSIX = process.platform !== 'win32';

/** Runs a command, and kills it just after it has put this file in place. */
function killAfter(repo, file, args) {
  const killer = path.join(tempFolder(), 'killer.cjs');
  fs.writeFileSync(
    killer,
    `const fs = require('fs'), rename = fs.renameSync;
    fs.renameSync = (from, to) => {
      rename(from, to);
      if (to === ${JSON.stringify(repo.path(file))}) process.kill(process.pid, 'SIGKILL');
    };`,
  );
  const { status } = spawnSync(process.execPath, ['-r', killer, BIN, ...args], { cwd: repo.root });
  expect(status).not.toBe(0);
  // Its lock would expire after ten seconds.
  fs.rmSync(repo.path('.git/gatepost/files.lock'), { recursive: true, force: true });
}

function withTask() {
  const repo = new Repo({ 'a.txt': 'a' });
  repo.cli(['task', 'add', 'Edit a']);
  return repo;
}
const outcome = (repo) => [repo.git('diff'), repo.git('ls-files', '-o'), repo.git('ls-files')];

test.each([
  ['task start T-001', '.gatepost/tasks.json', []],
  ['task done', '.gatepost/tasks.json', ['task start T-001']],
  ['task done', '.gatepost/state.json', ['task start T-001']],
  ['init', '.gatepost/rules.md', []],
  ['init', '.gatepost/installed.json', []],
])('%s, killed after writing %s, can be run again', (command, file, before) => {
  const [whole, killed] = [withTask(), withTask()];
  for (const repo of [whole, killed]) for (const line of before) repo.cli(line.split(' '));
  killAfter(killed, file, command.split(' '));
  const [expected, again] = [whole, killed].map((repo) => repo.cli(command.split(' ')));
  expect([again.status, again.stdout]).toEqual([0, expected.stdout]);
  expect(outcome(killed)).toEqual(outcome(whole));
});

test('what the user has edited since a killed command stays', () => {
  const repo = withTask();
  killAfter(repo, '.gatepost/rules.md', ['init']);
  repo.write({ '.gatepost/rules.md': '# Mine\n' }).cli(['init']);
  expect(repo.read('.gatepost/rules.md')).toBe('# Mine\n');
});

test('a step that cannot stage its files leaves none of them', () => {
  const repo = withTask().write({ '.git/index.lock': '' });
  expect(repo.cli(['task', 'start', 'T-001']).status).toBe(2);
  expect(outcome(repo.write({ '.git/index.lock': null })).slice(0, 2)).toEqual(['', '']);
});

test('a task that is marked done under its contract can be finished', () => {
  const repo = withTask();
  repo.cli(['task', 'start', 'T-001']);
  const board = '.gatepost/tasks.json';
  repo.write({ [board]: repo.read(board).replace('in_progress', 'done') });
  expect(repo.cli(['task', 'done']).stdout).toContain('T-001 is done');
  expect(repo.git('ls-files')).not.toContain('scope.json');
});

test.each(['install', 'uninstall'])(
  'after a killed install, hook %s keeps the earlier hook',
  (verb) => {
    const repo = new Repo({ 'a.txt': 'a' }).write({
      '.git/hooks/pre-commit': '#!/bin/sh\n: > ran\n',
    });
    fs.chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
    killAfter(repo, '.git/hooks.before-gatepost/pre-commit', ['hook', 'install']);
    repo.cli(['hook', verb]);
    expect(repo.commit({ 'a.txt': 'b' }).read('ran')).toBe('');
  },
);

test.runIf(POSIX)('a second interrupt ends the command through its exit handlers', async () => {
  const repo = new Repo({ 'a.txt': 'a' });
  const onExit = path.join(tempFolder(), 'on-exit.cjs');
  fs.writeFileSync(onExit, "process.on('exit', (code) => console.log('tidied', code));");
  // It outlasts the first interrupt, and ends by itself once the gate is gone.
  const stubborn = `for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => {});
    const parent = process.ppid;
    setInterval(() => process.ppid === parent || process.exit(), 50);
    console.log('started');`;
  const args = ['-r', onExit, BIN, 'run', '--', process.execPath, '-e', stubborn];
  const child = spawn(process.execPath, args, { cwd: repo.root });
  let said = '';
  await once(
    child.stdout.on('data', (text) => (said += text)),
    'data',
  );
  child.kill('SIGINT');
  child.kill('SIGHUP');
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(said).toContain('tidied 130');
});
