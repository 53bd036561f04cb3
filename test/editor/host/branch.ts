import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { BREAK, DISCOUNT, PRICE } from '../support/sample-files';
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
  const [tip, base] = ['HEAD', 'main'].map((ref) => shop.git('rev-parse', '--short=12', ref));
  const summary = await vscode.env.clipboard.readText();
  assert.ok(summary.includes(`The branch at ${tip}, since \`main\` (${base}).`), summary);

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

test('the Branch view advises for the branch, marks only its commits, and outlives a restart', async () => {
  await vscode.env.clipboard.writeText('Mine');
  await execute('gatepost.copySummary', shop.target);
  assert.match(user.asked.at(-1), /no summary/);
  assert.equal(await vscode.env.clipboard.readText(), 'Mine');

  shop.git('checkout', '-qB', 'feature');
  cleanUps.push(() => shop.git('checkout', '-qf', 'main'));
  shop.commit({ 'src/price.ts': `${PRICE}${DISCOUNT}// Of the branch\n` });
  shop.stage({ 'test/staged.test.ts': "test.only('a', () => {});\n" });
  await shop.squiggle('test/staged.test.ts', 'tests.focused');
  user.answers = [[/^Judge the branch/, (items) => items[0]]];
  await execute('gatepost.chooseBase', shop.target);
  await eventually(() => assert.deepEqual(shop.diagnostics('test/staged.test.ts'), []));
  await execute('gatepost.copySummary', shop.target);
  for (const text of [JSON.stringify(shop.state.findings), await vscode.env.clipboard.readText()]) {
    assert.match(text, /gatepost check --base \w+ --run/);
    assert.doesNotMatch(text, /gatepost check --run/);
  }

  await execute('gatepost.restart');
  await shop.verdictIs('tests_not_run');
  assert.equal(shop.state.branch.base, 'main');
});
