import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { BREAK } from '../support/sample-files';
import { cleanUps, click, eventually, execute, gatepost, shop, test, user } from './harness';

test('the Branch view judges the commits since the default branch, or a chosen one', async () => {
  shop.git('checkout', '-qB', 'feature');
  cleanUps.push(() => shop.git('checkout', '-qf', 'main'));
  shop.commit(BREAK);
  shop.git('branch', '-f', 'halfway');
  shop.commit({ 'notes.md': 'Notes\n' });
  await execute('gatepost.showBranch', shop.target);
  assert.deepEqual([shop.state.branch.base, shop.state.verdict], ['main', 'blocked']);
  const inCi = await gatepost()
    .cli.run(shop.target.root, [
      'check',
      '--base=main',
      '--format=json',
      `--output=${shop.uri('../ci.json').fsPath}`,
    ])
    .catch(() => JSON.parse(fs.readFileSync(shop.uri('../ci.json').fsPath)));
  const ids = ({ findings }) => findings.map(({ id }) => id);
  assert.deepEqual(ids(shop.state), ids(inCi));
  assert.match((await shop.squiggle('src/price.ts', 'fence.breaking')).message, /\(committed\)/);
  await shop.row((row) => row.label === 'shop' && row.description === 'needs a major release');

  await click(await shop.row((row) => row.changes?.path === 'src/price.ts' && !row.children));
  await eventually(() => {
    const sides = vscode.window.visibleTextEditors.map(({ document }) =>
      /taxRate/.test(document.getText()),
    );
    assert.deepEqual(sides.sort(), [false, true]);
  });
  await execute('gatepost.copySummary', shop.target);
  assert.match(await vscode.env.clipboard.readText(), /major for shop.*taxRate/s);

  user.answers = [[/^Judge the branch/, (items) => items.find(({ label }) => label === 'halfway')]];
  await execute('gatepost.chooseBase', shop.target);
  assert.deepEqual(
    shop.state.branch.files.map(({ path }) => path),
    ['notes.md'],
  );
  await execute('gatepost.showStaged', shop.target);
  assert.equal(shop.state.verdict, 'nothing_staged');
  await eventually(() => assert.deepEqual(shop.diagnostics('src/price.ts'), []));
});
