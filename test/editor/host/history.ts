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
});

test('Forbid This drafts a rule with its record, which blocks once it is saved and staged', async () => {
  const logging = (file) => ({ [file]: `console.log(1);\n${PRICE}` });
  const forbid = async (selection) => {
    (await shop.open('src/price.ts')).selection = selection;
    await execute('gatepost.forbid');
    return vscode.window.activeTextEditor.document;
  };
  shop.commit(logging('src/price.ts'));
  // The editor still holds the text of a rules file that has gone.
  shop.write({ [RULES]: '# Rules\n' });
  await vscode.workspace.openTextDocument(shop.uri(RULES));
  fs.rmSync(shop.uri(RULES).fsPath);
  const draft = await forbid(new vscode.Selection(0, 0, 0, 11));
  assert.match(user.asked.at(-1), /no-console-log would have blocked 1 of the last 2 commits/);
  assert.match(draft.getText(), /origin: seen at src\/price\.ts:1/);
  assert.equal(fs.existsSync(shop.uri(RULES).fsPath), false);
  await forbid(new vscode.Selection(0, 0, 0, 11));
  assert.match(user.asked.at(-1), /no-console-log already forbids this/);
  await vscode.window.showTextDocument(draft);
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

test('what would switch a rule off is marked in rules.md', async () => {
  const rule = (rest) => `## r\n- check: forbid_added\n${rest}\n`;
  shop.write({ [RULES]: rule('- pattern: x\n- paths: scr/**') });
  await shop.open(RULES);
  await shop.squiggle(RULES, 'rule.idle');
  for (const [text, words] of [
    [`<!--\n${rule('- pattern: x')}`, /comment is not closed/],
    [`~~~\n${rule('- pattern: x')}`, /fence is not closed/],
    [rule('- pattern: x # why'), /end in a comment/],
  ]) {
    await shop.type(RULES, text);
    await eventually(() => assert.match(shop.diagnostics(RULES, 'could_not')[0].message, words));
  }
});
