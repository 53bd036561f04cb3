import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { send } from '../../server/src/sandbox/process-tree';
import { node } from '../support/projects';
import { BIN, LIBRARY, Repo } from '../support/repo';

const forbidding = () =>
  new Repo({ '.gatepost/config.json': { scope: { forbidden_files: ['ci'] } } });
const hook = (repo, body) => {
  fs.mkdirSync(repo.path('.git/hooks'), { recursive: true });
  fs.writeFileSync(repo.path('.git/hooks/pre-commit'), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
};

test('commit records the tree that passed, and nothing when blocked', () => {
  const repo = forbidding().stage({ 'b.txt': 'staged' }).write({ 'b.txt': 'unstaged' });
  const tree = repo.git('write-tree');
  expect(repo.cli(['commit', '-m', '# Title', '-m', '$(body)']).status).toBe(0);
  expect([repo.git('log', '-1', '--format=%T %B'), repo.read('b.txt')]).toEqual([
    `${tree} # Title\n\n$(body)`,
    'unstaged',
  ]);
  expect(repo.cli(['commit', '-m', 'empty']).stderr).toContain('Nothing is staged');
  expect(repo.stage({ 'ci/a.txt': 'a' }).cli(['commit', '-m', 'no']).status).toBe(1);
  expect(repo.git('rev-parse', 'HEAD^{tree}')).toBe(tree);
});

test('commit refuses if the index changed during the run', () => {
  const run = node(`child_process.execSync('git add late.txt', { cwd: process.env.REPO })`);
  const repo = new Repo({ '.gatepost/config.json': { commands: [{ run }] } })
    .stage({ 'a.txt': 'a' })
    .write({ 'late.txt': 'x' });
  const { status, stderr } = repo.cli(['commit', '-m', 'm'], {
    env: { ...process.env, REPO: repo.root },
  });
  expect([status, stderr, repo.git('rev-list', '--count', 'HEAD')]).toEqual([
    2,
    expect.stringContaining('index changed'),
    '1',
  ]);
});

test('the user’s hooks run, and one that alters the commit is reported', () => {
  const repo = forbidding().stage({ 'b.txt': 'b' });
  hook(repo, 'echo "not today" >&2; exit 1');
  expect(repo.cli(['commit', '-m', 'm'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not today'),
  });
  hook(repo, 'echo more >> b.txt; git add b.txt');
  expect(repo.cli(['commit', '-m', 'm']).stderr).toMatch(/hook altered the commit.*b\.txt/);
});

test.skipIf(process.platform === 'win32')(
  'an interrupt during the user’s hook commits nothing',
  async () => {
    const repo = forbidding().stage({ 'b.txt': 'b' });
    hook(repo, 'echo $$ > .git/pid; sleep 60');
    const child = spawn(process.execPath, [BIN, 'commit', '-m', 'm'], { cwd: repo.root });
    const pid = await vi.waitUntil(
      () => fs.existsSync(repo.path('.git/pid')) && +repo.read('.git/pid'),
      60_000,
    );
    child.kill('SIGINT');
    expect((await once(child, 'exit'))[0]).toBe(130);
    await vi.waitFor(() => expect(send([pid], 0)).toBe(false), 30_000);
    expect([repo.git('rev-list', '--count', 'HEAD'), repo.git('status', '-s')]).toEqual([
      '1',
      'A  b.txt',
    ]);
  },
);

function diverged() {
  const repo = new Repo({ 'a.txt': 'base' });
  repo.git('switch', '-qc', 'topic');
  repo
    .stage({ 'a.txt': 'topic' })
    .git('commit', '-qm', 'first', '--author=Other <other@example.com>', '--date=@1000000000');
  repo.commit({ 'b.txt': 'b' }, 'second').git('switch', '-q', 'main');
  return repo.commit({ 'a.txt': 'main' }, 'third');
}
const resolve = async (repo, ...stopping) => {
  expect(() => repo.git(...stopping)).toThrow();
  return (await Gate.open(repo.stage({ 'a.txt': 'both' }).root)).commit({ message: 'resolved' });
};

test.each([[['rebase', 'main', 'topic']], [['cherry-pick', 'main..topic']]])(
  'a commit at a conflict of %j keeps the author, and the rest follows',
  async (command) => {
    const repo = diverged();
    await resolve(repo, ...command);
    expect(repo.git('log', '-3', '--format=%s')).toBe('second\nresolved\nthird');
    expect(repo.git('log', '-1', '--format=%an %at', 'HEAD~')).toBe('Other 1000000000');
    expect(repo.git('status')).toMatch(/^On branch \w+\nnothing to commit/);
  },
);

test('a revert goes on too, and says so when it stops again', async () => {
  const repo = diverged().commit({ 'a.txt': 'later' }).commit({ 'a.txt': 'last' });
  const { commit } = await resolve(repo, 'revert', '--no-edit', 'HEAD~', 'HEAD~2');
  expect([commit.id, commit.stoppedAgain]).toEqual([
    repo.git('rev-parse', 'HEAD'),
    expect.stringContaining('could not revert'),
  ]);
});

test('a step that only git can conclude is refused', async () => {
  await expect(resolve(diverged(), 'rebase', '--apply', 'main', 'topic')).rejects.toThrow(
    'git rebase --continue',
  );
});

test('an amend with no new message keeps the break that the old one declared', async () => {
  const repo = new Repo({ ...LIBRARY, 'src/index.ts': 'export const a = 1;\n' });
  repo.commit({ 'src/index.ts': 'export const b = 1;\n' }, 'feat!: b');
  expect((await repo.check({ amend: true, message: '' })).passed).toBe(true);
  expect((await repo.check({ amend: true, message: 'feat: b' })).passed).toBe(false);
});
