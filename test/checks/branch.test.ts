import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { codes, LIBRARY, Repo, tempFolder } from '../support/repo';

const SCOPE = '.gatepost/scope.json';
const CONFIG = '.gatepost/config.json';
const TASKS = '.gatepost/tasks.json';
const task = (task_id, terms = {}) => ({ task_id, goal: 'g', allowed_files: ['**'], ...terms });
const guarded = task('A', { forbidden_files: ['secret.txt'] });

function onBranch(files = {}) {
  const repo = new Repo({ 'secret.txt': 'one\n', 'a.txt': 'a\n', ...files });
  repo.git('checkout', '-qb', 'topic');
  const base = repo.git('rev-parse', 'HEAD');
  const blocking = async (options?) =>
    (await repo.check({ base, ...options })).findings
      .filter((finding) => finding.severity === 'block' && !finding.overridden)
      .map(({ code }) => code);
  return { repo, base, blocking };
}

async function overrider(repo) {
  const key = path.join(tempFolder(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const gate = await Gate.open(repo.root);
  return async (code, options = {}) => {
    const { id } = (await repo.check(options)).findings.find((finding) => finding.code === code);
    await gate.override({ ...options, findingId: id, reason: 'Needed', key });
  };
}

test('each commit is judged under its own contract', async () => {
  const { repo, blocking } = onBranch();
  repo.commit({ [SCOPE]: task('A', { allowed_files: ['a.txt'] }), 'a.txt': 'b\n' });
  repo.commit({ [SCOPE]: task('B', { allowed_files: ['b.txt'] }), 'b.txt': 'b\n' });
  expect(await blocking()).toEqual([]);
  repo.stage({ 'a.txt': 'c\n' });
  expect(await blocking({ target: 'staged' })).toEqual(['scope.over_budget']);
});

test('a forbidden edit stands under a later task, until it is undone', async () => {
  const { repo, base, blocking } = onBranch();
  repo.commit({ [SCOPE]: guarded, 'secret.txt': 'one\ntwo\n' });
  const commit = repo.git('rev-parse', 'HEAD');
  repo.commit({ [SCOPE]: task('B'), 'secret.txt': 'zero\none\ntwo\n' });
  expect((await repo.check({ base })).findings[0]).toMatchObject({
    code: 'scope.forbidden',
    commit,
  });
  repo.commit({ 'secret.txt': 'zero\none\n' });
  expect(await blocking()).toEqual([]);
});

test('deleting what an earlier task wrote is a forbidden edit too', async () => {
  const { repo, blocking } = onBranch();
  repo.commit({ 'secret.txt': 'one\ntwo\nthree\n' });
  repo.commit({ [SCOPE]: guarded, 'secret.txt': 'one\nthree\n' });
  expect(await blocking()).toEqual(['scope.forbidden']);
});

test.each([
  [SCOPE, guarded, task('A')],
  [SCOPE, guarded, null],
  [CONFIG, { scope: { forbidden_files: ['secret.txt'] } }, {}],
  [CONFIG, { scope: { forbidden_files: ['secret.txt'] } }, '{ broken'],
])('a limit in %s that is lifted and put back held all along', async (file, strict, loose) => {
  const { repo, blocking } = onBranch({ [file]: strict });
  repo.commit({ [file]: loose, 'secret.txt': 'two\n' }).commit({ [file]: strict });
  expect(await blocking()).toEqual(['scope.forbidden']);
});

test('a loosened contract stands after its task has ended', async () => {
  const { repo, blocking } = onBranch();
  repo
    .commit({ [SCOPE]: guarded })
    .commit({ [SCOPE]: task('A') })
    .commit({ [SCOPE]: task('B') });
  expect(await blocking()).toEqual(['policy.weakened']);
});

test('a policy that is broken and then mended loosely is loosened', async () => {
  const { repo, blocking } = onBranch({ [CONFIG]: { coverage: { patch_floor: 90 } } });
  repo.commit({ [CONFIG]: '{ broken' }).commit({ [CONFIG]: { coverage: { patch_floor: 85 } } });
  expect(await blocking()).toEqual(['policy.weakened']);
});

test('what the base brings in is not judged by the contract, nor is a branch by a limit per commit', async () => {
  const rules = '## small\n- check: max_changed_files\n- limit: 2\n';
  const { repo, base, blocking } = onBranch({ '.gatepost/rules.md': rules });
  repo.commit({ [SCOPE]: guarded, 'a.txt': 'b\n' }).commit({ 'b.txt': 'b', 'c.txt': 'c' });
  repo.git('checkout', '-qb', 'other', base);
  repo.commit({ 'secret.txt': 'theirs\n' });
  repo.git('checkout', '-q', 'topic');
  repo.git('merge', '-q', '--no-edit', 'other');
  expect(await blocking({ base: 'other' })).toEqual([]);
});

test.each([
  ['no contract', {}, ['scope.forbidden']],
  ['another task’s contract', { [SCOPE]: task('B') }, []],
])('a forbidden edit that a side branch with %s brings in', async (_, own, expected) => {
  const { repo, base, blocking } = onBranch();
  repo.commit({ [SCOPE]: guarded }).git('checkout', '-qb', 'side', base);
  repo.commit({ ...own, 'secret.txt': 'two\n' }).commit({ 'a.txt': 'b\n' });
  repo.git('checkout', '-q', 'topic');
  repo.git('merge', '-q', '--no-edit', '-Xours', 'side');
  expect(await blocking()).toEqual(expected);
});

test('a pull request’s merge commit does not put its earlier commits under its last contract', async () => {
  const { repo, base, blocking } = onBranch();
  repo.commit({ 'secret.txt': 'two\n' }).commit({ [SCOPE]: guarded });
  repo.git('checkout', '-q', '--detach', base);
  repo.git('merge', '-q', '--no-ff', '--no-edit', 'topic');
  expect(await blocking()).toEqual([]);
});

test('an override that was signed for a commit holds on the branch, and names its file', async () => {
  const { repo, blocking } = onBranch({ [SCOPE]: guarded });
  const override = await overrider(repo);
  repo.stage({ 'secret.txt': 'one\ntwo\n' });
  await override('scope.forbidden');
  expect(JSON.parse(repo.read('.gatepost/overrides.jsonl')).path).toBe('secret.txt');
  repo.commit().commit({ 'a.txt': 'b\n' });
  expect(await blocking()).toEqual([]);
  repo.commit({ 'secret.txt': 'one\ntwo\nthree\n' });
  expect(await blocking()).toEqual(['scope.forbidden']);
});

test('overrides of the coverage floor hold for the lines that they were signed for', async () => {
  const { repo, base, blocking } = onBranch({ '.gitignore': 'lcov.info\n' });
  const override = await overrider(repo);
  const options = { coverage: [repo.path('lcov.info')], assumeFresh: true };
  let lcov = '';
  const addUntested = (file) => {
    lcov += `SF:${file}\nDA:1,0\nend_of_record\n`;
    repo.stage({ [file]: 'run();\n' }).write({ 'lcov.info': lcov });
  };
  for (const file of ['src/a.js', 'src/b.js']) {
    addUntested(file);
    await override('coverage.patch_below_floor', options);
    repo.commit();
  }
  repo.commit({ 'README.md': 'Hello' });
  expect(codes(await repo.check({ base, ...options }))).toContain('coverage.patch_below_floor');
  expect(await blocking(options)).toEqual([]);
  addUntested('src/c.js');
  repo.commit();
  expect(await blocking(options)).toEqual(['coverage.patch_below_floor']);
});

test('a declaration that was reverted excuses no other break', async () => {
  const { repo, blocking } = onBranch({
    ...LIBRARY,
    'src/index.ts': "export * from './a';\nexport * from './b';\n",
    'src/a.ts': 'export const a = 1;\n',
    'src/b.ts': 'export const b = 1;\n',
  });
  repo.commit({ 'src/a.ts': 'export {};\n' }, 'feat!: drop a');
  repo.commit({ 'src/b.ts': 'export {};\n' }).git('revert', '--no-edit', 'HEAD~');
  expect(await blocking()).toEqual(['fence.breaking']);
});

test('a commit declares breaks only in the packages that it touches', async () => {
  const library = (name) => ({
    [`packages/${name}/package.json`]: { name, version: '1.0.0', exports: './index.ts' },
    [`packages/${name}/index.ts`]: 'export const one = 1;\n',
  });
  const { repo, base } = onBranch({
    'package.json': { private: true, workspaces: ['packages/*'] },
    ...library('a'),
    ...library('b'),
  });
  const head = () => repo.git('rev-parse', '--short=7', 'HEAD');
  const declarers = async () =>
    (await repo.check({ base })).findings
      .filter(({ code }) => code === 'fence.breaking')
      .map(({ package: name, severity, detail }) => [
        name,
        severity,
        /commit (\w+)/.exec(detail)?.[1],
      ])
      .sort();
  repo.commit({ 'packages/a/index.ts': 'export {};\n' }, 'feat(a)!: drop one');
  const first = head();
  repo.commit({ 'packages/b/index.ts': 'export {};\n' }, 'fix(b): tidy');
  expect(await declarers()).toEqual([
    ['a', 'warn', first],
    ['b', 'block', undefined],
  ]);

  repo.git('commit', '--allow-empty', '-qm', 'feat!: b drops one too');
  expect(await declarers()).toEqual([
    ['a', 'warn', first],
    ['b', 'warn', head()],
  ]);
});

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index}\n}\n`).join('');

test.each([
  ['a clean merge', (text) => text, []],
  ['a merge that adds a line', (text) => `${text}more\n`, ['scope.forbidden']],
  ['a merge that removes one', (text) => text.replace('line 9\n', ''), ['scope.forbidden']],
])('%s, in a forbidden file that both sides had edited', async (_, edit, expected) => {
  const { repo, base, blocking } = onBranch({ 'secret.txt': LINES });
  repo.commit({ 'secret.txt': LINES.replace('line 2\n}\n', 'ours\n') });
  repo.commit({ [SCOPE]: guarded }).git('checkout', '-qb', 'other', base);
  repo.commit({ 'secret.txt': LINES.replace('line 17\n}\n', 'theirs\n') });
  repo.git('checkout', '-q', 'topic');
  repo.git('merge', '-q', '--no-commit', 'other');
  repo.stage({ 'secret.txt': edit(repo.read('secret.txt')) });
  expect(await blocking({ base: undefined })).toEqual(expected);
  repo.commit();
  expect(await blocking({ base: 'other' })).toEqual(expected);
});

test.each([
  ['an edit', { 'vault.txt': LINES }, { 'moved.txt': LINES }],
  ['a new file', {}, { 'moved.txt': null }],
])('%s that was forbidden stands under another name, until it is undone', async (_, old, undo) => {
  const { repo, blocking } = onBranch(old);
  repo.commit({ [SCOPE]: task('A', { forbidden_files: ['vault.txt'] }) });
  repo.commit({ 'vault.txt': `${LINES}more\n` });
  repo.commit({ [SCOPE]: task('B') }).git('mv', 'vault.txt', 'moved.txt');
  repo.commit();
  expect(await blocking()).toEqual(['scope.forbidden']);
  repo.commit(undo);
  expect(await blocking()).toEqual([]);
});

const REWRITTEN = `${LINES.replaceAll('line', 'row')}  more;\n`;

test.each([
  ['in one commit', [{ 'vault.txt': null, 'moved.txt': REWRITTEN }]],
  ['in two', [{ 'moved.txt': REWRITTEN }, { 'vault.txt': null }]],
])('a forbidden edit stands through a rename that git does not see, %s', async (_, commits) => {
  const { repo, blocking } = onBranch({ 'vault.txt': LINES });
  repo.commit({ [SCOPE]: task('A', { forbidden_files: ['vault.txt'] }) });
  repo.commit({ 'vault.txt': `${LINES}more\n` }).commit({ [SCOPE]: task('B') });
  for (const files of commits) repo.commit(files);
  expect(await blocking()).toEqual(['scope.forbidden']);
  repo.commit({ 'moved.txt': REWRITTEN.replace('  more;\n', '') });
  expect(await blocking()).toEqual([]);
});

test('a policy does not excuse its own change, until each loosening is overridden', async () => {
  const { repo, blocking } = onBranch({ '.gitignore': 'lcov.info\n' });
  const override = await overrider(repo);
  const options = { coverage: [repo.path('lcov.info')], assumeFresh: true };
  repo.write({ 'lcov.info': 'SF:src/a.js\nDA:1,0\nend_of_record\n' });
  repo.stage({
    'src/a.js': 'run();\n',
    'a.test.js': "it.only('a', () => {});\n",
    [CONFIG]: { coverage: { exclude: ['src'] }, severity: { 'tests.focused': 'off' } },
  });
  const both = ['tests.focused', 'coverage.patch_below_floor'];
  expect(await blocking({ ...options, base: undefined })).toEqual(both);
  await override('policy.weakened', options);
  expect(await blocking({ ...options, base: undefined })).toEqual(['tests.focused']);
  repo.commit();
  expect(await blocking(options)).toEqual(['tests.focused']);
  repo.stage({ 'b.test.js': "it.only('b', () => {});\n" });
  expect(await blocking({ base: undefined })).toEqual([]);
});

test('a contract is retired in silence only by `task done`', async () => {
  const repo = new Repo({ 'a.txt': 'a\n' });
  repo.cli(['task', 'add', 'Tidy']);
  const { id } = JSON.parse(repo.read(TASKS)).tasks[0];
  repo.cli(['task', 'start', id]);
  repo.commit({ 'a.txt': 'b\n' });
  expect(repo.cli(['task', 'done', id]).status).toBe(0);
  expect(codes(await repo.check())).toEqual([]);
  repo.stage({ [TASKS]: repo.read(TASKS).replace(/,"done_seal":"\w+"/, '') });
  expect((await repo.check()).findings).toMatchObject([
    { code: 'policy.weakened', severity: 'warn' },
  ]);
});

test('a tightening that was reverted leaves nothing loosened', async () => {
  const { repo, blocking } = onBranch({ [CONFIG]: { coverage: { patch_floor: 80 } } });
  repo.commit({ [CONFIG]: { coverage: { patch_floor: 90 } } }).git('revert', '--no-edit', 'HEAD');
  repo.commit({ 'a.txt': 'b\n' });
  expect(await blocking()).toEqual([]);
});
