import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { BREAK, PRICE } from '../support/sample-files';
import { cleanUps, eventually, execute, gatepost, shop, test, user } from './harness';

const RULES = '.gatepost/rules.md';

test('the audit counts the commits as it goes, and opens as a page', async () => {
  shop.commit(BREAK);
  const counts = [];
  const listener = gatepost().server.onOutput(({ progress }) => counts.push(progress));
  cleanUps.push(() => listener.dispose());
  await execute('gatepost.audit', shop.target);
  assert.deepEqual(counts, ['1 of 2, base', '2 of 2, Set up']);
  await eventually(() =>
    assert.match(vscode.window.tabGroups.activeTabGroup.activeTab.label, /Audit of shop/),
  );
  const page = vscode.Uri.parse('gatepost:/Audit of shop.md');
  assert.match(gatepost().documents.provideTextDocumentContent(page), /1 would have.*taxRate/s);
});

test('Forbid This drafts a rule with its record, which blocks once it is saved and staged', async () => {
  const logging = (file) => ({ [file]: `console.log(1);\n${PRICE}` });
  const forbid = async (selection) => {
    (await shop.open('src/price.ts')).selection = selection;
    await execute('gatepost.forbid');
    return vscode.window.activeTextEditor.document;
  };
  shop.commit(logging('src/price.ts'));
  const draft = await forbid(new vscode.Selection(0, 0, 0, 11));
  assert.match(user.asked.at(-1), /no-console-log would have blocked 1 of the last 2 commits/);
  assert.match(draft.getText(), /origin: seen at src\/price\.ts:1/);
  assert.equal(fs.existsSync(shop.uri(RULES).fsPath), false);
  await execute('workbench.action.files.save');
  await eventually(() => shop.git('add', RULES));

  // With nothing selected it takes the line, and adds to the rules that are there.
  const rules = await forbid(new vscode.Selection(7, 0, 7, 0));
  assert.deepEqual(rules.getText().match(/^## .*/gm), [
    '## forbidden/no-console-log',
    '## forbidden/no-let-sum-0',
  ]);
  assert.ok(rules.isDirty);
  shop.stage(logging('src/other.ts'));
  await shop.squiggle('src/other.ts', 'rule.failed');
});
