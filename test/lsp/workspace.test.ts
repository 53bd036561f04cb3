import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Uris } from '../../server/src/lsp/uris';
import { shortName } from '../../server/src/lsp/workspace';
import { Repo, tempFolder } from '../support/repo';
import { Client, eventually, uriOf } from './client';

const POLICY = { '.gatepost/config.json': { scope: { forbidden_files: ['**/secret.txt'] } } };
const SECRET = { 'app/secret.txt': 'a\n' };
const verdicts = (client) =>
  Object.fromEntries(client.state.repositories.map(({ root, verdict }) => [root, verdict]));

test('folders come and go: one below its repository, one a linked worktree', async () => {
  const repo = new Repo({ ...POLICY, 'app/a.txt': '' });
  const linked = path.join(tempFolder(), 'linked');
  repo.git('worktree', 'add', '-q', linked);
  const capabilities = { workspace: { workspaceFolders: true } };
  const client = await Client.start(repo.path('app'), { panel: true, capabilities });
  const change = (event) =>
    client.connection.sendNotification('workspace/didChangeWorkspaceFolders', {
      event: { added: [], removed: [], ...event },
    });
  const folders = [{ uri: uriOf(linked), name: 'linked' }];
  const secret = path.join(linked, 'app/secret.txt');

  await change({ added: folders });
  await eventually(() => expect(verdicts(client)[uriOf(linked)]).toBe('nothing_staged'));
  fs.writeFileSync(secret, 'a\n');
  repo.git('-C', linked, 'add', '.');
  const expected = { [uriOf(repo.root)]: 'nothing_staged', [uriOf(linked)]: 'blocked' };
  await eventually(() => expect(verdicts(client)).toEqual(expected));
  await eventually(() => expect(client.summary(secret)).toEqual(['scope.forbidden:1 staged']));

  await change({ removed: folders });
  await eventually(() => expect(Object.keys(verdicts(client))).toEqual([uriOf(repo.root)]));
  await eventually(() => expect(client.summary(secret)).toEqual([]));
});

test('a repository inside the folder is found, and a link keeps the spelling of the editor', async () => {
  const repo = new Repo(POLICY).stage(SECRET);
  const link = path.join(tempFolder(), 'link');
  fs.symlinkSync(path.dirname(repo.root), link, 'junction');
  const client = await Client.start(link);
  await eventually(() =>
    expect(client.summary('my repo/app/secret.txt')).toEqual(['scope.forbidden:1 staged']),
  );
});

test('a file that is staged and then edited has one squiggle, not two', async () => {
  const repo = new Repo(POLICY).stage(SECRET);
  const client = await Client.start(repo.root, { panel: true });
  await client.save('app/secret.txt', 'b\n');
  const { id } = client.state.repositories[0].findings[0];
  expect(client.diagnostics('app/secret.txt')).toMatchObject([{ data: { id, staging: 'staged' } }]);
});

test('Windows paths and URIs', () => {
  const uris = new Uris('win32');
  expect(uris.learn('file:///q%3A/My%20Work/')).toBe('Q:\\My Work');
  expect(uris.fileOf('file:///Q:/My%20Work/a.ts')).toBe('Q:\\My Work\\a.ts');
  expect(uris.uriOf('Q:\\My Work\\src\\a#1.ts')).toBe('file:///q%3A/My%20Work/src/a%231.ts');
  expect(uris.uriOf('R:\\a.ts')).toBe('file:///R:/a.ts');
  expect(uris.within('Q:\\My Work', 'q:\\my work\\src\\a.ts')).toBe('src/a.ts');
  expect(uris.within('Q:\\My Work', 'Q:\\My Workshop\\a.ts')).toBeUndefined();
  expect(uris.within('Q:\\My Work', 'R:\\My Work\\a.ts')).toBeUndefined();
  expect(uris.within('Q:\\', 'Q:\\a.ts')).toBe('a.ts');
  expect(uris.uriOf('q:\\MY WORK\\a.ts')).toBe('file:///q%3A/My%20Work/a.ts');
  expect(uris.among(new Map([['Src/A.ts', 1]]), 'src/a.ts')).toBe('Src/A.ts');
  expect(uris.fileOf('file://server/share/a.ts')).toBe('\\\\server\\share\\a.ts');
  expect(uris.within('\\\\SERVER\\share', '\\\\server\\share\\a.ts')).toBe('a.ts');
  expect(uris.fileOf('untitled:Untitled-1')).toBeUndefined();
});

test('macOS takes other letter cases and decomposed accents for the same file, and Linux does not', () => {
  const [composed, decomposed] = ['NFC', 'NFD'].map((form) => 'café'.normalize(form));
  const names = new Map([[`${composed}.ts`, 1]]);
  const mac = new Uris('darwin');
  mac.learn(`file:///work/${encodeURI(decomposed)}`);
  expect(mac.within(`/Work/${composed}`, `/work/${decomposed}/src/a.ts`)).toBe('src/a.ts');
  expect(mac.uriOf(`/work/${composed}/a.ts`)).toBe(`file:///work/${encodeURI(decomposed)}/a.ts`);
  expect(mac.among(names, `${decomposed}.TS`)).toBe(`${composed}.ts`);

  const linux = new Uris('linux');
  expect(linux.within(`/work/${composed}`, `/work/${decomposed}/a.ts`)).toBeUndefined();
  expect(linux.among(names, `${composed}.TS`)).toBe(`${composed}.TS`);
});

test('repositories are named by as many folders as tell them apart', () => {
  const roots = ['C:\\a\\api', 'C:\\b\\api', 'D:\\b\\api', 'C:\\web'];
  const names = roots.map((root) => shortName(root, roots, path.win32.sep));
  expect(names).toEqual(['a/api', 'C:/b/api', 'D:/b/api', 'web']);
});
