import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { DISCOUNT, DISCOUNT_TEST, PRICE, TEST } from '../support/sample-files';
import {
  cleanUps,
  click,
  eventually,
  execute,
  gatepost,
  linked,
  shop,
  test,
  user,
} from './harness';

const FILE = 'src/price.ts';
const TEST_FILE = 'test/price.test.ts';
const FAILING = { [FILE]: PRICE + DISCOUNT, [TEST_FILE]: TEST + DISCOUNT_TEST.replace('45', '40') };

async function expectVerdict(verdict, words) {
  await shop.verdictIs(verdict);
  await eventually(() => assert.match(gatepost().statusBar.item.text, words));
  const row = await shop.row(({ kind }) => kind === 'verdict');
  assert.match(row.description, words);
  assert.notEqual(row.icon, 'pass');
}

test('a failing test is never green: not before the run, nor after one more file is staged', async () => {
  shop.stage(FAILING);
  await expectVerdict('tests_not_run', /tests not run/);
  await execute('gatepost.runGate', shop.target);
  await expectVerdict('blocked', /blocked/);
  const editor = await shop.open(FILE);
  const uncovered = () => gatepost().marks.drawn.get(editor).uncovered;
  await eventually(() => assert.deepEqual(uncovered(), [15]));

  shop.stage({ 'README.md': 'A line\n' });
  await expectVerdict('tests_not_run', /tests not run/);
  await shop.row(
    (row) => /out of date/.test(row.description) && /takes a share off/.test(JSON.stringify(row)),
  );
  await shop.save(FILE, `\n${FAILING[FILE]}`);
  await eventually(() => assert.deepEqual(uncovered(), [16]));
});

test('a failing test has a row, a squiggle on its assertion, and a log that follows Run Again', async () => {
  shop.stage(FAILING);
  await execute('gatepost.runGate', shop.target);
  const { range, message } = await shop.squiggle(TEST_FILE, 'acceptance.failed');
  assert.equal(range.start.line, 8);
  assert.match(message, /takes a share off[^\n]*\nexpected: 40\nreceived: 45$/);
  const [failure] = (await shop.row((row) => row.label === 'Tests')).children;
  assert.deepEqual(
    [failure.label, failure.description],
    ['takes a share off', 'expected 40, received 45'],
  );
  await click(failure);
  assert.equal(vscode.window.activeTextEditor.selection.start.line, 8);

  const command = await shop.row((row) => row.kind === 'command');
  await click(command);
  const { document } = vscode.window.activeTextEditor;
  const links = await execute('vscode.executeLinkProvider', document.uri);
  assert.ok(
    links.some(
      ({ target }) => target?.fsPath === shop.uri(TEST_FILE).fsPath && /^L9/.test(target.fragment),
    ),
  );
  shop.stage({ [TEST_FILE]: TEST + DISCOUNT_TEST });
  await execute('gatepost.rerun', command);
  await eventually(() => assert.match(document.getText(), /Exit code 0/));
  await eventually(() => assert.deepEqual(shop.diagnostics(TEST_FILE), []));
});

test('nested repositories that Source Control shows get labels that differ, and open when blocked', async () => {
  const [first, second] = [await shop.nest('clientA/api'), await shop.nest('clientB/api')];
  const top = (folder) => folder.row(({ kind }) => kind === 'verdict');
  await eventually(async () =>
    assert.deepEqual(
      [(await top(first)).label, (await top(second)).label],
      ['clientA/api', 'clientB/api'],
    ),
  );
  const { id } = await top(second);
  second.stage({ 'a.test.ts': "test.only('a', () => {});\n" });
  await second.verdictIs('blocked');
  assert.notEqual((await top(second)).id, id);
});

test('a run counts its test files, and a damaged record of it passes nothing', async () => {
  const counts = [];
  const listener = gatepost().server.onOutput(({ progress }) => progress && counts.push(progress));
  cleanUps.push(() => listener.dispose());
  shop.stage({ ...FAILING, 'test/more.test.ts': TEST });
  await execute('gatepost.runGate', shop.target);
  assert.match(counts.at(-1), /^2\b.*test files/);

  const runs = shop.uri('.git/gatepost/results').fsPath;
  for (const file of fs.readdirSync(runs, { recursive: true }))
    if (path.basename(file) === 'results') fs.writeFileSync(path.join(runs, file), '{"cut');
  await execute('gatepost.showStaged', shop.target);
  assert.notEqual(shop.state.verdict, 'passed');
});

test('a hanging test that is cancelled leaves the tests not run', async () => {
  const hanging = `${TEST}test('hangs', () => new Promise(() => console.log('Hanging')), 1e6);\n`;
  shop.stage({ [TEST_FILE]: hanging });
  const { server } = gatepost();
  const cancellation = new vscode.CancellationTokenSource();
  const listener = server.onOutput(({ text }) => text && cancellation.cancel());
  cleanUps.push(() => listener.dispose());
  await assert.rejects(server.ask('gatepost/run', shop.target, cancellation.token));
  await expectVerdict('tests_not_run', /tests not run/);
});

test('where the runner is not installed, a button types the command that installs it', async () => {
  // This worktree has no node_modules.
  linked.stage(FAILING);
  const typed = [];
  const { createTerminal } = vscode.window;
  cleanUps.push(() => (vscode.window.createTerminal = createTerminal));
  vscode.window.createTerminal = ({ cwd }) => ({
    show() {},
    sendText: (line) => typed.push([cwd.fsPath, line]),
  });
  user.answers = [[/^linked: /, 'npm install']];
  await execute('gatepost.runGate', linked.target);
  await eventually(() => assert.equal(typed.length, 1));
  const row = await linked.row(({ finding }) => finding?.install);
  assert.match(gatepost().panel.getTreeItem(row).contextValue, /installable/);
  await execute('gatepost.install', row);
  assert.deepEqual(typed, Array(2).fill([linked.uri('.').fsPath, 'npm install']));
});

test('a restart during a run ends it without an error', async () => {
  const hanging = `${TEST}test('hangs', () => new Promise(() => console.log('Hanging')), 1e6);\n`;
  shop.stage({ [TEST_FILE]: hanging });
  const started = new Promise((resolve) => {
    const listener = gatepost().server.onOutput(({ text }) => text && resolve());
    cleanUps.push(() => listener.dispose());
  });
  const run = execute('gatepost.runGate', shop.target);
  await started;
  await execute('gatepost.restart');
  await run;
  assert.deepEqual(user.asked, []);
  await expectVerdict('tests_not_run', /tests not run/);
});

test('a test that failed before says so under Tests', async () => {
  shop.commit(FAILING);
  shop.stage({ [FILE]: FAILING[FILE].replace('return sum;', 'return sum + 0;') });
  await execute('gatepost.runGate', shop.target);
  const [failure] = (await shop.row((row) => row.label === 'Tests')).children;
  assert.equal(failure.description, 'failed before too · expected 40, received 45');
  assert.match((await shop.squiggle(TEST_FILE, 'tests.already')).message, /did before/);
});
