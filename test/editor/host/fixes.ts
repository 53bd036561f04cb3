import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { BREAK, BROKEN_PRICE, PRICE, TEST } from '../support/sample-files';
import { eventually, execute, places, present, quickFix, shop, test, user } from './harness';

const FILE = 'src/price.ts';
const TEST_FILE = 'test/price.test.ts';
const FOCUSED = TEST.replace("test('", "test.only('");

const expectNoErrors = (file) =>
  eventually(() => {
    const errors = shop.diagnostics(file).filter(({ severity }) => severity === 0);
    assert.deepEqual(errors, []);
  });

const EDITS = [
  [FILE, BROKEN_PRICE, 'fence.breaking', /optional/i],
  [FILE, PRICE.replace('Item[])', 'Set<Item>)'), 'fence.breaking', /restore/i],
  [FILE, PRICE.replace('total', 'subtotal'), 'fence.breaking', /deprecated/i],
  [TEST_FILE, FOCUSED, 'tests.focused', /only/],
];
for (const [file, text, code, title] of EDITS)
  test(`the quick fix ${title} clears ${code}`, async () => {
    await shop.save(file, text);
    await quickFix(shop, file, code, title);
    await expectNoErrors(file);
    shop.git('add', '.');
    await shop.verdictIs(shop.git('status', '--short') ? 'tests_not_run' : 'nothing_staged');
  });

test('the changeset quick fix declares a staged break', async () => {
  shop.commit({ '.changeset/config.json': {} });
  shop.stage(BREAK);
  await shop.open(FILE);
  await shop.verdictIs('blocked');
  await quickFix(shop, FILE, 'fence.breaking', /changeset/i);
  await eventually(() =>
    assert.match(vscode.window.activeTextEditor?.document.getText() ?? '', /^---\n.*: major/),
  );
  await shop.verdictIs('tests_not_run');
  await expectNoErrors(FILE);
});

test('the declaring quick fix puts the ! into the message box', async () => {
  const box = await shop.messageBox();
  box.value = 'fix(price): add tax';
  shop.stage(BREAK);
  await shop.open(FILE);
  await shop.verdictIs('blocked');
  await quickFix(shop, FILE, 'fence.breaking', /^Declare it/);
  assert.equal(box.value, 'fix(price)!: add tax');
  await shop.verdictIs('tests_not_run');
  await expectNoErrors(FILE);
  box.value = '';
});

test('the sealing quick fix clears the block on a type that gains a member', async () => {
  const cart = (more) => `${PRICE}export interface Cart { id: string${more} }\n`;
  shop.commit({ [FILE]: `${cart('')}export declare function copy(cart: Cart): Cart;\n` });
  await shop.save(
    FILE,
    `${cart('; owner: string')}export declare function copy(cart: Cart): Cart;\n`,
  );
  await quickFix(shop, FILE, 'fence.breaking', /@sealed/);
  await expectNoErrors(FILE);
});

test('the staging quick fix stages the missing import', async () => {
  shop.write({ 'src/setup.ts': 'export {};\n' });
  shop.stage({ [FILE]: `import './setup';\n${PRICE}` });
  await shop.open(FILE);
  await quickFix(shop, FILE, 'source.unstaged_import', /stage/i);
  await shop.verdictIs('tests_not_run');
  await expectNoErrors(FILE);
});

test('the running quick fix measures the staged lines', async () => {
  shop.stage({ [FILE]: PRICE.replace('return sum', 'return sum + 0') });
  await shop.open(FILE);
  await quickFix(shop, FILE, 'coverage.missing', /related tests/i);
  await eventually(() => assert.deepEqual(shop.diagnostics(FILE), []));
  assert.equal(shop.state.coverage.percent, 100);
});

function createKey(name, passphrase) {
  const key = path.join(places.home, name);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', key]);
  shop.git('config', 'gpg.format', 'ssh');
  shop.git('config', 'user.signingkey', key);
}

const signedReason = () =>
  JSON.parse(fs.readFileSync(shop.uri('.gatepost/overrides.jsonl').fsPath)).reason;

test('the override quick fix signs the reason exactly as typed', async () => {
  const reason = '--help "$(exit 1)" ${workspaceFolder} größe';
  createKey('plain', '');
  shop.stage(BREAK);
  await shop.open(FILE);
  user.answers = [[/^Override fence\.breaking/, reason]];
  await quickFix(shop, FILE, 'fence.breaking', /^Override/);
  await shop.verdictIs('tests_not_run');
  assert.equal(signedReason(), reason);
  await expectNoErrors(FILE);
});

test('an override asks for the passphrase in a terminal, and again after a wrong one', async () => {
  createKey('protected', 'open sesame');
  shop.stage({ [TEST_FILE]: FOCUSED });
  user.answers = [[/^Override tests\.focused/, 'Bisecting']];
  await execute(
    'gatepost.override',
    await shop.row((row) => row.finding?.code === 'tests.focused'),
  );
  const terminal = present(vscode.window.terminals.at(-1));
  // ssh-keygen drops what is typed before it asks, and a test cannot read a terminal.
  for (let tries = 0; tries < 20; tries++, await sleep(250)) terminal.sendText('wrong');
  assert.equal(terminal.exitStatus, undefined);
  await eventually(() => {
    if (!terminal.exitStatus) terminal.sendText('open sesame');
    assert.equal(signedReason(), 'Bisecting');
  });
  await shop.verdictIs('tests_not_run');
});
