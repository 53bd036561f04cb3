import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { node } from '../support/projects';
import { BIN, codes, Repo, tempFolder } from '../support/repo';

const requiring = (command, files = {}, config = {}) =>
  new Repo({
    '.gatepost/config.json': { commands: [{ name: 'it', ...command }], ...config },
    'a.txt': 'base',
    ...files,
  }).stage({ 'a.txt': 'staged' });
const expects = (file, text) => node(`assert.equal(fs.readFileSync('${file}', 'utf8'), '${text}')`);
const isAlive = (pid) => {
  try {
    // A container may have no init to reap the dead.
    return (
      process.kill(pid, 0) &&
      !(process.platform === 'linux' && / Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8')))
    );
  } catch {
    return false;
  }
};

test('a record stands for one content only, and bookkeeping does not void it', async () => {
  const repo = requiring({ run: expects('a.txt', 'staged') }).write({ 'a.txt': 'unstaged' });
  expect(codes(await repo.check())).toEqual(['acceptance.missing']);
  expect(codes(await repo.check({ run: true }))).toEqual([]);
  expect(codes(await repo.stage({ '.gatepost/state.json': {} }).check())).toEqual([]);
  repo.git('add', '-A');
  expect(codes(await repo.check())).toEqual(['acceptance.missing']);
  expect(codes(await repo.check({ run: true }))).toEqual(['acceptance.failed']);
});

test('a copy carries the listed ignored paths, and names the others when a command fails', async () => {
  const files = { '.gitignore': '.env\ngenerated\n' };
  const ignored = { '.env': 'key', 'generated/x': 'made', untracked: '' };
  const run = `${expects('.env', 'key')} && ${expects('generated/x', 'made')} && git diff --cached --name-only`;
  const { findings } = await requiring({ run }, files).write(ignored).check({ run: true });
  expect(findings[0].detail).toMatch(/without the ignored generated\/.*`carry`/);
  const { commands } = await requiring({ run }, files, { carry: ['.env', './generated'] })
    .write(ignored)
    .judge({ run: true });
  expect(commands[0].result).toMatchObject({ exitCode: 0, output: 'a.txt' });
});

test('a run in place is void if the working tree changes under it', async () => {
  const repo = requiring({ run: node(`fs.writeFileSync('a.txt', 'edited')`) });
  await repo.check({ run: true });
  const trees = repo
    .read('.git/gatepost/feedback.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).tree);
  expect(trees).toEqual([null, repo.git('write-tree')]);
});

test('a time-out ends the whole process tree, and is never a pass', async () => {
  const pidFile = path.join(tempFolder(), 'pid');
  const parent = `const { pid } = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 6e4)'], { detached: true });
    require('fs').writeFileSync(${JSON.stringify(pidFile)}, String(pid));`;
  const { findings } = await requiring(
    { run: 'node parent.cjs', timeout_s: 3 },
    { 'parent.cjs': parent },
  ).check({ run: true });
  expect(findings).toMatchObject([
    { code: 'feedback.null_exit', detail: expect.stringContaining('timed out') },
  ]);
  await vi.waitFor(() => expect(isAlive(+fs.readFileSync(pidFile, 'utf8'))).toBe(false), 10_000);
});

test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGKILL'])(
  'after %s in mid-run nothing is changed, and the next run clears up',
  async (signal) => {
    const [temporary, marks] = [tempFolder(), tempFolder()];
    const script = `if (process.env.HANG) { require('fs').writeFileSync(process.env.HANG, String(process.pid)); setTimeout(() => {}, 6e4); }`;
    const repo = requiring({ run: 'node slow.cjs' }, { 'slow.cjs': script }).write({
      'a.txt': 'unstaged',
    });
    const state = () => [
      repo.git('ls-files', '-s'),
      repo.read('a.txt'),
      repo.git('stash', 'list'),
      repo.git('status', '--porcelain'),
    ];
    const before = state();

    const env = { ...process.env, TMPDIR: temporary };
    const gate = spawn(process.execPath, [BIN, 'check', '--run'], {
      cwd: repo.root,
      env: { ...env, HANG: path.join(marks, 'pid') },
    });
    const pid = await vi.waitFor(
      () => +fs.readFileSync(path.join(marks, 'pid'), 'utf8') || Promise.reject(),
      60_000,
    );
    gate.kill(signal);
    await once(gate, 'exit');
    await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 10_000);
    expect(state()).toEqual(before);

    expect(repo.cli(['check', '--run'], { env }).status).toBe(0);
    expect(fs.readdirSync(temporary)).toEqual([]);
  },
);

test('`gatepost run` counts once that content is staged, for the command with the same words', async () => {
  const repo = requiring({ run: `node  -p "1 + 1"` }).write({ 'a.txt': 'next' });
  expect(repo.cli(['run', '--note', 'sum', '--', 'node', '-p', '1 + 1'])).toMatchObject({
    status: 0,
    stdout: '2\n',
  });
  expect(codes(await repo.check())).toEqual(['acceptance.missing']);
  repo.git('add', '-A');
  expect(codes(await repo.check())).toEqual([]);

  expect(repo.cli(['run', '--', 'no-such-program']).stderr).toContain('could not start');
  const [first, second] = repo
    .read('.git/gatepost/feedback.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(first).toMatchObject({
    agent_note: 'sum',
    cwd: '.',
    tree: repo.git('write-tree'),
    stdout_tail: '2\n',
  });
  expect(second).toMatchObject({ exit_code: null, error: expect.stringContaining('ENOENT') });
});

test('a clean merge has no lines of its own, but its commands must still run', async () => {
  const repo = requiring({ run: 'node --version' }).commit();
  repo.git('switch', '-qc', 'side');
  repo.commit({ 'b.txt': 'b' }).git('switch', '-q', 'main');
  repo.commit({ 'c.txt': 'c' }).git('merge', '--no-commit', 'side');
  expect(codes(await repo.check())).toEqual(['acceptance.missing']);
  expect(repo.cli(['commit', '-m', 'Merge']).status).toBe(0);
  expect(repo.git('log', '-1', '--format=%P').split(' ')).toHaveLength(2);
});
