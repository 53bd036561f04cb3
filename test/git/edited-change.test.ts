import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { Repo } from '../support/repo';

const LONG = 'a line\n'.repeat(20);
const described = ({ files, target, isEmpty }) => ({
  isEmpty,
  texts: target
    .list()
    .toSorted()
    .map((path) => [path, target.blobId(path), target.read(path)]),
  files: files.map((file) => [
    file.status,
    file.oldPath,
    file.path,
    file.fingerprint,
    file.changedLines(),
  ]),
});

test.each([
  ['an unchanged file', { 'same.md': 'new\n' }],
  ['a changed file', { 'edited.md': 'again\n' }],
  ['a file that goes back to the base', { 'edited.md': 'old\n' }],
  ['an added and a renamed file', { 'added.md': 'more\n', 'moved.md': `${LONG}more\n` }],
  ['a file that git has not seen', { 'fresh.md': 'new\n' }],
])('edits of %s give the change that git gives', async (_, texts) => {
  const repo = new Repo({ 'same.md': 'same\n', 'edited.md': 'old\n', 'old.md': LONG });
  repo.write({ 'edited.md': 'edited\n', 'added.md': 'added\n', 'old.md': null, 'moved.md': LONG });
  const gate = await Gate.open(repo.root);
  const changeOf = async (edits?) => (await gate.check({ target: 'worktree', edits })).change;
  const since = await changeOf();
  repo.write(texts);
  const files = new Map(Object.keys(texts).map((file) => [file, fs.readFileSync(repo.path(file))]));
  expect(described(await changeOf({ since, files }))).toEqual(described(await changeOf()));
});
