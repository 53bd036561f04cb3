import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import which from 'which';
import { Gate } from '../../server/src/gate/gate';
import { send } from '../../server/src/sandbox/process-tree';
import { toPosix } from '../../server/src/support/files';
import { diagnose } from '../../server/src/workbench/doctor';
import { installHook, refreshHook, uninstallHook } from '../../server/src/workbench/hook';
import { install as installPackages, node } from '../support/projects';
import { BIN, LIBRARY, PROJECT, Repo, tempFolder } from '../support/repo';

const POSIX = process.platform !== 'win32';
const forbidding = (files?) =>
  new Repo({
    '.gitignore': 'node_modules\nran\n',
    '.gatepost/config.json': { scope: { forbidden_files: ['ci'] } },
    '.gatepost/rules.md': '## tidy\n- check: forbid_added\n- pattern: MESSY\n- paths: *.txt\n',
    'ci/a.txt': 'a',
    ...files,
  });
// The smallest standard library, since every hook starts a compiler of its own.
const library = () =>
  new Repo({
    ...LIBRARY,
    'tsconfig.json': { compilerOptions: { lib: ['es5'] } },
    'src/index.ts': 'export const a = 1;\n',
  });
const commit = (repo, ...args) =>
  spawnSync('git', ['commit', '-qm', ...(args.length > 0 ? args : ['m'])], {
    cwd: repo.root,
    encoding: 'utf8',
    env: { ...process.env, PRE_COMMIT_HOME: repo.path('.git/pre-commit-home') },
  });
const install = async (repo, bin = BIN) => installHook(await Gate.open(repo.root), bin);
const uninstall = async (repo) => uninstallHook(await Gate.open(repo.root));
const probe = async (repo) =>
  (await diagnose(repo.root)).find(({ name }) => name === 'hook').status;
function script(file, body) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

test('the hook keeps the earlier one, honours core.hooksPath, and leads with the verdict', async () => {
  const repo = forbidding();
  script(repo.path('.git/own hooks/pre-commit'), '. "$(dirname "$0")/shared.sh"');
  repo.write({ '.git/own hooks/shared.sh': 'echo "$(basename "$0") ran"\n' });
  repo.git('config', 'core.hooksPath', '.git/own hooks');
  const before = repo.read('.git/own hooks/pre-commit');
  await install(repo);
  await install(repo);

  expect(commit(repo.write({ 'ci/a.txt': 'b' }), 'm', '-a')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      /^Gatepost refused the commit.*forbidden at ci\/a\.txt[^]*\npre-commit ran\n$/,
    ),
  });
  expect(commit(repo.stage({ 'b.txt': 'b' }))).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^pre-commit ran\nGatepost passed/),
  });

  await uninstall(repo);
  expect(fs.readdirSync(repo.path('.git/own hooks'))).toEqual(['pre-commit', 'shared.sh']);
  expect(repo.read('.git/own hooks/pre-commit')).toBe(before);
  expect(fs.existsSync(repo.path('.git/own hooks.before-gatepost'))).toBe(false);
});

test('a refusal by the user’s commit-msg hook comes first', async () => {
  const repo = forbidding().stage({ 'b.txt': 'b' });
  script(repo.path('.git/hooks/commit-msg'), 'echo "name a ticket" >&2; exit 1');
  await install(repo);
  expect(commit(repo).stderr).toBe('name a ticket\n');
  expect(repo.cli(['commit', '-m', 'm']).stderr).toMatch(/^gatepost: Git refused.*name a ticket/);
});

test('the hook follows an updated extension, and a refresh follows a Node that moved', async () => {
  const [repo, extensions] = [forbidding(), tempFolder()];
  const version = (number) => path.join(extensions, `gatepost.gatepost-${number}`);
  await install(repo, path.join(version('0.1.0'), 'dist/gatepost.js'));
  expect(commit(repo.stage({ 'b.txt': 'b' })).stderr).toMatch(/^Gatepost cannot check this commit/);
  fs.symlinkSync(PROJECT, version('0.2.0'), 'junction');
  expect(commit(repo).status).toBe(0);

  await install(repo);
  const moved = repo.read('.git/hooks/pre-commit').replace(/^node=.*/m, 'node=/gone/node');
  expect(await probe(repo.write({ '.git/hooks/pre-commit': moved }))).toBe('block');
  await refreshHook(await Gate.open(repo.root), BIN);
  expect(await probe(repo)).toBe('ok');
});

test('a hook of version 0.1 keeps working, and a refresh gives it the second half', async () => {
  const repo = forbidding().stage({ 'ci/a.txt': 'b' });
  const released = fs
    .readFileSync(path.join(PROJECT, 'test/fixtures/hook-0.1/pre-commit'), 'utf8')
    .replace('BIN', `'${toPosix(BIN)}'`)
    .replace('=NODE', `='${toPosix(process.execPath)}'`);
  script(repo.path('.git/hooks/pre-commit.before-gatepost'), 'echo "$(basename "$0") ran"');
  fs.writeFileSync(repo.path('.git/hooks/pre-commit'), released, { mode: 0o755 });
  expect([commit(repo).status, await probe(repo)]).toEqual([1, 'warn']);
  await refreshHook(await Gate.open(repo.root), BIN);
  expect([commit(repo).stderr, await probe(repo)]).toEqual([
    expect.stringMatching(/^Gatepost refused the commit[^]*\npre-commit ran/),
    'ok',
  ]);
});

test('a break passes only with a message that declares it', async () => {
  const repo = library().stage({ 'src/index.ts': 'export const b = 1;\n' });
  await install(repo);
  expect(commit(repo, 'feat: b')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^Gatepost refused the commit.*fence\.breaking/),
  });
  expect(commit(repo, '# a comment\nfeat!: b').status).toBe(0);
  repo.stage({ 'src/index.ts': 'export const c = 1;\n' });
  expect(repo.cli(['commit', '-m', 'feat!: c']).status).toBe(0);
  fs.unlinkSync(repo.path('.git/hooks/commit-msg'));
  expect(commit(repo.stage({ 'src/index.ts': 'export {};\n' })).status).toBe(1);
});

test('an amend is judged against the parent of the commit that it replaces', async () => {
  const repo = library().stage({ 'src/index.ts': 'export const a = 1, half = 1;\n' });
  repo.git('commit', '-qm', 'half', '--date', '2 hours ago');
  await install(repo);
  repo.stage({ 'src/index.ts': 'export const a = 1, third = 1;\n' });
  expect([commit(repo).status, commit(repo, 'third', '--amend').status]).toEqual([1, 0]);
  repo.stage({ 'src/index.ts': 'export const third = 1;\n' }).git('commit', '-qnm', 'unseen');
  expect(commit(repo.stage({ 'b.txt': 'b' }), 'm', '--amend').status).toBe(1);
});

test.runIf(POSIX)('a hanging test ends with the git that waited for it', async () => {
  const pidFile = toPosix(path.join(tempFolder(), 'pid'));
  const run = node(`fs.writeFileSync('${pidFile}', '' + process.pid); setInterval(Date, 99)`);
  const repo = new Repo({ '.gatepost/config.json': { commands: [{ run }] } }).stage({ a: 'a' });
  await install(repo);
  const git = spawn('git', ['commit', '-m', 'm'], { cwd: repo.root, stdio: 'ignore' });
  const pid = await vi.waitUntil(() => fs.existsSync(pidFile) && +fs.readFileSync(pidFile), 60_000);
  git.kill('SIGKILL');
  await vi.waitFor(() => expect(send([pid], 0)).toBe(false), 60_000);
});

test('a hooks folder that all repositories share gates only this one', async () => {
  const [repo, other, shared] = [forbidding(), forbidding(), tempFolder()];
  script(path.join(shared, 'pre-commit'), 'touch ran; [ ! -e refuse ] && true');
  script(path.join(shared, 'commit-msg'), 'exit 0');
  for (const each of [repo, other])
    each.stage({ 'ci/a.txt': 'b' }).git('config', 'core.hooksPath', shared);
  await install(repo);
  expect([commit(repo).status, commit(other).status, other.read('ran')]).toEqual([1, 0, '']);
  expect(commit(other.stage({ refuse: '' })).status).toBe(1);
  await uninstall(repo);
  expect(commit(repo).status).toBe(0);
});

const program =
  (name, ...args) =>
  (repo) =>
    execFileSync(name, args, { cwd: repo.root, stdio: 'pipe' });
const FIX = 'node node_modules/lint-staged/bin/lint-staged.js';
const MANAGERS = [
  {
    name: 'husky in a subfolder',
    files: { 'web/.husky/pre-commit': `${FIX} && true\n` },
    setUp: program('node', 'node_modules/husky/bin.js', 'web/.husky'),
  },
  {
    name: 'simple-git-hooks',
    files: { 'package.json': { 'simple-git-hooks': { 'pre-commit': FIX } } },
    setUp: program('node', 'node_modules/simple-git-hooks/cli.js'),
  },
  {
    name: 'lefthook',
    needs: 'lefthook',
    files: { 'lefthook.yml': `pre-commit:\n  commands:\n    fix:\n      run: ${FIX}\n` },
    setUp: program('lefthook', 'install'),
  },
  {
    name: 'pre-commit',
    needs: 'pre-commit',
    files: {
      '.pre-commit-config.yaml': `repos:\n- repo: local\n  hooks:\n  - {id: fix, name: fix, entry: ${FIX}, language: system, pass_filenames: false}\n`,
    },
    setUp: program('pre-commit', 'install'),
  },
];

for (const { name, needs, files, setUp } of MANAGERS)
  test(`beside ${name}, the gate judges what lint-staged has rewritten`, async ({ skip }) => {
    if (needs && !which.sync(needs, { nothrow: true })) skip(`${needs} is not on the PATH`);
    const repo = forbidding({
      '.lintstagedrc.json': { '*.txt': 'node fix.cjs' },
      'fix.cjs': `const fs = require('fs');
        for (const file of process.argv.slice(2)) {
          if (file.endsWith('bad.txt')) process.exit(1);
          fs.writeFileSync(file, fs.readFileSync(file, 'utf8').toLowerCase());
        }`,
      ...files,
    });
    installPackages(repo, ['husky', 'simple-git-hooks', 'lint-staged']);
    // Each runs again at every `npm install`.
    for (let round = 0; round < 2; round++) await (setUp(repo), install(repo));
    expect(await probe(repo)).toBe('ok');

    expect(commit(repo.stage({ 'b.txt': 'MESSY' }))).toMatchObject({ status: 0 });
    expect(repo.git('show', 'HEAD:b.txt')).toBe('messy');
    expect(commit(repo.stage({ 'ci/a.txt': 'b' })).stderr).toContain('scope.forbidden');
    expect(commit(repo.stage({ 'ci/a.txt': 'a', 'bad.txt': '' })).status).toBe(1);

    await uninstall(repo);
    expect([repo.git('status', '--short'), await probe(repo)]).toEqual(['A  bad.txt', 'warn']);
  });

test('where the team has the dependency, husky’s line calls it by name', async () => {
  const repo = forbidding({
    '.husky/pre-commit': 'npm test\ngatepost check --run # added by gatepost\n',
  });
  installPackages(repo, ['husky']).write({ 'node_modules/.bin/gatepost': '' });
  program('node', 'node_modules/husky/bin.js')(repo);
  await install(repo);
  expect(await install(repo)).toContain('already');
  expect(repo.read('.husky/pre-commit')).toMatch(
    /^npm test\n.* gatepost check --run --message-later.*\n$/,
  );
  await uninstall(repo);
  expect(repo.read('.husky/pre-commit')).toBe('npm test\n');
});

test('a manager that owns both hooks is left alone, and the lines for it are printed', async () => {
  const repo = forbidding({ 'lefthook.yml': 'commit-msg:\n  commands: {}\n' });
  expect(await install(repo)).toContain('run: npx --no-install gatepost check --run');
  expect(fs.existsSync(repo.path('.git/hooks'))).toBe(false);
});
