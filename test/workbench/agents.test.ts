import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { CODES } from '../../server/src/findings/catalogue';
import { refusalText } from '../../server/src/workbench/agents/refusal';
import { diagnose } from '../../server/src/workbench/doctor';
import { agentIn, DIALECTS } from '../support/agents';
import { LIBRARY, Repo, tempFolder } from '../support/repo';

const PATH = process.env.PATH.split(path.delimiter)
  .filter((folder) => !which.sync('gatepost', { path: folder, nothrow: true }))
  .join(path.delimiter);
const env = { ...process.env, PATH };
const fee = (value) => ({ 'src/fee.js': `export const fee = () => ${value};\n` });
const FOCUSED = "import test from 'node:test';\ntest.only('a', () => {});\n";
const SETTINGS = '.claude/settings.json';

function setUp(files, ...names) {
  const repo = new Repo(files);
  const flags = names.flatMap((name) => ['--agent', name.split(' ')[0]]);
  expect(repo.cli(['init', ...flags], { env }).stderr).toBe('');
  return { repo: repo.commit(), agent: agentIn(repo.root, names[0], { env }) };
}

function withTests(...names) {
  const log = path.join(tempFolder(), 'runs');
  fs.writeFileSync(log, '');
  const files = {
    'package.json': { private: true, type: 'module', scripts: { test: 'node --test' } },
    ...fee(30),
    'test/fee.test.js': `import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { fee } from '../src/fee.js';
fs.appendFileSync(${JSON.stringify(log)}, '.');
test('adult fee', () => assert.equal(fee(), 30));
`,
  };
  return { ...setUp(files, ...names), runs: () => fs.readFileSync(log).length };
}

const withoutTests = (...names) =>
  setUp({ '.gatepost/config.json': { scope: { forbidden_files: ['ci'] } } }, ...names);

test.each(Object.keys(DIALECTS))('%s may stop only once its work passes', async (name) => {
  const { repo, agent } = withTests(name);
  expect(await agent.start()).toBeUndefined();
  repo.write(fee(31));
  const refusal = await agent.refusal();
  expect(refusal).toMatch(/"adult fee" at test\/fee\.test\.js:6[^]*Remedy: /);
  // Handed back as a prompt, the refusal starts no new turn.
  await agent.start(refusal);
  expect(await agent.refusal()).toBeTruthy();
  repo.write(fee('15 * 2'));
  expect(await agent.stop()).toBeUndefined();

  expect(DIALECTS[name].denial(await agent.shell('git commit -n'))).toBe(true);
  expect(await agent.shell('git commit -m done')).toBeUndefined();
});

test("the person's earlier work is not put to the agent, and an idle turn runs nothing", async () => {
  const { repo, agent, runs } = withTests('claude');
  repo.write({ 'test/mine.test.js': FOCUSED }).stage({ 'notes.md': 'Mine\n' });
  const before = [repo.git('status', '--porcelain'), repo.git('for-each-ref')];
  await agent.start();
  expect([await agent.stop(), runs()]).toEqual([undefined, 0]);
  expect([repo.git('status', '--porcelain'), repo.git('for-each-ref')]).toEqual(before);

  await agent.start();
  repo.write(fee('15 * 2'));
  expect(await agent.refusal()).toBeFalsy();
  expect(runs()).toBeGreaterThan(0);
});

test('silencing the test does not earn the stop, and a test that was red before does not refuse it', async () => {
  const { repo, agent } = withTests('claude');
  const file = 'test/fee.test.js';
  repo.write({ 'notes.md': 'Mine\n' });
  await agent.start();
  repo.write({
    ...fee(31),
    [file]: repo.read(file).replace('fee(), 30', 'typeof fee(), "number"'),
  });
  expect(await agent.refusal()).toMatch(/tests\.silenced at test\/fee\.test\.js/);

  // The person's own uncommitted edit breaks the test.
  repo.git('checkout', file);
  await agent.start();
  repo.write({ 'src/fee.js': `// Fees\n${repo.read('src/fee.js')}` });
  expect(await agent.stop()).toEqual({
    systemMessage: expect.stringContaining('not because of this turn'),
  });
});

test('committed and untracked work count, and what another branch brought does not', async () => {
  const { repo, agent } = withoutTests('claude');
  repo.git('checkout', '-qb', 'theirs');
  repo.commit({ 'ci/theirs': 'a' }).git('checkout', '-q', '-');
  await agent.start();
  repo.git('checkout', '-q', 'theirs');
  expect(await agent.stop()).toBeUndefined();

  repo.git('checkout', '-q', '-');
  await agent.start();
  repo.commit({ 'ci/committed': 'b' }).git('merge', '-q', '--no-edit', 'theirs');
  repo.write({ 'ci/untracked': 'c' });
  expect((await agent.refusal()).match(/(?<= at )ci\/\w+/g)).toEqual([
    'ci/committed',
    'ci/untracked',
  ]);
});

test('work that is left on another branch or in a new worktree is named to the person', async () => {
  const { repo, agent } = withoutTests('claude');
  const told = (place) => ({ systemMessage: expect.stringMatching(`has not passed.*${place}`) });
  await agent.start();
  repo.git('checkout', '-qb', 'aside');
  repo.commit({ 'ci/a': 'a' }).git('checkout', '-q', '-');
  expect(await agent.stop()).toEqual(told('the branch aside'));

  const root = path.join(tempFolder(), 'linked');
  const commit = (text) => {
    fs.writeFileSync(path.join(root, 'a'), text);
    repo.git('-C', root, 'add', 'a');
    repo.git('-C', root, 'commit', '-qm', text);
  };
  await agent.start();
  repo.git('worktree', 'add', '-q', root);
  commit('ours');
  repo.write({ 'notes.md': 'Fine\n' });
  expect(await agent.stop()).toEqual(told('the worktree .*linked'));

  await agent.start();
  commit('theirs');
  expect(await agent.stop()).toBeUndefined();
});

test.each(['stash pop', 'merge --squash theirs', 'cherry-pick theirs~ theirs'])(
  'what `git %s` brings was written before the turn',
  async (command) => {
    const { repo, agent } = withoutTests('claude');
    repo.commit({ 'ci/old': 'a\n' }).git('checkout', '-qb', 'theirs');
    repo.commit({ 'ci/theirs': 'a\n' }).commit({ 'ci/theirs': 'b\n' }).git('checkout', '-q', '-');
    repo.write({ 'ci/old': 'b\n', 'ci/untracked': 'a\n' }).git('stash', '-u');
    await agent.start();
    repo.git(...command.split(' '));
    repo.write({ 'ci/own': 'a\n' });
    expect((await agent.refusal()).match(/(?<= at )ci\/\w+/g)).toEqual(['ci/own']);
    fs.rmSync(path.join(repo.root, 'ci/own'));
    expect(await agent.stop()).toBeUndefined();
  },
);

test('a break counts if a commit promised the signature, and no commit of the turn declares it', async () => {
  const files = { ...LIBRARY, 'tsconfig.json': { compilerOptions: { lib: ['es5'] } } };
  const { repo, agent } = setUp({ ...files, 'src/index.ts': 'export type A = 1;\n' }, 'claude');
  repo.write({ 'src/index.ts': 'export type A = 1;\nexport type Draft = 2;\n' });
  await agent.start();
  repo.write({ 'src/index.ts': 'export type B = 1;\n' });
  const refusal = await agent.refusal();
  expect(refusal.match(/fence\.breaking/g)).toHaveLength(1);
  expect(refusal).not.toContain('Draft');
  repo.git('commit', '-qam', 'feat!: rename');
  expect(await agent.refusal()).toBeFalsy();
});

test('after three refusals the agent stops, and the person is told', async () => {
  const { repo, agent } = withoutTests('claude');
  await agent.start();
  repo.write({ 'ci/a': 'a' });
  for (const isLast of [false, false, true])
    expect((await agent.refusal()).includes('last try')).toBe(isLast);
  expect(await agent.stop()).toEqual({
    systemMessage: expect.stringMatching(/has not passed[^]*ci\/a/),
  });
  await agent.start();
  repo.write({ 'ci/b': 'b' });
  expect(await agent.refusal()).not.toContain('ci/a');
});

test('where the gate cannot judge, the agent stops and the person is told', async () => {
  const { repo, agent } = withoutTests('claude');
  await agent.start();
  repo.write({ '.gatepost/config.json': '{' });
  expect(await agent.stop()).toEqual({
    systemMessage: expect.stringMatching(/has not passed.*could not judge.*config\.json/),
  });
});

test('an aborted turn is left alone, and one whose start was not seen is judged from HEAD', async () => {
  const { repo, agent } = withoutTests('cursor');
  repo.write({ 'ci/a': 'a' });
  expect(await agent.stop({ status: 'aborted' })).toBeUndefined();
  expect(await agent.refusal()).toMatch(/was not seen[^]*ci\/a/);
});

test('a turn in a linked worktree is judged there, from any folder', async () => {
  const { repo } = withoutTests('codex');
  const root = path.join(tempFolder(), 'linked');
  repo.git('worktree', 'add', '-q', root);
  const agent = agentIn(root, 'codex', { env });
  await agent.start();
  fs.mkdirSync(path.join(root, 'ci'));
  fs.writeFileSync(path.join(root, 'ci/a'), 'a');
  const { reason } = await agent.stop({ cwd: path.join(root, 'ci') });
  expect(reason.match(/^- .*/gm)).toEqual([expect.stringContaining('scope.forbidden at ci/a')]);
});

test('where two files fire, the tests run once and a refusal counts once', async () => {
  const { repo, agent, runs } = withTests('cursor', 'claude');
  const both = [agent, agentIn(repo.root, 'cursor', { reads: 'claude', env })];
  await Promise.all(both.map((each) => each.start()));
  repo.write(fee(31));
  const refusal = await both[0].refusal();
  const once = runs();
  expect([await both[1].refusal(), runs()]).toEqual([refusal, once]);
  for (const expected of ['string', 'string', 'undefined']) {
    const replies = await Promise.all(both.map((each) => each.refusal()));
    expect(replies.map((reply) => typeof reply)).toEqual([expected, expected]);
  }
});

test('a teammate without Gatepost is not stopped', async () => {
  const { repo, agent } = withoutTests('copilot');
  repo.write({ 'ci/a': 'a' }).git('config', '--unset', 'alias.gatepost');
  expect([await agent.start(), await agent.shell('git commit -n'), await agent.stop()]).toEqual(
    Array(3).fill(undefined),
  );
  expect(repo.cli(['doctor'], { env }).stdout).toMatch(/warn +agents +.*find no Gatepost/);
  // A release that has no such command exits 2.
  repo.git('config', 'alias.gatepost', '!exit 2');
  expect(await agent.shell('git status')).toBeUndefined();
  await expect(agent.stop()).rejects.toMatchObject({ code: 1 });
});

test.each(['stop', 'shell'])('bad input at the %s is one error, and no refusal', (moment) => {
  for (const input of ['', 'not json', '[]'])
    expect(new Repo().cli(['agent-hook', 'claude', moment], { input })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^gatepost: .*standard input.*\n$/),
    });
});

test('a refusal is short, and never advises an override or a looser policy', () => {
  const detail = 'It is wrong. List it under `coverage.exclude` in .gatepost/config.json.';
  const options = { isLast: true, isWholeTree: true, output: 'o'.repeat(9000) };
  // A working tree has no unstaged files.
  for (const code of CODES.filter((name) => name !== 'source.unstaged_import'))
    expect(refusalText([{ code, detail }], options).replace(code, '')).not.toMatch(
      /override\b|exclude|config\.json|timeout_s|\bstage\b/i,
    );
  const long = 'x'.repeat(9000);
  const failure = { name: long, path: 'a.js', message: long, expected: long, received: long };
  const finding = { code: 'acceptance.failed', detail: long, failures: Array(99).fill(failure) };
  const text = refusalText(Array(99).fill(finding), options);
  expect(text.length).toBeLessThan(4000);
  expect(text).toMatch(/at a\.js[^]*Remedy[^]*and 98 more/);
});

test.each([
  '{ "permissions": { "allow": ["Bash(npm test)"] } }',
  '\ufeff{\r\n\t// Ours\r\n\t"model": "é", // Why\r\n}\r\n',
  '{\n  "hooks": {\n    "Stop": [\n      // First\n      { "hooks": [{ "command": "say" }] } // Last\n    ],\n    "PreToolUse": [{"hooks":[]}]\n  }\n}\n',
])('init adds to %j once, and uninstall gives the same bytes back', (text) => {
  const repo = new Repo({ [SETTINGS]: text });
  const init = () => repo.cli(['init', '--agent', 'claude', '--agent', 'cursor'], { env }).stdout;
  init();
  for (const part of text.match(/"\w+"|\/\/ \w+/g)) expect(repo.read(SETTINGS)).toContain(part);
  expect(repo.read(SETTINGS)).toContain('gatepost agent-hook claude stop');
  expect(repo.read(SETTINGS)).not.toMatch(text.includes('\r') ? /[^\r]\n/ : /\r|\/tmp|dist/);
  expect(init()).toBe('Already set up; nothing changed.\n');
  repo.cli(['uninstall']);
  expect(repo.git('status', '--porcelain', '-uall')).toBe('');
});

test.each(['{ "hooks": ', '[]', '{ "hooks": { "Stop": {} } }'])(
  'a settings file that holds %j is named and left alone',
  (text) => {
    const repo = new Repo({ [SETTINGS]: text });
    expect(repo.cli(['init', '--agent', 'claude'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/\.claude\/settings\.json .*left alone/),
    });
    expect(repo.git('status', '--porcelain', '-uall')).toBe('');
  },
);

test('doctor notices a hook that is gone or switched off', async () => {
  const { repo } = withoutTests('claude');
  const probe = async () => (await diagnose(repo.root)).find(({ name }) => name === 'agents');
  expect(await probe()).toMatchObject({ status: 'ok', detail: expect.stringContaining('Claude') });
  const settings = JSON.parse(repo.read(SETTINGS));
  repo.write({ [SETTINGS]: { ...settings, disableAllHooks: true } });
  expect((await probe()).remedy).toContain('disableAllHooks');
  repo.write({ [SETTINGS]: { hooks: { ...settings.hooks, Stop: [] } } });
  expect((await probe()).remedy).toContain('init --agent claude');
});
