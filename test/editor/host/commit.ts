import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { BREAK, BROKEN_PRICE } from '../support/sample-files';
import { app, eventually, execute, gatepost, linked, present, shop, test, user } from './harness';

const subject = (folder) => folder.git('log', '-1', '--format=%s');
const messageBox = (folder) =>
  eventually(() => {
    const git = vscode.extensions.getExtension('vscode.git').exports.getAPI(1);
    return present(git.getRepository(folder.uri(''))).inputBox;
  });

test('a blocked commit commits nothing, keeps the message and reveals the panel', async () => {
  const box = await messageBox(shop);
  await execute('workbench.view.explorer');
  await eventually(() => assert.equal(gatepost().panel.view.visible, false));
  shop.stage(BREAK);
  box.value = 'Add tax';
  await execute('gatepost.commit', { rootUri: shop.uri('') });
  assert.equal(subject(shop), 'base');
  assert.equal(box.value, 'Add tax');
  assert.match(user.asked.join(), /^Nothing was committed\..*taxRate/);
  await eventually(() => assert.equal(gatepost().panel.view.visible, true));

  // The message in the box can declare the break.
  box.value = 'feat!: add tax';
  await execute('gatepost.commit', { resourceStates: [{ resourceUri: shop.uri('src/price.ts') }] });
  assert.equal(subject(shop), 'feat!: add tax');
  assert.equal(box.value, '');
});

test('from the palette it asks for the repository, to stage all, and for a message', async () => {
  linked.write({ 'notes.md': 'Notes\n' });
  user.answers = [
    [/Choose a repository/, (items) => items.find(({ label }) => label === 'linked')],
  ];
  await execute('gatepost.commit');
  assert.equal(linked.git('status', '--short'), '?? notes.md');

  user.answers.push([/Nothing is staged/, 'Stage All'], [/Commit message/, 'Add notes']);
  await execute('gatepost.commit');
  assert.deepEqual([subject(linked), subject(shop)], ['Add notes', 'base']);
});

test('it commits in a repository that Source Control does not show, and tells what a hook changed', async () => {
  const hook = app.uri('.git/hooks/pre-commit').fsPath;
  app.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho a > extra.md && git add extra.md\n' });
  fs.chmodSync(hook, 0o755);
  app.stage({ 'notes.md': 'Notes\n' });
  user.answers = [[/Commit message/, 'Add notes']];
  await execute('gatepost.commit', app.target);
  fs.rmSync(hook);
  assert.equal(subject(app), 'Add notes');
  assert.match(user.asked.at(-1), /hook changed.*extra\.md/);
});

test('the hook is offered once, and then stops a plain git commit', async () => {
  const settings = vscode.workspace.getConfiguration('gatepost');
  const offers = () => user.asked.filter((question) => /Install one/.test(question));
  await settings.update('offerHook', true, true);
  try {
    user.answers = [[/Install one in my app/, 'Install Hook']];
    app.stage({ 'src/price.ts': BROKEN_PRICE });
    await eventually(() => assert.equal(user.asked.length, 2));
    assert.throws(() => app.git('commit', '-m', 'Add tax'), /blocked/i);

    await app.reset();
    await gatepost().cli.run(app.target.root, ['hook', 'uninstall']);
    app.stage({ 'notes.md': 'Notes\n' });
    await app.verdictIs('passed');
    await execute('gatepost.runGate', app.target);
    assert.equal(offers().length, 1);
  } finally {
    await settings.update('offerHook', false, true);
  }
});
