import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as vscode from 'vscode';
import { execute, extension, gatepost, places, shop, test, user } from './harness';

test('every declared command exists', async () => {
  const known = await vscode.commands.getCommands();
  const { commands } = extension.packageJSON.contributes;
  assert.deepEqual(
    commands.filter(({ command }) => !known.includes(command)),
    [],
  );
});

test('the processes that the extension starts look as they do under Electron', () => {
  const { node, fullEnv } = gatepost().cli;
  const probe = path.join(places.home, 'gatepost.js');
  fs.writeFileSync(probe, 'console.log(process.versions.electron);');
  assert.match(execFileSync(node, [probe], { env: fullEnv, encoding: 'utf8' }), /^\d+\./);
});

const STARTER = '.gatepost/config.json';
const cli = (...args) => gatepost().cli.run(shop.target.root, args);

test('the palette sets a repository up, and the panel shows the active task', async () => {
  user.answers = [[/^Set up/, (items) => items.filter(({ label }) => label === 'CI job')]];
  await execute('gatepost.init', shop.target);
  assert.match(vscode.window.activeTextEditor.document.getText(), /AGENTS\.md/);
  const staged = shop.git('diff', '--cached', '--name-only');
  assert.ok(staged.includes(STARTER) && staged.includes('.github/workflows/'), staged);

  shop.git('commit', '-qm', 'Set up');
  await cli('task', 'add', 'Add tax', '--id', 'T-1');
  await cli('task', 'start', 'T-1');
  assert.equal((await shop.row((row) => row.kind === 'task')).description, 'Add tax');
});

test('a review takes its scores from the command, else a model, and never invents them', async () => {
  const { documents } = gatepost();
  const reviewed = async () => {
    await execute('gatepost.review', shop.target);
    return documents.provideTextDocumentContent(vscode.Uri.parse('gatepost:/Review.md'));
  };
  shop.stage({ 'notes.md': 'A line to review\n' });
  vscode.lm.selectChatModels = async () => [];
  assert.match(await reviewed(), /no scores.*Nothing blocks.*A line to review/s);
  assert.doesNotMatch(await reviewed(), /[{}]/);

  let reply = 'Looks good to me';
  let rubric;
  const sendRequest = async ([{ content }]) => {
    ({ rubric } = JSON.parse(content[0].value));
    return { text: [reply] };
  };
  vscode.lm.selectChatModels = async () => [{ name: 'Scripted', sendRequest }];
  user.answers = [[/^Who should score/, ([model]) => model]];
  assert.match(await reviewed(), /no scores/);
  assert.match(user.asked.at(-1), /malformed/);

  const scores = (score) =>
    Object.fromEntries(Object.keys(rubric).map((name) => [name, { score, reason: 'So' }]));
  reply = JSON.stringify({ scores: scores(2) });
  assert.match(await reviewed(), /pass, 10 of 10/);

  const command = `node -p "JSON.stringify(require('./scores.json'))"`;
  shop.stage({ [STARTER]: { review: { command } }, 'scores.json': { scores: scores(1) } });
  assert.match(await reviewed(), /soft fail, 5 of 10/);
});

test('the MCP server that VS Code is offered starts and names its tools', async () => {
  const definitions = gatepost().mcp.provideMcpServerDefinitions();
  assert.equal(definitions.length, 3);
  const { command, args, env, cwd } = definitions.find(({ label }) => label === 'Gatepost (shop)');
  const client = new Client({ name: 'editor test', version: '1' });
  const all = { ...process.env, ...env };
  await client.connect(new StdioClientTransport({ command, args, env: all, cwd: cwd.fsPath }));
  const { tools } = await client.listTools().finally(() => client.close());
  assert.ok(tools.some(({ name }) => name === 'check_gate'));
});
