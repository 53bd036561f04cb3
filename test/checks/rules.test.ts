import { expect, test } from 'vitest';
import { Repo } from '../support/repo';

const STATE = '.gatepost/state.json';
const BASE = {
  '.gatepost/scope.json': { task_id: 'T-1', goal: 'g', allowed_files: ['**'] },
  'package.json': {},
  'src/old.txt': 'TODO\n',
};
const ruled = (fields) =>
  new Repo({
    ...BASE,
    '.gatepost/rules.md': `## r\n${fields.map((field) => `- ${field}\n`).join('')}`,
  });
const found = async (repo) => (await repo.check({ only: ['rules'] })).findings;

test.each([
  [['check: forbid_paths', 'paths: ci/**'], { 'a.txt': 'x' }, { 'ci/a.txt': 'x' }],
  [
    ['check: forbid_added', 'pattern: TODO', 'paths: src'],
    { 'a.txt': 'TODO', 'src/old.txt': 'TODO\nfine\n' },
    { 'src/a.txt': 'TODO' },
  ],
  [['check: changed_together', 'paths: src', 'with: docs'], { 'a.txt': 'x' }, { 'src/a.txt': 'x' }],
  [['check: max_changed_files', 'limit: 1'], { 'a.txt': 'x', [STATE]: {} }, { 'b.txt': 'x' }],
  [
    ['check: tests_pass'],
    { 'a.txt': 'x' },
    { '.gatepost/config.json': { commands: [{ run: 'x' }] } },
  ],
  [
    ['check: new_dependency_approved'],
    { 'package.json': { devDependencies: { a: '1' } } },
    { 'package.json': { dependencies: { a: '1' } } },
  ],
  [
    ['check: state_file_fresh'],
    { [STATE]: { active_task_id: 'T-1' } },
    { [STATE]: { active_task_id: 'T-0' } },
  ],
  [['check: no_open_blockers'], { [STATE]: {} }, { [STATE]: { blockers: ['No access'] } }],
])('%j', async (fields, harmless, harmful) => {
  const repo = ruled(fields);
  expect(await found(repo.stage(harmless))).toEqual([]);
  expect(await found(repo.stage(harmful))).toMatchObject([
    { code: 'rule.failed', severity: 'block' },
  ]);
});

test('an expired rule still applies, with its own severity', async () => {
  const repo = ruled([
    'check: forbid_added',
    'pattern: b',
    'severity: warn',
    'expires_at: 2001-01-01',
  ]).stage({ 'a.txt': 'x\nabc\n' });
  expect(await found(repo)).toMatchObject([
    { code: 'rule.failed', severity: 'warn', line: 2, column: 2 },
    { code: 'rule.expired' },
  ]);
});
