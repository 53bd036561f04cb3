#!/usr/bin/env node
// Stands in for the VS Code executable in `runTests`: code-server, with Chromium as its window.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { startCodeServer } from './code-server.mjs';

const CHATTER = /connection token|a socket|builtin extensions|^\[(reconnection|Service Worker)/;

const args = process.argv.slice(2);
const flag = (name) => args.find((arg) => arg.startsWith(`--${name}=`));
const value = (name) => flag(name).slice(name.length + 3);

const { host, page, stop } = await startCodeServer(path.dirname(value('user-data-dir')), [
  flag('user-data-dir'),
  flag('extensions-dir'),
  '--disable-workspace-trust',
]);

let finish;
const finished = new Promise((resolve) => (finish = resolve));
await page.exposeFunction('codeAutomationLog', (_, words) => {
  if (!CHATTER.test(words[0])) console.log(...words);
});
await page.exposeFunction('codeAutomationExit', finish);
page.on('crash', () => finish(2));
setTimeout(() => finish(124), 15 * 60_000);

const remote = (name) => [name, `vscode-remote://${host}${pathToFileURL(value(name)).pathname}`];
const payload = JSON.stringify([remote('extensionDevelopmentPath'), remote('extensionTestsPath')]);
const workspace = args.find((arg) => !arg.startsWith('-'));
await page.goto(
  `http://${host}/?workspace=${encodeURIComponent(workspace)}&payload=${encodeURIComponent(payload)}`,
  { timeout: 120_000 },
);
const code = await finished;
await stop();
process.exit(code);
