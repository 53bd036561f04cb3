import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { draftRule } from '../../server/src/workbench/draft-rule';
import { LIBRARY, Repo } from '../support/repo';

const RULES = `## forbidden/no-debugger
- check: forbid_added
- pattern: \\bdebugger\\b
## forbidden/no-eval
- check: forbid_added
- pattern: eval\\(
- owner: Platform team
- retire_when: the sandbox ships
## tests
- check: tests_pass
`;

function history() {
  const source = (text) => ({ 'src/index.ts': text });
  return new Repo({ ...LIBRARY, ...source('export const a = 1;\nexport const b = 2;\n') })
    .commit(source('export const a = 1;\n'), 'Drop <b>')
    .commit(source('debugger;\n'), 'feat!: drop a')
    .commit(source('x'.repeat(17 * 1024 * 1024)), 'Too big')
    .stage({ '.gatepost/rules.md': RULES });
}

test('history is judged by today’s policy, and a commit that cannot be is a row', () => {
  const repo = history();
  const before = repo.git('status', '--porcelain');
  const { status, stdout } = repo.cli(['audit', '--format', 'json', '--last', '3']);
  const blocked = repo.git('rev-parse', 'HEAD~');
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    commits: [
      { subject: 'Too big', passed: false, error: expect.stringContaining('over the limit') },
      {
        commit: blocked,
        findings: [{ code: 'rule.failed' }, { code: 'fence.breaking', severity: 'warn' }],
      },
      { passed: false, findings: [{ code: 'fence.breaking', severity: 'block' }] },
    ],
    codes: [{ code: 'fence.breaking', commits: 2, overrides: 0 }, { code: 'rule.failed' }],
    rules: [
      { name: 'forbidden/no-debugger', commits: 1, last_fired: blocked },
      { commits: 0, last_fired: null, owner: 'Platform team' },
      { judged: false },
    ],
  });
  const page = repo.cli(['audit', '--format', 'markdown', '--since', 'HEAD~3']).stdout;
  expect(page).toMatch(/never fired\n\n- `forbidden\/no-eval` .*the sandbox ships/);
  expect(page).not.toContain(' <b>');
  expect(repo.git('status', '--porcelain')).toBe(before);
});

test.each(['console.log(`a`)', '"use strict"', '/tmp/', 'a  + [b]'])(
  'a rule drafted from %s counts the commits that it would have blocked',
  async (text) => {
    const repo = new Repo({ 'a.js': 'tmp use strict\n' })
      .commit({ 'b.js': `x ${text} y\n` }, 'Bad')
      .commit({ 'notes.md': text });
    const draft = await draftRule(await Gate.open(repo.root), { path: 'c.js', line: 3, text });
    expect(draft).toMatchObject({ of: 3, fired: [{ subject: 'Bad' }] });
    expect(draft.markdown).toContain('- origin: seen at c.js:3');
  },
);

test('a drafted rule holds for other spacing and kindred files, and is drafted once', async () => {
  const repo = new Repo({ 'a.js': 'myconsole.log(1)' }).commit({ 'b.vue': 'console .log ( 1)' });
  const gate = await Gate.open(repo.root);
  const draft = (text, rules?) => draftRule(gate, { path: 'c.ts', line: 1, text, rules });
  const { markdown, fired, name } = await draft('console.log(1');
  expect(fired).toHaveLength(1);
  expect(markdown).toContain('\nDo not add `console.log(1`.\n');
  await expect(draft('console . log(1', markdown)).rejects.toThrow(`${name} already forbids`);
  expect((await draft('console.log[1', markdown)).name).toBe(`${name}-2`);
});

test('a commit that cannot be read has no findings, and says nothing of the rules', () => {
  const repo = new Repo({ 'package.json': { scripts: { test: 'vitest' } } })
    .commit({ 'package.json': '{ bad' })
    .stage({ '.gatepost/rules.md': RULES });
  const { stdout } = repo.cli(['audit', '--last', '1']);
  expect(stdout).toContain('1 could not be judged');
  expect(stdout).not.toMatch(/never fired|tests\.skipped/);
});

test('a merge is judged as its branch was, commit by commit', () => {
  const repo = new Repo({ 'a.txt': 'a' });
  for (const [name, commits] of [
    ['small', [{ a: 'a' }, { b: 'b' }]],
    ['large', [{ c: 'c', d: 'd' }]],
  ]) {
    repo.git('checkout', '-qb', name);
    for (const files of commits) repo.commit(files);
    repo.git('checkout', '-q', '-');
    repo.git('merge', '-q', '--no-ff', '-m', name, name);
  }
  repo.stage({ '.gatepost/rules.md': '## small\n- check: max_changed_files\n- limit: 1\n' });
  const { commits } = JSON.parse(repo.cli(['audit', '--format', 'json', '--last', '2']).stdout);
  expect(commits).toMatchObject([
    { subject: 'large', passed: false, findings: [{ code: 'rule.failed' }] },
    { subject: 'small', passed: true },
  ]);
});
