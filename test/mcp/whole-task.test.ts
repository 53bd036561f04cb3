import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { install, node } from '../support/projects';
import { codes, LIBRARY, Repo } from '../support/repo';
import { connect } from './connect';

const greet = (parameters, body) =>
  `export function greet(${parameters}): string {\n${body}  return 'Hello ' + name;\n}\n`;
const TITLED = `  if (title) {\n    return 'Hello ' + title + name;\n  }\n`;
const spec = (call) =>
  `import { expect, test } from 'vitest';\nimport { greet } from '../src';\ntest('greets', () => { ${call} });\n`;
const PLAIN = `expect(greet('you')).toBe('Hello you');`;

// Stands in for a model: it scores by what the packet holds.
const SCORER = `const packet = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const score = packet.diff.includes('+    return') && packet.verdict.passed ? 2 : 0;
console.log(JSON.stringify({ scores: Object.fromEntries(Object.keys(packet.rubric).map((name) => [name, { score, reason: packet.goal }])) }));`;

test.each([
  ['2025-11-25', {}],
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
])('a whole task through the bin and the MCP client, on protocol %s', async (revision, options) => {
  const repo = new Repo({
    ...LIBRARY,
    'package.json': { ...LIBRARY['package.json'], devDependencies: { vitest: '*' } },
    'src/index.ts': greet('name: string', ''),
    'test/greet.test.ts': spec(PLAIN),
    'scorer.cjs': SCORER,
  });
  install(repo, ['vitest', '@vitest/coverage-v8']);
  const gatepost = (...args) => {
    const { status, stdout, stderr } = repo.cli(args);
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  gatepost('init');
  repo.commit({
    '.gatepost/config.json': {
      ...JSON.parse(repo.read('.gatepost/config.json')),
      review: { command: 'node scorer.cjs' },
    },
  });
  gatepost(
    'task',
    'add',
    'Greet by title',
    '--allow',
    'src',
    '--allow',
    'test',
    '--accept',
    'node --version',
  );
  gatepost('task', 'start', 'T-001');

  const client = await connect(repo, options);
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  const { tools } = await client.listTools();
  expect(tools.filter((tool) => tool.outputSchema).map(({ name }) => name)).toEqual([
    'check_gate',
    'run_commands',
    'explain_code',
    'get_task',
    'note_state',
    'hand_off',
  ]);
  const call = async (name, input = {}, extra?) => {
    const result = await client.callTool({ name, arguments: input }, extra);
    expect(result.isError, result.content[0].text).toBeFalsy();
    return result.structuredContent;
  };
  expect(await call('get_task')).toMatchObject({
    task: { id: 'T-001' },
    contract: { allowed_files: ['src', 'test'] },
  });

  repo.stage({
    'src/index.ts': greet('name: string, title: string', TITLED),
    'deploy.sh': 'echo\n',
  });
  const progress = [];
  const blocked = await call(
    'run_commands',
    {},
    { onprogress: ({ message }) => progress.push(message), timeout: 100_000 },
  );
  expect(blocked.passed).toBe(false);
  expect(codes(blocked)).toEqual(
    expect.arrayContaining(['scope.over_budget', 'fence.breaking', 'coverage.patch_below_floor']),
  );
  expect(progress).toContain('Running vitest');
  expect((await call('explain_code', { code: 'fence.breaking' })).remedy).toContain('declare');
  expect(repo.cli(['task', 'done']).status).toBe(1);

  repo.stage({
    'src/index.ts': greet('name: string, title?: string', TITLED),
    'test/greet.test.ts': spec(`${PLAIN} expect(greet('you', 'dear ')).toBe('Hello dear you');`),
    'deploy.sh': null,
  });
  expect(codes(await call('check_gate'))).toContain('acceptance.missing');
  expect(await call('run_commands', {}, { timeout: 100_000 })).toMatchObject({
    passed: true,
    coverage: { percent: 100 },
  });
  expect((await client.callTool({ name: 'hand_off', arguments: {} })).isError).toBe(true);
  expect((await call('note_state', { next_action: 'Release it' })).touched_files).toEqual([
    'src/index.ts',
    'test/greet.test.ts',
  ]);

  gatepost('commit', '-m', 'Greet by title');
  expect(gatepost('review')).toMatch(/pass, 10 of 10[^]*Greet by title/);
  gatepost('task', 'done');
  gatepost('commit', '-m', 'Finish the task');

  const handoff = await call('hand_off');
  expect(handoff).toMatchObject({
    summary: expect.stringContaining('T-001 (done)'),
    changed_files: ['src/index.ts', 'test/greet.test.ts'],
    open_risks: [],
    next_action: 'Release it',
    last_good_commit: repo.git('rev-parse', 'HEAD'),
  });
  expect(JSON.parse(gatepost('handoff', '--format', 'json'))).toEqual(handoff);
});

test('long lists are capped, and a cancelled run ends its command', async () => {
  const run = node(`fs.writeFileSync('.git/started', ''); setTimeout(() => {}, 6e4)`);
  const repo = new Repo({
    '.gatepost/config.json': { commands: [{ run }] },
    '.gatepost/rules.md': '## r\n- check: forbid_added\n- pattern: x\n',
  });
  const client = await connect(repo.stage({ 'a.txt': 'x\n'.repeat(80) }));
  const { structuredContent } = await client.callTool({ name: 'check_gate', arguments: {} });
  expect([structuredContent.findings.length, structuredContent.omitted.findings]).toEqual([50, 31]);

  const controller = new AbortController();
  const running = client.callTool(
    { name: 'run_commands', arguments: {} },
    { signal: controller.signal },
  );
  await vi.waitFor(() => fs.statSync(path.join(repo.root, '.git/started')), 60_000);
  controller.abort();
  await expect(running).rejects.toThrow();
  await vi.waitFor(
    () => expect(repo.read('.git/gatepost/feedback.jsonl')).toContain('was cancelled'),
    30_000,
  );
});
