import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { Gate } from '../../server/src/gate/gate';
import { diagnose } from '../../server/src/workbench/doctor';
import { init, uninstall } from '../../server/src/workbench/setup';
import { addTask } from '../../server/src/workbench/tasks';
import { BIN, LIBRARY, Repo, tempFolder } from '../support/repo';

const ALL = { hook: true, mcp: true, ci: true, bin: BIN };
const status = (repo) => repo.git('status', '--porcelain', '-uall');
const troubles = async (folder) =>
  Object.fromEntries(
    (await diagnose(folder))
      .filter((probe) => probe.status !== 'ok')
      .map((probe) => [probe.name, probe.remedy && probe.status]),
  );

test('init stages a working set-up once, and uninstall restores the user’s files to the byte', async () => {
  const repo = new Repo({
    'package.json': { scripts: { typecheck: 'tsc' } },
    'AGENTS.md': '\ufeff# Ours\r\nNo final newline',
    '.mcp.json': { mcpServers: { other: { command: 'x' } } },
  });
  const gate = await Gate.open(repo.root);
  expect(await init(gate, { ...ALL, dryRun: true })).toContain('Would edit AGENTS.md.');
  expect(status(repo)).toBe('');

  await init(gate, ALL);
  expect(repo.git('diff')).toBe('');
  expect((await repo.check()).findings).toEqual([]);
  expect(repo.read('AGENTS.md').split('\r\n').length).toBeLessThan(20);
  expect(await init(gate, { ...ALL, ci: false })).toEqual(['Already set up; nothing changed.']);

  await addTask(gate, 'Keep me', {});
  await uninstall(gate);
  expect(status(repo)).toBe('A  .gatepost/.gitattributes\nA  .gatepost/tasks.json');
});

test('the MCP entry starts with no gatepost on the PATH, and the CI job says what it needs', async () => {
  const repo = new Repo({
    '.mcp.json': { mcpServers: { gatepost: { command: 'gatepost', args: ['mcp'] } } },
  });
  const hasGatepost = (folder) => which.sync('gatepost', { path: folder, nothrow: true });
  vi.stubEnv(
    'PATH',
    process.env.PATH.split(path.delimiter)
      .filter((folder) => !hasGatepost(folder))
      .join(path.delimiter),
  );
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await troubles(repo.root)).toMatchObject({ mcp: 'warn' });

  expect((await init(await Gate.open(repo.root), ALL)).join()).toContain(
    'until gatepost is a dev dependency',
  );
  expect(await troubles(repo.root)).toEqual({ ci: 'warn', signers: 'warn', test_runner: 'warn' });
  const client = new Client({ name: 'test', version: '1' });
  const entry = JSON.parse(repo.read('.mcp.json')).mcpServers.gatepost;
  await client.connect(new StdioClientTransport({ ...entry, cwd: repo.root, env: process.env }));
  onTestFinished(() => client.close());
  expect((await client.callTool({ name: 'get_task', arguments: {} })).isError).toBeFalsy();
});

test('neither init nor uninstall touches what the user wrote', async () => {
  const repo = new Repo({ '.gatepost/config.json': '{} // mine', 'AGENTS.md': 'one\n' }).write({
    'AGENTS.md': 'one\nunstaged\n',
  });
  const gate = await Gate.open(repo.root);
  await init(gate, { bin: BIN });
  expect(repo.git('show', ':AGENTS.md')).toBe('one');
  repo.write({ '.gatepost/rules.md': '# Mine now\n' });
  expect(await uninstall(gate)).toContain('Kept .gatepost/rules.md, which was edited since.');
  expect(
    ['.gatepost/config.json', '.gatepost/rules.md', 'AGENTS.md'].map((file) => repo.read(file)),
  ).toEqual(['{} // mine', '# Mine now\n', 'one\nunstaged\n']);
});

test.each([
  ['.gatepost/config.jsonc', {}],
  ['.gatepost/config.json', { fences: [{ files: ['scr/**'] }] }],
])('doctor warns of a policy in %s that holds nothing', async (file, policy) => {
  const repo = new Repo({ 'src/a.js': '', [file]: policy });
  expect(await troubles(repo.root)).toMatchObject({ policy: 'warn' });
});

test('doctor gives each problem a status and a remedy', async () => {
  const repo = new Repo({ ...LIBRARY, 'src/index.ts': 'export {};\n' });
  await init(await Gate.open(repo.root), { hook: true, bin: BIN });
  expect(await troubles(repo.root)).toEqual({ test_runner: 'warn', signers: 'warn' });

  const task = (id) => ({ id, goal: 'g', status: 'in_progress' });
  repo.write({
    'package.json': { name: 'x', main: 'nowhere/x.js', devDependencies: { vitest: '*' } },
    '.gatepost/config.json': { commands: [{ run: 'no-such-program --flag' }] },
    '.gatepost/rules.md': '## vague\n',
    '.gatepost/tasks.json': { tasks: [task('a'), task('b')] },
    '.agents/skills/gatepost/SKILL.md': null,
    '.git/hooks/pre-commit': null,
    '.git/hooks/commit-msg': null,
    'coverage/lcov.info': 'SF:cut',
  });
  expect(await troubles(repo.root)).toEqual({
    dependencies: 'block',
    test_runner: 'warn',
    commands: 'block',
    policy: 'block',
    entry_points: 'warn',
    report: 'block',
    hook: 'warn',
    signers: 'warn',
    agents_md: 'warn',
    tasks: 'block',
  });
  const { status: exit, stdout } = repo.cli(['doctor', '--format', 'json']);
  expect([exit, JSON.parse(stdout).ok]).toEqual([1, false]);
  expect(await troubles(tempFolder())).toEqual({ repository: 'block' });
});
