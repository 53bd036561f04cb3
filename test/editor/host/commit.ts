import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { BREAK, BROKEN_PRICE, PRICE } from '../support/sample-files';
import {
  app,
  cleanUps,
  eventually,
  execute,
  gatepost,
  linked,
  shop,
  test,
  user,
  withSettings,
} from './harness';

const subject = (folder) => folder.git('log', '-1', '--format=%s');
const NOTES = 'notes.md';

async function commitWith(message, command = 'gatepost.commit') {
  (await shop.messageBox()).value = message;
  await execute(command, shop.target);
}

test('a blocked commit commits nothing, keeps the message and reveals the panel', async () => {
  const box = await shop.messageBox();
  await execute('workbench.view.explorer');
  await eventually(() => assert.equal(gatepost().panel.view.visible, false));
  shop.stage(BREAK);
  box.value = 'Add tax';
  await execute('gatepost.commit', { rootUri: shop.uri('') });
  assert.equal(subject(shop), 'base');
  assert.equal(box.value, 'Add tax');
  assert.match(user.asked.join(), /^Nothing was committed in shop\..*taxRate/);
  await eventually(() => assert.equal(gatepost().panel.view.visible, true));

  // The message in the box can declare the break.
  box.value = 'feat!: add tax';
  await shop.verdictIs('passed');
  await eventually(() =>
    assert.equal(shop.diagnostics('src/price.ts', 'fence.breaking')[0].severity, 1),
  );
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

  // Escape at the message leaves the index as it was.
  user.answers.push([/Nothing is staged/, 'Stage All']);
  await execute('gatepost.commit');
  assert.match(user.asked.at(-1), /Commit message/);
  assert.equal(linked.git('status', '--short'), '?? notes.md');

  user.answers.push([/Commit message/, 'Add notes'], [/could not be run/, 'Commit Untested']);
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
  assert.match(user.asked.at(-1), /in my app is not what the gate passed.*extra\.md/);
});

test('the hook is offered once, and then stops a plain git commit', async () => {
  const settings = vscode.workspace.getConfiguration('gatepost');
  const offers = () => user.asked.filter((question) => /Install one/.test(question));
  await settings.update('offerHook', true, true);
  try {
    user.answers = [[/Install one in my app/, 'Install Hook']];
    app.stage({ 'src/price.ts': BROKEN_PRICE });
    await eventually(() => assert.equal(user.asked.length, 2));
    assert.throws(() => app.git('commit', '-m', 'Add tax'), /fence\.stale_caller/);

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

test('a hook whose Node has moved is mended when the extension finds its repository', async () => {
  const hook = (folder) => path.join(folder.root, '.git/hooks/pre-commit');
  const moved = await shop.nest('moved', async (folder) => {
    await gatepost().cli.run(folder.target.root, ['hook', 'install']);
    const node = process.execPath.replaceAll('\\', '/');
    fs.writeFileSync(
      hook(folder),
      fs.readFileSync(hook(folder), 'utf8').replaceAll(node, '/gone/node'),
    );
    assert.match(fs.readFileSync(hook(folder), 'utf8'), /gone/);
  });
  await eventually(() => assert.doesNotMatch(fs.readFileSync(hook(moved), 'utf8'), /gone/));
});

test('it signs off, and asks about unsaved files before the gate runs', () =>
  withSettings('git', { alwaysSignOff: true }, async () => {
    shop.stage({ [NOTES]: 'Staged\n' });
    await shop.type(NOTES, 'Typed\n');
    user.answers = [[/^shop has unsaved/, 'Commit Changes']];
    await commitWith('Add notes');
    assert.equal(shop.git('show', `HEAD:${NOTES}`), 'Staged');
    assert.match(shop.git('log', '-1', '--format=%b'), /^Signed-off-by/);
    await vscode.workspace.saveAll();

    // What is saved is judged.
    shop.stage({ 'src/price.ts': `${PRICE}// Prices\n` });
    await shop.type('src/price.ts', BROKEN_PRICE);
    user.answers = [[/^shop has unsaved/, 'Save All & Commit Changes']];
    await commitWith('Add tax');
    assert.match(user.asked.at(-1), /^Nothing was committed.*taxRate/);

    await shop.reset();
    shop.stage({ [NOTES]: 'Again\n' });
    await commitWith('Add notes again');
    assert.match(shop.git('log', '-1', '--format=%B'), /^Add notes again\s+Signed-off-by/);
  }));

test('Amend is judged against the parent, and never stages by itself', () =>
  withSettings('git', { enableSmartCommit: true }, async () => {
    shop.commit(BREAK);
    shop.stage({ [NOTES]: 'Notes\n' });
    await commitWith('', 'gatepost.amend');
    assert.match(user.asked.at(-1), /^Nothing was committed.*taxRate/);
    assert.match((await shop.row((row) => row.kind === 'verdict')).description, /as an amend/);

    shop.git('checkout', 'HEAD~', '--', ...Object.keys(BREAK));
    await commitWith('Add notes', 'gatepost.amend');
    assert.equal(shop.git('log', '--format=%s'), 'Add notes\nbase');
    assert.ok(!shop.state.amend);

    shop.write({ 'src/price.ts': BROKEN_PRICE });
    await commitWith('Add the notes', 'gatepost.amend');
    assert.equal(shop.git('log', '--format=%s'), 'Add the notes\nbase');
    assert.equal(shop.git('show', '--format=', '--name-only'), NOTES);
  }));

test('a refused amend leaves no message behind, and ends when HEAD moves', async () => {
  const refusedAmend = async () => {
    await commitWith('', 'gatepost.amend');
    assert.deepEqual([shop.state.amend, shop.state.verdict], [true, 'blocked']);
    assert.equal((await shop.messageBox()).value, '');
    assert.match(gatepost().statusBar.item.text, /Amend: blocked/);
  };
  shop.commit(BREAK);
  await refusedAmend();
  shop.git('checkout', '-qB', 'other');
  cleanUps.push(() => shop.git('checkout', '-qf', 'main'));
  await shop.verdictIs('nothing_staged');

  await refusedAmend();
  shop.commit({ [NOTES]: 'Notes\n' });
  await shop.verdictIs('nothing_staged');
  assert.ok(!shop.state.amend);
});

test('Amend says so where there is no commit yet', async () => {
  const fresh = await shop.nest('fresh', (folder) => folder.git('update-ref', '-d', 'HEAD'));
  await eventually(() => assert.ok(fresh.state));
  await execute('gatepost.amend', fresh.target);
  assert.match(user.asked.at(-1), /There is no commit to amend/);
});

/** Leaves two commits of another author on `theirs`. The first conflicts with HEAD. */
function diverge() {
  const author = '--author=Other <other@example.com>';
  shop.git('checkout', '-qB', 'theirs');
  for (const [file, message] of [
    [NOTES, 'First'],
    ['more.md', 'Second'],
  ]) {
    shop.stage({ [file]: 'Theirs\n' });
    shop.git('commit', '-qm', message, author);
  }
  shop.git('checkout', '-q', 'main');
  shop.commit({ [NOTES]: 'Ours\n' });
}

for (const stop of [
  ['rebase', 'main', 'theirs'],
  ['cherry-pick', 'theirs~', 'theirs'],
])
  test(`after a conflict, the ${stop[0]} goes on and keeps its author`, async () => {
    diverge();
    assert.throws(() => shop.git(...stop));
    shop.stage({ [NOTES]: 'Both\n' });
    await commitWith('First');
    assert.equal(shop.git('log', '-2', '--format=%s by %an'), 'Second by Other\nFirst by Other');
    assert.doesNotMatch(shop.git('status'), /in progress/);
    assert.deepEqual(user.asked, []);
    shop.git('checkout', '-q', 'main');
  });

test('after a conflict, a revert is concluded', async () => {
  for (const text of ['One\n', 'Two\n', 'Three\n']) shop.commit({ [NOTES]: text });
  assert.throws(() => shop.git('revert', '--no-edit', 'HEAD~'));
  shop.stage({ [NOTES]: 'One\n' });
  await commitWith('Revert two');
  assert.equal(subject(shop), 'Revert two');
  assert.doesNotMatch(shop.git('status'), /reverting/);
});

test('where the tests cannot be started, it asks before it commits', async () => {
  // This worktree has no node_modules.
  linked.stage({ 'src/price.ts': PRICE.replace('return sum', 'return sum + 0') });
  (await linked.messageBox()).value = 'Add nothing';
  await execute('gatepost.commit', linked.target);
  assert.match(user.asked.at(-1), /^The tests of linked could not be run/);
  assert.deepEqual([subject(linked), linked.state.verdict], ['base', 'tests_not_run']);

  // The hook lets through what the user has agreed to.
  const hook = (verb) => gatepost().cli.run(linked.target.root, ['hook', verb]);
  shop.write({ '.git/hooks/pre-commit': '#!/bin/sh\ntest "$GATEPOST_MESSAGE" = "Add nothing"\n' });
  fs.chmodSync(shop.uri('.git/hooks/pre-commit').fsPath, 0o755);
  await hook('install');
  cleanUps.push(() =>
    hook('uninstall').then(() => fs.rmSync(shop.uri('.git/hooks/pre-commit').fsPath)),
  );
  user.answers = [[/could not be run/, 'Commit Untested']];
  await execute('gatepost.commit', linked.target);
  assert.equal(subject(linked), 'Add nothing');
  assert.equal((await linked.messageBox()).value, '');
});
