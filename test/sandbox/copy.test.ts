import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { link, manifest, node, nodeTests, run } from '../support/projects';
import { BIN, codes, Repo, tempFolder } from '../support/repo';

const isPosix = process.platform !== 'win32';

/** A repository whose one required command is this script. An untracked file sends it to a copy. */
const running = (script, files = {}, config = {}) =>
  new Repo({
    '.gitignore': 'local\n.env\n.cache\nnode_modules\n',
    '.gatepost/config.json': { commands: [{ name: 'it', run: 'node it.cjs' }], ...config },
    'it.cjs': `const fs = require('fs');\nconst read = (file) => fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : 'none';\n${script}`,
    ...files,
  })
    .stage({ 'a.txt': 'staged' })
    .write({ 'note.txt': '' });
const outputOf = async (repo, options?) =>
  (await repo.judge({ run: true, rerun: true, ...options })).commands[0].result.output;

test.each([null, ''])('pnpm is told not to install, in place and in a copy (%#)', async (note) => {
  const repo = running('console.log(process.env.pnpm_config_verify_deps_before_run)');
  expect(await outputOf(repo.write({ 'note.txt': note }))).toBe('false');
});

test('a copy has the ignored files, and caches only when they are asked for', async () => {
  const script = `console.log(['local/a', '.env', '.cache/b', 'note.txt', 'a.txt'].map(read).join())`;
  const files = { 'local/a': 'a', '.env': 'env', '.cache/b': 'b', 'a.txt': 'unstaged' };
  expect(await outputOf(running(script).write(files))).toBe('a,env,none,none,staged');
  const carry = ['./.cache', '!.env'];
  expect(await outputOf(running(script, {}, { carry }).write(files))).toBe('a,none,b,none,staged');
});

test('a file that is unchanged is as it is on disk, whatever a checkout would write', async () => {
  const repo = running(`console.log(read('big.bin'))`, { 'big.bin': 'pointer' });
  repo.git('config', 'filter.big.smudge', node(`console.log('downloaded')`));
  repo.write({ '.git/info/attributes': 'big.bin filter=big\n' });
  expect(await outputOf(repo)).toBe('pointer');
});

test('the copy is kept for the next run, without what a command left and without .env', async () => {
  const repo = running(
    `
    console.log(JSON.stringify([process.cwd(), read('left'), read('keep.txt'), fs.statSync('it.cjs').ino]));
    fs.writeFileSync('left', '');
    fs.writeFileSync('keep.txt', 'spoilt');
    require('child_process').execSync('git rev-parse HEAD && git read-tree --empty');`,
    { 'keep.txt': 'kept' },
  ).write({ '.env': 'A=1' });
  const [first, second] = [await outputOf(repo), await outputOf(repo)];
  expect(second).toBe(first);
  const [copy, ...seen] = JSON.parse(first);
  expect(seen.slice(0, 2)).toEqual(['none', 'kept']);
  expect(fs.readdirSync(copy)).not.toContain('.env');
  expect(repo.git('diff', '--cached', '--name-only')).toBe('a.txt');
});

test.runIf(isPosix)('no link leads from the copy to the user’s files', async () => {
  const outside = tempFolder();
  fs.writeFileSync(path.join(outside, 'env'), 'shared');
  const names = ['.env', 'absolute', 'beside/env'];
  const repo = running(
    `for (const name of ${JSON.stringify(names)}) { console.log(read(name)); fs.writeFileSync(name, 'spoilt'); }`,
  );
  fs.symlinkSync(path.join(outside, 'env'), repo.path('.env'));
  fs.symlinkSync(repo.path('a.txt'), repo.path('absolute'));
  fs.symlinkSync(outside, repo.path('beside'));
  repo.git('add', 'absolute', 'beside');
  expect(await outputOf(repo.write({ 'a.txt': 'unstaged' }))).toBe('shared\nstaged\nshared');
  expect(names.map((name) => repo.read(name))).toEqual(['shared', 'unstaged', 'shared']);
});

test('a submodule is judged at the recorded commit, and its unstaged work is safe', async () => {
  const data = new Repo({ 'rate.txt': 'committed' });
  const repo = running(`console.log(read('data/rate.txt'));
    require('child_process').execSync('git -C data reset --hard');`);
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', data.root, 'data');
  repo.write({ 'note.txt': null, 'data/rate.txt': 'edited' });
  expect(await outputOf(repo)).toBe('committed');
  expect(repo.read('data/rate.txt')).toBe('edited');
  expect(repo.cli(['run', '--', 'node', '-v']).stderr).toContain('counts for no content');
});

test('a dependency that leads back to the working tree does not let an unstaged repair count', async () => {
  const repo = new Repo({
    ...manifest('node --test', { type: 'commonjs' }),
    'a.test.js': `require('node:assert').equal(require('alias')('src/a.js'), 1);\n`,
  })
    .stage({ 'src/a.js': 'module.exports = 2;\n' })
    .write({
      'src/a.js': 'module.exports = 1;\n',
      'node_modules/alias/index.js': `module.exports = (file) => require(require('path').join(__dirname, '../..', file));\n`,
    });
  expect((await run(repo)).tests).toBe('failed');
  repo.git('add', 'src');
  expect((await run(repo.write({ 'src/a.js': 'module.exports = 3;\n' }))).tests).toBe('passed');
});

test('source that is loaded by an absolute path voids the run', async () => {
  const repo = new Repo(manifest('node --test', { type: 'commonjs' }));
  const file = JSON.stringify(repo.path('src/a.js'));
  repo.stage({ 'src/a.js': '', 'a.test.js': `require(${file});\n` }).write({ 'note.txt': '' });
  expect(await run(repo)).toMatchObject({
    tests: 'not_run',
    findings: [{ code: 'tests.not_run', detail: expect.stringContaining('loaded src/a.js') }],
  });
});

test('a pass counts only among the same ignored files and packages, and is reused for ten minutes', async () => {
  const repo = running(`fs.appendFileSync(${JSON.stringify(path.join(tempFolder(), 'x'))}, '')`);
  const runs = () => repo.read('.git/gatepost/feedback.jsonl').trim().split('\n').length;
  for (const change of [
    { 'local/a': '' },
    { 'node_modules/a/package.json': { version: '1.0.0' } },
    { 'node_modules/a/package.json': { version: '10.0.0' } },
  ]) {
    expect((await repo.check({ run: true })).tests).toBe('passed');
    expect((await repo.write({ '.cache/a': String(runs()) }).check()).tests).toBe('passed');
    expect((await repo.write(change).check()).tests).toBe('not_run');
  }
  await repo.check({ run: true });
  await repo.check({ run: true });
  expect(runs()).toBe(4);
  expect(repo.cli(['check', '--rerun']).status).toBe(0);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 11 * 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await repo.check()).tests).toBe('passed');
  await repo.check({ run: true });
  expect(runs()).toBe(6);
});

test('what a run in place writes among the ignored files does not void it', async () => {
  const repo = running(`fs.writeFileSync('local', String(Math.random()))`).write({
    'note.txt': null,
  });
  await repo.check({ run: true });
  expect(codes(await repo.check())).toEqual([]);
});

test('with a full temporary folder the gate cannot judge, and remembers nothing', async () => {
  const repo = running(`fs.writeFileSync(${JSON.stringify(path.join(tempFolder(), 'ran'))}, '')`);
  const { statfsSync } = fs;
  let isFull = false;
  const spy = vi
    .spyOn(fs, 'statfsSync')
    .mockImplementation((folder) => ({ ...statfsSync(folder), ...(isFull && { bavail: 1 }) }));
  onTestFinished(() => spy.mockRestore());
  const onProgress = () => (isFull = true);
  await expect(repo.check({ run: true, onProgress })).rejects.toThrow(/no room left in .*gatepost/);
  expect((await repo.check()).tests).toBe('not_run');
});

test.runIf(isPosix).each(['SIGINT', 'SIGKILL'])(
  'after %s no process lives on, and no .env is left once the gate has run again',
  async (signal) => {
    const [temporary, mark] = [tempFolder(), path.join(tempFolder(), 'pid')];
    const repo = running(`if (process.env.HANG) {
      process.on('SIGTERM', () => {});
      fs.writeFileSync(process.env.HANG, String(process.pid));
      setTimeout(() => {}, 6e4);
    }`).write({ '.env': 'A=1' });
    const env = { ...process.env, TMPDIR: temporary };
    const gate = spawn(process.execPath, [BIN, 'check', '--run'], {
      cwd: repo.root,
      env: { ...env, HANG: mark },
    });
    const pid = await vi.waitFor(() => fs.readFileSync(mark, 'utf8') || Promise.reject(), 60_000);
    gate.kill(signal);
    await once(gate, 'exit');
    const state = () => spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout;
    await vi.waitFor(() => expect(state()).toMatch(/^\s*(Z|$)/), 10_000);

    const left = () =>
      fs
        .readdirSync(temporary, { recursive: true })
        .filter((file) => /\.env$|^[^/]+\/\d+-/.test(file));
    if (signal === 'SIGINT') expect(left()).toEqual([]);
    expect(repo.cli(['check', '--run'], { env }).status).toBe(0);
    expect(left()).toEqual([]);
  },
);

test('the values of .env files reach no report and no log', async () => {
  const long = 'quince-marmalade-with-a-very-long-tail-7731';
  const repo = new Repo(manifest('node --test'))
    .write({
      '.env': `\uFEFFMAILER="${long}"\r\nDB=postgres://app:tr0ub4dor@db/shop\r\nPORT=3000\r\nMODE=production\r\n`,
    })
    .stage({
      'a.test.js': nodeTests(
        {
          a: `console.log(fs.readFileSync('.env', 'utf8'));\n  assert.fail('${long.slice(0, 20)}… tr0ub' + '4dor 3000 production')`,
        },
        '',
      ),
    });
  const { findings } = await run(repo);
  expect(findings[0].failures[0].message).toBe('[redacted]… [redacted] 3000 production');
  expect(repo.read('.git/gatepost/feedback.jsonl')).not.toMatch(/quince|tr0ub4dor/);
});

test('a link to a workspace package leads to the copy', async () => {
  const repo = running(`console.log(require('own'))`, {
    'own/index.js': 'module.exports = "staged";',
  });
  link(repo.path('own'), repo.path('node_modules/own'));
  expect(await outputOf(repo.write({ 'own/index.js': 'module.exports = "unstaged";' }))).toBe(
    'staged',
  );
});
