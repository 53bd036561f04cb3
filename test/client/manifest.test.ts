import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { IDLE_REASONS } from '../../client/src/situation';
import { SERVER_COMMANDS } from '../../server/src/lsp/code-actions';
import * as protocol from '../../server/src/protocol';
import { PROJECT } from '../support/repo';

const read = (file) => fs.readFileSync(path.join(PROJECT, file), 'utf8');
const manifest = JSON.parse(read('package.json'));
const { contributes } = manifest;
const commands = contributes.commands.map(({ command }) => command);

// code-server lets proposed API through undeclared, so the editor tests cannot catch it. The
// compiler guards the calls, since @types/vscode holds only stable API; these lists guard the rest.
const STABLE_POINTS = `commands configuration jsonValidation keybindings languages menus views
  viewsWelcome walkthroughs mcpServerDefinitionProviders`.split(/\s+/);
const STABLE_MENUS = `commandPalette scm/title scm/resourceGroup/context scm/resourceState/context
  editor/context view/title view/item/context`.split(/\s+/);

test('no proposed API is used', () => {
  expect(manifest.enabledApiProposals).toBeUndefined();
  expect(STABLE_POINTS).toEqual(expect.arrayContaining(Object.keys(contributes)));
  expect(STABLE_MENUS).toEqual(expect.arrayContaining(Object.keys(contributes.menus)));
  expect(manifest.engines.vscode).toBe(`^${manifest.devDependencies['@types/vscode']}`);
  const sources = fs.readdirSync(path.join(PROJECT, 'client'), { recursive: true });
  expect(sources.filter((file) => file.endsWith('.d.ts'))).toEqual([]);
});

test('every command that a menu, key or link names is declared', () => {
  const named = JSON.stringify(contributes).match(/(?<=command(":"|:))gatepost\.[\w.]+/gi);
  expect(commands).toEqual(expect.arrayContaining(named));
  expect(commands).toEqual(expect.arrayContaining(Object.values(protocol.CLIENT_COMMANDS)));
});

test("no row shares a command with the view's title, which is handed a row that nobody chose", () => {
  const inTitle = contributes.menus['view/title'].map(({ command }) => command);
  const shared = contributes.menus['view/item/context'].filter(({ command }) =>
    inTitle.includes(command),
  );
  expect(shared).toEqual([]);
});

test('every file that the manifest names is there after a build', () => {
  const files = JSON.stringify(manifest).match(/(?<="(\.\/)?)(media|dist)\/[^"]+/g);
  expect(files.length).toBeGreaterThan(8);
  expect(files.filter((file) => !fs.existsSync(path.join(PROJECT, file)))).toEqual([]);
});

test('every empty state has a welcome text with a button', () => {
  for (const name of [
    ...Object.keys(IDLE_REASONS),
    'no_repository',
    'nothing_staged',
    'tests_not_run',
  ]) {
    const welcome = contributes.viewsWelcome.find(({ when }) => when.endsWith(`== ${name}`));
    expect(welcome.contents).toMatch(/\n\[[^\]]+\]\(command:[\w.]+\)$/);
  }
});

test('the manual names every command, setting and custom message', () => {
  const names = [
    ...commands.map((command) => command.replace('.row.', '.')),
    ...Object.keys(contributes.configuration.properties),
    ...Object.values(SERVER_COMMANDS),
    ...Object.values(protocol).flatMap(({ method }) => method ?? []),
  ];
  const manual = read('docs/editor.md');
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
