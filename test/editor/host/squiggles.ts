import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { BROKEN_PRICE, PRICE } from '../support/sample-files';
import { app, eventually, execute, gatepost, linked, present, shop, test, user } from './harness';

const FILE = 'src/price.ts';
const statusShows = (text) => eventually(() => assert.match(gatepost().statusBar.item.text, text));

test('a save underlines the new parameter, with a hover and no pop-up', async () => {
  const { document } = await shop.save(FILE, BROKEN_PRICE);
  const { range, message, severity } = await shop.squiggle(FILE, 'fence.breaking');
  assert.equal(document.getText(range), 'taxRate: number');
  assert.equal(severity, vscode.DiagnosticSeverity.Error);
  assert.match(message, /not staged/);
  await eventually(async () => {
    const hovers = await execute('vscode.executeHoverProvider', document.uri, range.start);
    const text = hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join();
    assert.match(text, /compiled before.*total\(\[.*- total\(items.*\+ total\(.*taxRate/s);
  });
  assert.equal(shop.state.verdict, 'nothing_staged');
  assert.deepEqual(user.asked, []);
});

test('in a repository above the folder, stale callers are related locations and block', async () => {
  await app.save(FILE, BROKEN_PRICE);
  const [{ location }] = await eventually(() =>
    present(app.diagnostics(FILE, 'fence.internal')[0].relatedInformation),
  );
  assert.deepEqual(
    [location.uri.fsPath, location.range.start.line],
    [app.uri('src/main.ts').fsPath, 2],
  );
  await app.squiggle('src/main.ts', 'fence.stale_caller');
  app.git('add', '.');
  await app.verdictIs('blocked');
});

test('after a rename, a call that is left behind is marked although its import was mended', async () => {
  await app.save(FILE, `${PRICE.replace('total', 'subtotal')}total([]);\n`);
  await app.save('src/main.ts', "import { subtotal } from './price';\n\ntotal([]);\n");
  const lines = (file) =>
    app.diagnostics(file, 'fence.stale_caller').map(({ range }) => range.start.line + 1);
  await eventually(() => assert.deepEqual([lines(FILE), lines('src/main.ts')], [[13], [3]]));
  app.git('add', '.');
  await app.verdictIs('blocked');
});

test('each repository and linked worktree has a verdict of its own', async () => {
  linked.stage({ [FILE]: BROKEN_PRICE });
  shop.stage({ 'notes.md': 'Notes\n' });
  await eventually(() => {
    const rows = gatepost().panel.rows.map(
      (row) => `${row.label}: ${row.description.split(' ·')[0]}`,
    );
    assert.deepEqual(rows.sort(), [
      'linked: blocked',
      'my app: nothing staged',
      'shop: tests not run',
    ]);
  });
  await statusShows(/Gate: blocked/);
  assert.deepEqual(shop.diagnostics(FILE), []);

  linked.git('reset', '-q');
  await eventually(() => assert.match(linked.diagnostics(FILE)[0].message, /not staged/));
  await statusShows(/Gate: tests not run/);
});

test('policy and rule files get completion, and errors on the right line', async () => {
  const completes = (editor, line, character, label) =>
    eventually(async () => {
      const at = new vscode.Position(line, character);
      const { items } = await execute(
        'vscode.executeCompletionItemProvider',
        editor.document.uri,
        at,
      );
      present(
        items.find((item) => item.label === label && item.kind !== vscode.CompletionItemKind.Text),
      );
    });
  const [config, scope, rules] = ['config.json', 'scope.json', 'rules.md'].map(
    (name) => `.gatepost/${name}`,
  );

  shop.write({ [config]: '{}\n' });
  const editor = await shop.save(config, '{\n  "coverage": {\n    \n    "patch_flor": 1\n  }\n}\n');
  assert.equal((await shop.squiggle(config, 'could_not_judge')).range.start.line, 3);
  await completes(editor, 2, 4, 'max_drop');
  await shop.save(config, '{}\n');

  shop.write({ [rules]: '\n' });
  const rule = await shop.save(rules, '## forbidden/a\n- category: forbidden\n- check: forbid_\n');
  assert.equal((await shop.squiggle(rules, 'could_not_judge')).range.start.line, 2);
  await completes(rule, 2, 16, 'forbid_added');

  shop.write({ [scope]: '{\n  \n}\n' });
  await completes(await shop.open(scope), 1, 2, 'allowed_files');
});

test('a crashed server restarts, and the status bar links to its log', async () => {
  const { server, statusBar } = gatepost();
  shop.stage({ [FILE]: BROKEN_PRICE });
  await shop.verdictIs('blocked');
  server.client.serverProcess.kill('SIGKILL');
  await statusShows(/blocked \(restarted\)/);
  assert.equal(statusBar.item.command, 'gatepost.showLog');
  assert.match(statusBar.item.tooltip.value, /command:gatepost\.showLog/);
  await shop.squiggle(FILE, 'fence.breaking');
  assert.deepEqual(user.asked, []);

  // The fifth crash is the last.
  for (let crashes = 2; crashes <= 5; crashes++) {
    await shop.verdictIs('blocked');
    server.client.serverProcess.kill('SIGKILL');
    await eventually(() => assert.equal(server.crashes.length, crashes));
  }
  await statusShows(/Gate: stopped/);
  assert.equal(gatepost().panel.welcome, 'stopped');
  await execute('gatepost.runGate');
  assert.match(user.asked.join(), /kept crashing/);

  await execute('gatepost.restart');
  await shop.verdictIs('blocked');
  assert.doesNotMatch(statusBar.item.text, /restarted/);
});
