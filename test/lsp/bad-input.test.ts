import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { APP, Repo, tempFolder } from '../support/repo';
import { Client, eventually, uriOf } from './client';
import { BROKEN, FILE, PUBLISHED, UNTESTED } from './samples';

const popUps = (client) => client.received('window/showMessage').map(({ message }) => message);

test('a folder that is no repository gets one message, and `git init` is noticed', async () => {
  const repo = new Repo().write({ 'a.txt': 'a\n' });
  fs.rmSync(repo.path('.git'), { recursive: true });
  const plain = await Client.start(repo.root);
  await eventually(() => expect(popUps(plain)).toEqual([expect.stringContaining('git init')]));
  await plain.connection.sendNotification('textDocument/didSave', {
    textDocument: { uri: plain.uri('a.txt') },
  });
  await expect(plain.request('gatepost/check')).rejects.toThrow('no git repository');

  repo.git('init', '-q');
  await plain.open('a.txt');
  expect(popUps(plain)).toHaveLength(1);
});

test('without git, the panel says what to install', async () => {
  const repo = new Repo(APP);
  const client = await Client.start(repo.root, { panel: true, env: { PATH: tempFolder() } });
  await eventually(() => expect(client.state.problem.message).toContain('Install git'));
  expect(popUps(client)).toEqual([]);
});

test('an invalid policy is marked on its line when saved, with no pop-up', async () => {
  const file = '.gatepost/config.json';
  const repo = new Repo({ ...APP, [file]: '{}\n' });
  const client = await Client.start(repo.root);
  await client.open(file);
  await client.save(file, '{\n  "coverage": {\n    "patch_flor": 50\n  }\n}\n');
  expect(client.summary(file)).toEqual(['could_not_judge:3']);
  expect(client.diagnostics(file)[0].message).toContain('patch_floor');

  await client.save(file, '{}\n');
  expect(client.summary(file)).toEqual([]);
  expect(popUps(client)).toEqual([]);
});

test('every error of every policy file is marked, and follows the typing', async () => {
  const [config, rules, tasks] = ['config.json', 'rules.md', 'tasks.json'].map(
    (name) => `.gatepost/${name}`,
  );
  const repo = new Repo(APP).stage({
    [config]: '{\n  "fencs": [],\n  "coverage": { "patch_floor": "high" }\n}\n',
    [rules]:
      '## forbidden/a\n- check: forbid\n\n## forbidden/b\n- check: forbid_paths\n- pahts: a\n',
    [tasks]: '{\n  "taks": []\n}\n',
  });
  const client = await Client.start(repo.root);
  const lines = (file) => client.diagnostics(file).map(({ range }) => range.start.line + 1);
  await client.open(config);
  expect(lines(config)).toEqual([2, 3]);
  expect(lines(rules)).toEqual(expect.arrayContaining([2, 6]));
  expect(lines(tasks)).toContain(2);

  await client.type(config, '{\n\n\n  "cary": []\n}\n');
  await eventually(() => expect(lines(config)).toEqual([4]));
  await client.save(config, '{}\n');
  expect(client.diagnostics(config)[0].message).toMatch(/fencs.*only in the staged text/);
});

test('documents that are no files, or lie in a repository that was not opened, are left alone', async () => {
  const [repo, other] = [new Repo(APP), new Repo(APP)];
  const client = await Client.start(repo.root, { panel: true });
  for (const uri of ['untitled:Untitled-1', uriOf(path.join(other.root, 'package.json'))]) {
    const textDocument = { uri, languageId: 'json', version: 1, text: '' };
    await client.connection.sendNotification('textDocument/didOpen', { textDocument });
    const position = { line: 0, character: 0 };
    expect(await client.request('textDocument/hover', { textDocument, position })).toBeNull();
  }
  await client.open('package.json');
  expect(client.state.repositories.map(({ root }) => root)).toEqual([uriOf(repo.root)]);
});

test('before the first commit, what is staged is judged', async () => {
  const repo = new Repo().stage({ ...APP, 'a.test.ts': "test.only('a', () => {});\n" });
  const client = await Client.start(repo.root);
  await client.open('a.test.ts');
  expect(client.summary('a.test.ts')).toEqual(['tests.focused:1 staged']);
});

test('a syntax error and a half-written report each get one squiggle, and hide nothing else', async () => {
  const repo = new Repo({ ...PUBLISHED, 'src/other.ts': 'export const a = 1;\n' });
  repo.stage({ [FILE]: BROKEN + UNTESTED });
  repo.write({ 'coverage/coverage-final.json': '{"src/index.ts":{"statementMap":{"0":' });
  const client = await Client.start(repo.root, { panel: true });
  await client.save('src/other.ts', 'export const a = (;\n');

  expect(client.summary('src/other.ts')).toEqual(['source.unparsable:1 unstaged']);
  expect(client.summary('coverage/coverage-final.json')).toEqual(['could_not_judge:1']);
  expect(client.summary(FILE)).toContain('fence.breaking:1 staged');
  expect(client.state.repositories[0]).toMatchObject({
    verdict: 'could_not_judge',
    error: expect.stringContaining('coverage-final.json'),
  });
  expect(popUps(client)).toEqual([]);

  repo.write({ 'coverage/coverage-final.json': null });
  await eventually(() => expect(client.state.repositories[0].verdict).toBe('blocked'));
  await eventually(() => expect(client.summary('coverage/coverage-final.json')).toEqual([]));
});

test('unmerged paths are told once, however often the user saves', async () => {
  const repo = new Repo({ 'a.txt': 'base\n' });
  repo.git('checkout', '-qb', 'other');
  repo.commit({ 'a.txt': 'theirs\n' }).git('checkout', '-q', 'main');
  repo.commit({ 'a.txt': 'ours\n' });
  expect(() => repo.git('merge', 'other')).toThrow();
  const client = await Client.start(repo.root);
  await eventually(() => expect(popUps(client)).toEqual([expect.stringContaining('unmerged')]));
  await client.save('a.txt', 'both\n');
  await client.save('a.txt', 'both, again\n');
  expect(popUps(client)).toHaveLength(1);
});
