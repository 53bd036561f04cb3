import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo';

async function changedLines(repo, options?) {
  const { change } = await repo.judge({ ...options, only: [] });
  return Object.fromEntries(change.files.map((file) => [file.path, file.changedLines()]));
}

const TEN = Array.from({ length: 10 }, (_, at) => `line ${at}\n`).join('');

test('the index, the working tree and a branch are three targets', async () => {
  const repo = new Repo({ 'a.txt': 'a\n', '.gitignore': 'ignored.txt\n' });
  repo.git('switch', '-qc', 'topic');
  repo.commit({ 'a.txt': 'a\nb\n' }).stage({ 'a.txt': 'a\nb\nc\n' });
  repo.write({
    'a.txt': 'd\na\nb\nc\n',
    'new "größe".txt': 'x\n',
    'ignored.txt': 'x\n',
    'draft.txt': 'x\n',
  });
  repo.git('add', '-N', 'draft.txt');

  expect(await changedLines(repo)).toEqual({ 'a.txt': [3] });
  expect(await changedLines(repo, { amend: true })).toEqual({ 'a.txt': [2, 3] });
  expect(await changedLines(repo, { base: 'main' })).toEqual({ 'a.txt': [2] });
  expect(await changedLines(repo, { target: 'worktree' })).toEqual({
    'a.txt': [1, 4],
    'new "größe".txt': [1],
    'draft.txt': [1],
  });
});

test.each(['sha1', 'sha256'])('before the first %s commit every line is new', async (format) => {
  const repo = new Repo();
  fs.rmSync(repo.path('.git'), { recursive: true });
  repo.git('init', '-q', `--object-format=${format}`);
  expect((await repo.check()).base).toBeNull();
  expect(await changedLines(repo.stage({ 'a.txt': 'a\nb' }))).toEqual({ 'a.txt': [1, 2] });
});

test('renames are followed, staged or not, whatever git is set to show', async () => {
  const repo = new Repo({ 'a.txt': TEN, '.gitattributes': '*.txt -diff\n' });
  for (const setting of ['diff.renames=false', 'diff.external=true', 'color.ui=always'])
    repo.git('config', ...setting.split('='));
  repo.write({ 'a.txt': null, 'b.txt': `${TEN}more\n` });
  expect(await changedLines(repo, { target: 'worktree' })).toEqual({ 'b.txt': [11] });
  repo.git('add', '-A');
  expect(await changedLines(repo)).toEqual({ 'b.txt': [11] });
});

test('line ends, a byte-order mark and UTF-16 change no line', async () => {
  const repo = new Repo({ 'a.txt': TEN, 'b.txt': TEN });
  repo.stage({
    'a.txt': `\ufeff${TEN.replaceAll('\n', '\r\n')}`,
    'b.txt': Buffer.from(`\ufeff${TEN}`, 'utf16le'),
  });
  expect(await changedLines(repo)).toEqual({ 'a.txt': [], 'b.txt': [] });
});

test('a snapshot never shows an edit that git was told to overlook', async () => {
  const repo = new Repo({ 'a.txt': 'staged\n' });
  repo.git('update-index', '--assume-unchanged', 'a.txt');
  const { change } = await repo.write({ 'a.txt': 'hidden\n' }).judge();
  expect(change.target.read('a.txt')).toBe('staged\n');
});

test('files outside a sparse checkout are not deletions', async () => {
  const repo = new Repo({ 'in/a.txt': 'a\n', 'out/b.txt': 'b\n' });
  repo.git('sparse-checkout', 'set', '--cone', '--sparse-index', 'in');
  const { change } = await repo.judge({ target: 'worktree' });
  expect([change.files, change.target.read('out/b.txt')]).toEqual([[], 'b\n']);
});

test('a conflict cannot be judged, and its resolution counts only what is new to both sides', async () => {
  const repo = new Repo({ 'a.txt': `base\n${TEN}` });
  repo.git('switch', '-qc', 'side');
  repo.commit({ 'a.txt': `side\n${TEN}theirs\n`, 'b.txt': 'theirs\n' }).git('switch', '-q', 'main');
  expect(() => repo.commit({ 'a.txt': `main\n${TEN}` }).git('merge', 'side')).toThrow();
  await expect(repo.check()).rejects.toThrow(/unmerged paths: a\.txt/);
  expect(await changedLines(repo.stage({ 'a.txt': `both\n${TEN}theirs\n` }))).toEqual({
    'a.txt': [1],
  });
});

test('a check needs no lock, and leaves the index and the object store alone', async () => {
  const repo = new Repo({ 'a.txt': 'a\n' }).write({ 'a.txt': 'b\n', '.git/index.lock': '' });
  const index = fs.readFileSync(repo.path('.git/index'));
  await repo.check({ target: 'worktree' });
  expect(fs.readFileSync(repo.path('.git/index'))).toEqual(index);
  expect(() => repo.git('cat-file', '-e', repo.git('hash-object', 'a.txt'))).toThrow();
});

test('a base that is unknown, or out of a shallow clone’s reach, is named', async () => {
  const repo = new Repo({ 'a.txt': 'a\n' });
  await expect(repo.check({ base: '--all' })).rejects.toThrow('"--all" is not a commit');
  repo.git('switch', '-q', '--orphan', 'other');
  await expect(repo.commit({ 'b.txt': 'b\n' }).check({ base: 'main' })).rejects.toThrow(
    'share no history',
  );
  repo.write({ '.git/shallow': `${repo.git('rev-parse', 'HEAD')}\n` });
  await expect(repo.check({ base: 'main' })).rejects.toThrow('--unshallow');
});

test('a source file over the limit is refused, never passed', async () => {
  const repo = new Repo({ 'a.txt': 'a\n' }).stage({
    'src/huge.ts': `// ${'x'.repeat(17 * 1024 * 1024)}\n`,
  });
  await expect(repo.check()).rejects.toThrow(/huge\.ts is over the limit of 16 MB/);
});
