import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CancellationTokenSource } from 'vscode-languageserver/node';
import { Repo, tempFolder } from '../support/repo';
import { Client, eventually } from './client';

// Says its process id, then waits for a file that holds its exit code.
const WAITER = `const fs = require('fs');
console.log('waiting as ' + process.pid);
setInterval(() => {
  if (fs.existsSync(process.env.GO)) process.exit(Number(fs.readFileSync(process.env.GO)));
}, 20);
`;

async function setUp(options = { panel: true }) {
  const go = path.join(tempFolder(), 'go');
  const config = { commands: [{ name: 'slow', run: 'node wait.cjs' }] };
  const repo = new Repo({ '.gatepost/config.json': config, 'wait.cjs': WAITER, 'b.txt': '' });
  repo.stage({ 'a.txt': 'a\n' });
  const client = await Client.start(repo.root, { ...options, env: { GO: go } });
  const finish = (code) => {
    fs.writeFileSync(`${go}.draft`, String(code));
    fs.renameSync(`${go}.draft`, go);
    return go;
  };
  const started = () =>
    eventually(() =>
      Number(/as (\d+)/.exec(JSON.stringify(client.received('gatepost/output')))[1]),
    );
  return { repo, client, finish, started };
}

const expectEnded = (pid) => eventually(() => expect(() => process.kill(pid, 0)).toThrow());

test('saving runs nothing, and a save does not cancel a commit', async () => {
  const { repo, client, finish, started } = await setUp();
  await client.save('b.txt', 'unstaged\n');
  expect(client.state.repositories[0].commands).toEqual([
    { name: 'slow', command: 'node wait.cjs', isRequired: true },
  ]);
  expect([...client.published.values()].flat()).toEqual([]);

  const committed = client.request('gatepost/commit', { message: 'Add a' });
  await started();
  await client.save('b.txt', 'still unstaged\n');
  expect(client.state.repositories[0].running).toBe(true);
  await expect(client.request('gatepost/run')).rejects.toThrow('already running');
  finish(0);
  const result = await committed;
  expect(result).toMatchObject({
    commit: { id: repo.git('rev-parse', 'HEAD') },
    state: { verdict: 'nothing_staged', running: false },
  });
  expect(repo.git('show', '--format=%s', '--name-only')).toBe('Add a\n\na.txt');
});

test('a blocked commit commits nothing, and the state says why', async () => {
  const { repo, client, finish } = await setUp();
  finish(3);
  const { commit, state } = await client.request('gatepost/commit', { message: 'Add a' });
  expect(commit).toBeUndefined();
  expect(repo.git('log', '--format=%s')).toBe('base');
  expect(state.findings.map(({ code }) => code)).toEqual(['acceptance.failed']);
  expect(state.commands[0].result).toMatchObject({
    exitCode: 3,
    output: expect.stringContaining('waiting as'),
  });
});

test('cancelling a run ends its command', async () => {
  const { client, started } = await setUp();
  const cancellation = new CancellationTokenSource();
  const run = client.request('gatepost/run', {}, cancellation.token);
  const pid = await started();
  cancellation.cancel();
  await expect(run).rejects.toMatchObject({ code: -32800 });
  await expectEnded(pid);
  expect(client.state.repositories[0]).toMatchObject({ running: false, verdict: 'blocked' });
});

test("cancelling during the user's own hook commits nothing", async () => {
  const { repo, client, finish } = await setUp();
  finish(0);
  const hook = '.git/hooks/pre-commit';
  repo.write({ [hook]: '#!/bin/sh\ntouch .git/started\nsleep 100\n' });
  fs.chmodSync(repo.path(hook), 0o755);
  const cancellation = new CancellationTokenSource();
  const commit = client.request('gatepost/commit', { message: 'Add a' }, cancellation.token);
  await eventually(() => repo.read('.git/started'));
  cancellation.cancel();
  await expect(commit).rejects.toMatchObject({ code: -32800 });
  expect(repo.git('log', '--format=%s')).toBe('base');
});

test('a client that commits by itself learns whether that is still, and then was, what passed', async () => {
  const { repo, client, finish } = await setUp();
  finish(0);
  const { judged } = await client.request('gatepost/run');
  const verify = () => client.request('gatepost/verify', { judged });
  expect((await verify()).isCurrent).toBe(true);
  repo.stage({ 'late.txt': 'a\n' });
  expect((await verify()).isCurrent).toBe(false);
  const id = repo.commit().git('rev-parse', 'HEAD');
  repo.commit({ 'later.txt': 'a\n' });
  expect((await verify()).commit).toEqual({ id, alteredByHook: ['late.txt'] });
});

test('a run does not outlive the editor', async () => {
  const { client, started } = await setUp();
  client.request('gatepost/run').catch(() => undefined);
  const pid = await started();
  client.process.stdin.end();
  await expectEnded(pid);
});

test('a run in a terminal updates the verdict', async () => {
  const { repo, client, finish } = await setUp();
  await eventually(() => expect(client.state.repositories[0].verdict).toBe('blocked'));
  const cli = repo.cli(['run', '--', 'node', 'wait.cjs'], {
    env: { ...process.env, GO: finish(0) },
  });
  expect(cli.status).toBe(0);
  await eventually(() => expect(client.state.repositories[0].verdict).toBe('passed'));
});

test('a plain client runs the gate with a command, and gets progress and a message', async () => {
  const { client, finish } = await setUp({ capabilities: { window: { workDoneProgress: true } } });
  const progress = [];
  client.connection.onUnhandledProgress(({ value }) => progress.push(value.message ?? value.kind));
  await client.open('a.txt');
  finish(0);
  await client.request('workspace/executeCommand', { command: 'gatepost.lsp.run' });
  expect(progress).toEqual(['Running the gate', 'slow', 'end']);
  expect(client.received('window/showMessage')).toEqual([
    { type: 3, message: 'Gatepost: passed.' },
  ]);
  expect(client.notifications.filter(({ method }) => method.startsWith('gatepost/'))).toEqual([]);
});
