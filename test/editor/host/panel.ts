import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { DISCOUNT, DISCOUNT_TEST, LIMIT_TEST, PRICE, TEST } from '../support/sample-files';
import { app, click, eventually, execute, gatepost, present, shop, test, user } from './harness';

const FILE = 'src/price.ts';
const activeText = () => vscode.window.activeTextEditor.document.getText();
const expectMarks = (editor, expected) =>
  eventually(() => {
    const drawn = gatepost().marks.drawn.get(editor);
    const lines = Object.keys(expected).map((kind) => [kind, drawn[kind].map((line) => line + 1)]);
    assert.deepEqual(Object.fromEntries(lines), expected);
  });

async function runOnPartlyTestedChange() {
  shop.stage({ [FILE]: PRICE + DISCOUNT, 'test/price.test.ts': TEST + DISCOUNT_TEST });
  await execute('gatepost.runGate', shop.target);
}

test('Run Gate fills the panel, whose rows open, explain, show output and rerun', async () => {
  await runOnPartlyTestedChange();
  assert.match(
    (await shop.row((row) => row.label === 'Coverage')).description,
    /^blocked · 66% covered/,
  );
  assert.match((await shop.row((row) => row.label === 'Signatures')).description, /^passed/);
  const { children } = await shop.row((row) => row.kind === 'verdict');
  assert.deepEqual(
    children.filter(({ description }) => /not run/.test(description)),
    [],
  );
  await shop.row((row) => row.label === 'price.ts' && row.description.includes('2 of 3'));

  const uncovered = await shop.row((row) => row.finding?.code === 'coverage.uncovered');
  await click(uncovered);
  await eventually(() => {
    const { document, selection } = vscode.window.activeTextEditor;
    assert.equal(document.getText(selection), "throw new RangeError('Too generous');");
  });

  await execute('gatepost.explain', uncovered);
  await eventually(() =>
    assert.match(vscode.window.tabGroups.activeTabGroup.activeTab.label, /coverage\.uncovered/),
  );

  const command = await shop.row((row) => row.kind === 'command');
  assert.match(command.description, /^[\d.]+ m?s$/);
  await click(command);
  assert.match(activeText(), /2 passed/);

  const started = [];
  const listener = gatepost().server.onOutput((said) => said.command && started.push(said.name));
  await execute('gatepost.runGate', shop.target);
  assert.deepEqual(started, []);
  await execute('gatepost.rerun', command);
  // The proof runs the same runner again.
  assert.deepEqual([...new Set(started)], [command.label]);
  listener.dispose();
});

test('gutter marks follow the saved text, and can be switched off', async () => {
  await runOnPartlyTestedChange();
  const editor = await shop.open(FILE);
  await expectMarks(editor, { partial: [15], uncovered: [16], covered: [18] });
  await shop.save(FILE, `// Prices\n${PRICE}${DISCOUNT}`);
  await expectMarks(editor, { partial: [16], uncovered: [17], covered: [19] });

  await execute('gatepost.toggleGutterMarks');
  await expectMarks(editor, { partial: [], uncovered: [], covered: [] });
  await execute('gatepost.toggleGutterMarks');
  await expectMarks(editor, { uncovered: [17] });
});

test('the staged diff has the marks of the staged text, and adds nothing to Problems', async () => {
  await runOnPartlyTestedChange();
  await shop.save(FILE, `// Prices\n${PRICE}${DISCOUNT}`);
  const git = vscode.extensions.getExtension('vscode.git').exports.getAPI(1);
  const [before, staged] = ['HEAD', ''].map((ref) => git.toGitUri(shop.uri(FILE), ref));
  await execute('vscode.diff', before, staged);
  const editor = await eventually(() =>
    present(
      vscode.window.visibleTextEditors.find(({ document }) => document.uri.query === staged.query),
    ),
  );
  await expectMarks(editor, { covered: [18], uncovered: [16], warn: [16] });
  const marked = vscode.languages
    .getDiagnostics()
    .filter(([, list]) => list.some(({ source }) => source === 'gatepost'));
  assert.deepEqual(
    marked.map(([uri]) => uri.scheme),
    ['file'],
  );
});

test("a deleted file's finding opens its last committed text", async () => {
  const config = { scope: { forbidden_files: ['NOTICE'] } };
  shop.commit({ '.gatepost/config.json': config, NOTICE: 'Keep me\n' });
  shop.git('rm', '-q', 'NOTICE');
  await shop.squiggle('package.json', 'scope.forbidden');
  await click(await shop.row((row) => row.finding?.code === 'scope.forbidden'));
  await eventually(() => assert.equal(activeText(), 'Keep me\n'));
});

test('"was here" opens the old text, in an amend and where Source Control shows no repository', async () => {
  app.git('rm', '-q', FILE);
  const opensOldText = async () => {
    const { relatedInformation } = await app.squiggle('src/main.ts', 'fence.stale_caller');
    const { uri } = relatedInformation.find(({ message }) => /was here/.test(message)).location;
    assert.equal((await vscode.workspace.openTextDocument(uri)).getText(), PRICE);
  };
  await opensOldText();
  app.git('commit', '-qm', 'Drop prices');
  await gatepost().server.ask('gatepost/select', { ...app.target, amend: true });
  await opensOldText();
});

test('Test the Tests says that a better test is not staged, and offers to stage it', async () => {
  shop.stage({ [FILE]: PRICE + DISCOUNT, 'test/price.test.ts': TEST + DISCOUNT_TEST });
  shop.write({ 'test/price.test.ts': TEST + DISCOUNT_TEST + LIMIT_TEST });
  user.answers = [[/price\.test\.ts are not staged/, 'Stage and Test Again']];
  await execute('gatepost.testTheTests', shop.target);
  await eventually(() => assert.equal(shop.state.coverage?.percent, 100));
  await eventually(() => assert.ok(shop.state.mutation && !shop.state.running));
  assert.equal(shop.git('diff'), '');
});
