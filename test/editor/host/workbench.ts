import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually, execute, extension, test } from './harness';

test('the walkthrough opens, and every declared command exists', async () => {
  const known = await vscode.commands.getCommands();
  const { commands, walkthroughs } = extension.packageJSON.contributes;
  assert.deepEqual(
    commands.filter(({ command }) => !known.includes(command)),
    [],
  );
  await execute('workbench.action.openWalkthrough', `${extension.id}#${walkthroughs[0].id}`);
  await eventually(() =>
    assert.match(vscode.window.tabGroups.activeTabGroup.activeTab.label, /Gatepost/),
  );
});
