import { expect, test } from 'vitest';
import { codes, Repo } from '../support/repo';

const scoped = (task, project = {}, files = {}) =>
  new Repo({
    '.gatepost/scope.json': { task_id: 'T-1', goal: 'g', allowed_files: ['**'], ...task },
    '.gatepost/config.json': { scope: project },
    ...files,
  });
const found = async (repo) =>
  (await repo.check({ only: ['scope'] })).findings.map(({ code, path, line }) =>
    [code, path, line].filter(Boolean).join(' '),
  );

test('a path must be allowed by both scopes, and the smaller budget wins', async () => {
  const repo = scoped(
    { allowed_files: ['src/*.txt'], violation_budget: 5 },
    { allowed_files: ['**/login.*'], violation_budget: 1 },
  );
  repo.stage({
    'src/login.txt': 'a',
    'src/mail.txt': 'b',
    'README.md': 'c',
    '.gatepost/state.json': {},
  });
  expect(await found(repo)).toEqual([
    'scope.off_scope src/mail.txt',
    'scope.soft_off_scope README.md',
  ]);
  expect(await found(repo.stage({ 'login.txt': 'd' }))).toContain('scope.over_budget');
});

test('forbidden paths add up, and count on both sides of a rename', async () => {
  const repo = scoped(
    { forbidden_files: ['ci'] },
    { forbidden_files: ['*.sh'] },
    { 'ci/job.txt': 'job\n' },
  );
  repo.git('mv', 'ci/job.txt', 'job.txt');
  expect(await found(repo.stage({ 'run.sh': 'x' }))).toEqual([
    'scope.forbidden ci/job.txt',
    'scope.forbidden run.sh',
  ]);
});

test('approval is needed for a new runtime dependency and for a listed path', async () => {
  const repo = scoped(
    { approvals_required: ['new_dependency'] },
    { approvals_required: ['db/**'] },
    { 'package.json': { dependencies: { old: '1' } } },
  );
  repo.stage({
    'package.json': { dependencies: { old: '2', fresh: '1' }, devDependencies: { tool: '1' } },
    'db/1.sql': 'x',
  });
  expect(await found(repo)).toEqual([
    'approval.required db/1.sql',
    'approval.required package.json 4',
  ]);
});

test('hosts must be in every list; comments do not count', async () => {
  const source = [
    `get('https://api.example.com/v1');`,
    `get('https://user@other.example.org:8080');`,
    `// See https://docs.example.org`,
    `get('https://api.example.com.example.net');`,
  ].join('\n');
  const files = { 'a.js': source, 'b.py': `get("http://example.org")  # http://example.net\n` };
  expect(await found(scoped({}).stage(files))).toEqual([]);
  expect(
    await found(
      scoped(
        { network_egress: ['*.example.com', 'example.org'] },
        { network_egress: ['API.example.com'] },
      ).stage(files),
    ),
  ).toEqual(['a.js 2', 'a.js 4', 'b.py 1'].map((place) => `network.unallowed_host ${place}`));
});

test('recorded commands count towards the network and time limits', async () => {
  const repo = scoped({ network_egress: [], time_budget_minutes: 30 }).stage({ 'a.txt': 'a' });
  repo.cli(['run', '--', 'node', '-p', '"https://example.com"']);
  expect(codes(await repo.check())).toEqual(['network.unallowed_host']);
  const log = '.git/gatepost/feedback.jsonl';
  const earlier = {
    ...JSON.parse(repo.read(log)),
    started_at: new Date(Date.now() - 3_600_000).toISOString(),
  };
  repo.write({ [log]: `${JSON.stringify(earlier)}\n${repo.read(log)}` });
  expect(codes(await repo.check())).toEqual(['network.unallowed_host', 'time.over_budget']);
});
