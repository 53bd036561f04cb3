import { expect, test } from 'vitest';
import { node } from '../support/projects';
import { Repo } from '../support/repo';
import { connect } from './connect';

const withCommand = (script) =>
  new Repo({ 'a.txt': 'a', '.gatepost/config.json': { commands: [{ run: node(script) }] } });

test('work that is not staged earns no pass, and a block says which tool to call', async () => {
  const repo = withCommand('0').write({ 'a.txt': 'b' });
  const client = await connect(repo);
  const ask = async (name) => (await client.callTool({ name, arguments: {} })).structuredContent;
  for (const name of ['check_gate', 'run_commands'])
    expect(await ask(name)).toMatchObject({
      passed: false,
      unstaged_files: ['a.txt'],
      summary: expect.stringContaining('nothing is staged'),
    });

  repo.git('add', '--all');
  const blocked = await ask('check_gate');
  expect(blocked).toMatchObject({ state: 'blocked', findings: [{ remedy: 'Call run_commands.' }] });
  expect(JSON.stringify(blocked)).not.toContain('gatepost check');
  expect(await ask('run_commands')).toMatchObject({ state: 'passed', tests: 'passed' });
});

test('nothing has passed until the tests have run', async () => {
  const repo = new Repo({ 'package.json': { scripts: { test: node('0') } } });
  const client = await connect(repo.stage({ 'a.txt': 'b' }));
  const ask = async (name) => (await client.callTool({ name, arguments: {} })).structuredContent;
  expect(await ask('check_gate')).toMatchObject({ state: 'tests_not_run', passed: false });
  expect(await ask('run_commands')).toMatchObject({ state: 'passed', passed: true });
});

test('a silent run sends a heartbeat', async () => {
  const repo = withCommand('setInterval(() => 0, 1000)').stage({ 'a.txt': 'b' });
  const client = await connect(repo);
  const cancel = new AbortController();
  const messages = [];
  const onprogress = ({ message }) =>
    message.startsWith('Running') && messages.push(message) === 2 && cancel.abort();
  await expect(
    client.callTool({ name: 'run_commands', arguments: {} }, { onprogress, signal: cancel.signal }),
  ).rejects.toThrow();
  expect(messages).toHaveLength(2);
});
