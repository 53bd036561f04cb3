import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { node } from '../support/projects';
import { codes, Repo, tempFolder } from '../support/repo';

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

test('a failure in a copy names the ignored paths that were not there', async () => {
  const repo = requiring(
    { run: expects('data/x', 'made') },
    { '.gitignore': 'data\n' },
    { carry: ['!data'] },
  );
  const { findings } = await repo.write({ 'data/x': 'made', untracked: '' }).check({ run: true });
  expect(findings[0].detail).toMatch(/without the ignored data;.*`carry`/);
});

test('a run in place is void if the working tree changes under it, and is made again in a copy', async () => {
  const repo = requiring({
    run: node(`fs.writeFileSync('a.txt', 'edited'); console.log(process.cwd())`),
  });
  const { commands, report } = await repo.judge({ run: true });
  expect([report.tests, commands[0].result.output === repo.root]).toEqual(['passed', false]);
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
