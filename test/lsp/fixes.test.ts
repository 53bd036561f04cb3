import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { Repo } from '../support/repo';
import { Client, eventually } from './client';
import { BROKEN, FILE, PARSE, PUBLISHED } from './samples';

async function fixesFor(client, file, code) {
  await eventually(() => expect(client.diagnostics(file, code)).toHaveLength(1));
  return client.actions(file, client.diagnostics(file, code)[0]);
}
const named = (fixes, title) => fixes.find((fix) => title.test(fix.title));
const errors = (client, file) => client.diagnostics(file).filter(({ severity }) => severity === 1);

test('each quick fix clears its finding, with standard messages alone', async () => {
  const TEST = 'test/a.test.ts';
  const repo = new Repo({ ...PUBLISHED, [TEST]: "test('a', () => {});\n" });
  repo.commit({ '.changeset/config.json': {} });
  const client = await Client.start(repo.root);
  const cases = [
    [FILE, BROKEN, 'fence.breaking', /optional/i],
    [FILE, PARSE.replace('text: string', 'text: string[]'), 'fence.breaking', /restore/i],
    [FILE, PARSE.replace('parse', 'read'), 'fence.breaking', /deprecated/i],
    [TEST, "test.only('a', () => {});\n", 'tests.focused', /only/],
    [FILE, `import './extra';\n${PARSE}`, 'source.unstaged_import', /stage/i, 'staged'],
    [FILE, BROKEN, 'fence.breaking', /changeset/i, 'staged'],
  ];
  repo.write({ 'src/extra.ts': 'export {};\n' });
  for (const [file, text, code, title, isStaged] of cases) {
    if (isStaged) repo.stage({ [file]: text });
    await client.save(file, text);
    await client.apply(named(await fixesFor(client, file, code), title));
    await eventually(() => expect(errors(client, file), String(title)).toEqual([]));
  }
  expect((await client.request('gatepost/check')).verdict).toBe('passed');
});

test('a fix is offered only where it fits the buffer and clears the finding', async () => {
  const repo = new Repo(PUBLISHED).stage({ [FILE]: BROKEN });
  const client = await Client.start(repo.root);
  await client.open(FILE);
  const titles = async () => (await fixesFor(client, FILE, 'fence.breaking')).map((f) => f.title);
  expect((await titles()).join()).toMatch(/optional/i);
  expect((await titles()).join()).not.toMatch(/changeset|override/i);

  await client.type(FILE, BROKEN.replace('text:', 'source:'));
  expect(await titles()).toEqual([]);
  await client.save(FILE, PARSE);
  await eventually(() => expect(client.summary(FILE)).toEqual(['fence.breaking:1 index_only']));
  expect(await titles()).toEqual([]);

  // A fix lands on its line in a buffer that was typed in since the save, with its line ends.
  await client.save(FILE, BROKEN);
  await client.request('gatepost/check');
  await client.type(FILE, `\n\n${BROKEN}`);
  await eventually(() => expect(client.summary(FILE)).toEqual(['fence.breaking:3 staged']));
  const { edit } = named(await fixesFor(client, FILE, 'fence.breaking'), /optional/i);
  expect(edit.changes[client.uri(FILE)]).toMatchObject([{ range: { start: { line: 2 } } }]);
  repo.git('reset', '-q');
  await client.save(FILE, PARSE.replace('parse', 'read').replaceAll('\n', '\r\n'));
  await client.request('gatepost/check');
  await client.apply(named(await fixesFor(client, FILE, 'fence.breaking'), /deprecated/i));
  expect(repo.read(FILE)).toContain('@deprecated');
  expect(repo.read(FILE)).not.toMatch(/[^\r]\n/);
});

test('in a file that opens with unsaved edits, marks and versioned fixes land on its text', async () => {
  const saved = `// a\u2028b\n${BROKEN}`;
  const repo = new Repo(PUBLISHED).write({ [FILE]: saved });
  const capabilities = { workspace: { workspaceEdit: { documentChanges: true } } };
  const client = await Client.start(repo.root, { capabilities });
  const fixed = async (text, title, version) => {
    const [change] = named(await fixesFor(client, FILE, 'fence.breaking'), title).edit
      .documentChanges;
    expect(change.textDocument).toEqual({ uri: client.uri(FILE), version });
    return TextDocument.applyEdits(TextDocument.create('', '', 0, text), change.edits);
  };
  const typed = '// Typed\n'.repeat(4) + saved;
  await client.open(FILE, typed);
  expect(client.summary(FILE)).toEqual(['fence.breaking:6 unstaged']);
  expect(await fixed(typed, /optional/i, 1)).toBe(typed.replace('radix', 'radix?'));

  // This fix adds to the end of the file, which an edit elsewhere moves.
  const renamed = PARSE.replace('parse', 'read');
  await client.save(FILE, renamed);
  await client.type(FILE, `${renamed}// Typed`);
  expect(await fixed(`${renamed}// Typed`, /deprecated/i, 3)).toMatch(/\/\/ Typed\nexport \{/);

  // The finding stands until the save, but the alias must not be declared twice.
  await client.type(FILE, await fixed(`${renamed}// Typed`, /deprecated/i, 3));
  expect(named(await fixesFor(client, FILE, 'fence.breaking'), /deprecated/i)).toBeUndefined();
});

test('a squiggle weighs what the verdict does, wherever the break is declared', async () => {
  const repo = new Repo({ ...PUBLISHED, '.changeset/config.json': {} }).stage({ [FILE]: BROKEN });
  const client = await Client.start(repo.root, { panel: true });
  const expectBoth = async (verdict, severity, words) => {
    expect((await client.request('gatepost/check')).verdict).toBe(verdict);
    await eventually(() =>
      expect(client.diagnostics(FILE)).toMatchObject([
        { severity, message: expect.stringMatching(words) },
      ]),
    );
  };
  await client.open(FILE);
  expect(named(await fixesFor(client, FILE, 'fence.breaking'), /changeset/).title).toMatch(
    /stage that file/,
  );

  const major = { ...PUBLISHED['package.json'], version: '2.0.0' };
  repo.write({ 'package.json': major });
  await expectBoth('blocked', 1, /declaration is not staged/);
  repo.git('add', '.');
  repo.write({ 'package.json': PUBLISHED['package.json'] });
  await expectBoth('passed', 2, /\(staged\)/);

  repo.git('add', '.');
  await expectBoth('blocked', 1, /\(staged\)/);
  await client.connection.sendNotification('gatepost/message', {
    root: client.uri('.'),
    message: 'feat!: a',
  });
  await eventually(() => expect(client.state.repositories[0].verdict).toBe('passed'));
  await expectBoth('passed', 2, /\(staged\)/);
});
