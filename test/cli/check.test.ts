import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, PROJECT, Repo, tempFolder } from '../support/repo';

const forbidding = () =>
  new Repo({ '.gatepost/config.json': { scope: { forbidden_files: ['ci'] } }, 'sub/a.txt': 'a' });

test('exit codes tell passed from blocked, from any folder, with the same bytes each time', () => {
  const repo = forbidding();
  expect(repo.cli(['check'])).toMatchObject({
    status: 0,
    stdout: 'Gatepost has nothing to judge: nothing is staged.\n',
  });
  const { status, stdout } = repo.stage({ 'ci/a.txt': 'a' }).cli(['check', '--format', 'json']);
  expect(
    repo.cli(['check', '--format', 'json', '--output', 'r.json'], { cwd: repo.path('sub') }).status,
  ).toBe(1);
  expect([status, stdout]).toEqual([1, repo.read('sub/r.json')]);
  expect(JSON.parse(stdout)).toMatchObject({
    schema_version: 1,
    passed: false,
    task_id: null,
    coverage: null,
    tree: repo.git('write-tree'),
  });
});

test.each([
  [
    'no repository',
    [],
    () => ({ cwd: tempFolder() }),
    /not in the working tree of a git repository/,
  ],
  ['no git', [], () => ({ env: { PATH: tempFolder() } }), /Git was not found/],
  [
    'flags that exclude each other',
    ['--worktree', '--base', 'main'],
    () => ({}),
    /cannot be used with/,
  ],
  [
    'a report that is not there',
    ['--coverage', 'nope.info'],
    () => ({}),
    /no coverage report at .*nope\.info/,
  ],
])('%s gets one line and exit 2', (_, args, options, message) => {
  const { status, stdout, stderr } = forbidding()
    .stage({ 'b.txt': 'b' })
    .cli(['check', ...args], options());
  expect([status, stdout, stderr.trim().split('\n')]).toEqual([
    2,
    '',
    [expect.stringMatching(message)],
  ]);
});

test.each([
  ['[core]\nrepositoryformatversion = 9\n', /repo version/],
  ['[core\n', /bad config line/],
])('a refusal from git is passed on: %j', (config, reason) => {
  const { status, stderr } = forbidding().write({ '.git/config': config }).cli(['check']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
  expect(stderr).not.toContain('git init');
});

test('in a fresh clone of a branch, --base main finds origin/main', async () => {
  const origin = forbidding();
  origin.git('switch', '-qc', 'topic');
  origin.commit({ 'ci/a.txt': 'a' }).git('clone', '-q', '.', '../clone');
  expect(origin.cli(['check', '--base', 'main'], { cwd: origin.path('../clone') }).status).toBe(1);
});

test('the bin starts under Electron, and its commands do not inherit that', () => {
  const args = ['--require', path.join(PROJECT, 'test/support/electron.cjs'), BIN, 'run', '--'];
  const { stdout } = spawnSync(
    process.execPath,
    [...args, 'node', '-p', 'process.env.ELECTRON_RUN_AS_NODE'],
    {
      cwd: forbidding().root,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      encoding: 'utf8',
    },
  );
  expect(stdout.trim()).toBe('undefined');
});

test('a large report arrives whole through a pipe', () => {
  const repo = new Repo({
    '.gatepost/rules.md': '## r\n- check: forbid_added\n- pattern: x\n',
  }).stage({ 'a.txt': 'x\n'.repeat(3000) });
  const { findings } = JSON.parse(repo.cli(['check', '--format', 'json']).stdout);
  expect(new Set(findings.map(({ id }) => id)).size).toBe(3000);
});

test('a strict branch turns warnings into blocks', async () => {
  const repo = new Repo({ '.gatepost/config.json': { strict_branches: ['release/*'] } }).stage({
    'a.py': 'x = 1  # noqa\n',
  });
  expect(await repo.check()).toMatchObject({ passed: true, strict: false });
  repo.git('switch', '-qc', 'release/2');
  expect(await repo.check()).toMatchObject({ passed: false, strict: true });
});

// A build for measuring has no code cache.
test.skipIf(fs.readFileSync(BIN, 'utf8').includes('sourceMappingURL'))(
  'a damaged code cache changes nothing',
  () => {
    const repo = forbidding().stage({ 'ci/a.txt': 'a' });
    const env = { ...process.env, XDG_CACHE_HOME: tempFolder() };
    const cold = repo.cli(['check'], { env }).stdout;
    const files = fs
      .readdirSync(path.join(env.XDG_CACHE_HOME, 'gatepost'))
      .map((name) => path.join(env.XDG_CACHE_HOME, 'gatepost', name));
    expect([files.length, repo.cli(['check'], { env }).stdout]).toEqual([1, cold]);
    fs.writeFileSync(files[0], fs.readFileSync(files[0]).fill(7, 5000, 50_000));
    expect(repo.cli(['check'], { env }).stdout).toBe(cold);
  },
);

test('the bundled compiler, which writes no hints for JSX tags, still checks their attributes', () => {
  const { stdout } = new Repo({
    'tsconfig.json': { compilerOptions: { jsx: 'preserve' } },
    'jsx.d.ts': 'declare namespace JSX { interface IntrinsicElements { p: { title: string } } }',
    'title.ts': "export const title = (): string => '';",
    'view.tsx': "import { title } from './title';\nexport const view = <p title={title()} />;",
  })
    .stage({ 'title.ts': 'export const title = (): number => 1;' })
    .cli(['check', '--format', 'json']);
  expect(JSON.parse(stdout).findings).toContainEqual(
    expect.objectContaining({ code: 'fence.stale_caller', path: 'view.tsx', line: 2 }),
  );
});
