import fs from 'node:fs';
import { expect, test } from 'vitest';
import { APP, codes, Repo } from '../../support/repo';

const lcov = (file, counts, extra = '') =>
  `SF:${file}\n${counts.map((count, at) => `DA:${at + 1},${count}\n`).join('')}${extra}end_of_record\n`;
const check = (repo, options?) => repo.check({ only: ['coverage'], ...options });
const linesOf = async (repo, options?) => (await check(repo, options)).coverage.files[0];
const date = (repo, file, seconds) =>
  fs.utimesSync(repo.path(file), Date.now() / 1000 + seconds, Date.now() / 1000 + seconds);
const staged = (files?) => new Repo({ ...APP, ...files }).stage({ 'src/a.js': 'one();\ntwo();\n' });

test('line numbers are carried from the measured text to the staged one', async () => {
  const repo = staged().write({ 'src/a.js': 'debug();\none();\nTWO();\n' });
  repo.write({ 'coverage/lcov.info': lcov('src/a.js', [0, 1, 1]) });
  expect(await linesOf(repo)).toMatchObject({ covered: [1], uncovered: [], unknown: [2] });
});

test('an edit after the report is unknown, unless the gate saw the text before', async () => {
  const repo = staged().write({ 'coverage/lcov.info': lcov('src/a.js', [1, 1]) });
  date(repo, 'src/a.js', 5);
  expect(codes(await check(repo))).toEqual(['coverage.patch_below_floor', 'coverage.stale']);
  expect(codes(await check(repo, { assumeFresh: true }))).toEqual([]);

  date(repo, 'src/a.js', -5);
  await check(repo);
  date(repo.write({ 'src/a.js': 'other();\n' }), 'src/a.js', 5);
  expect(await linesOf(repo)).toMatchObject({ covered: [1, 2] });
});

test('a file that was unstaged when the gate first saw the report is remembered too', async () => {
  const repo = new Repo(APP).stage({ 'notes.md': 'x\n' }).write({ 'src/a.js': 'one();\n' });
  await check(repo.write({ 'coverage/lcov.info': lcov('src/a.js', [1]) }));
  date(repo.stage({ 'src/a.js': '// Later.\none();\n' }), 'src/a.js', 5);
  expect(await linesOf(repo)).toMatchObject({ covered: [2] });
});

test('a report older than the base commit blocks nothing, even when it is damaged', async () => {
  for (const text of [lcov('src/a.js', [0, 0]), lcov('src/b.js', [1]), 'SF:cut']) {
    const repo = staged({ 'src/b.js': 'b();\n' }).write({ 'coverage/lcov.info': text });
    date(repo, 'coverage/lcov.info', -3600);
    expect(codes(await check(repo))).toEqual(['coverage.missing']);
  }
});

test('a half-written report cannot be judged, but is not read for a change with no source', async () => {
  const repo = new Repo(APP)
    .stage({ 'notes.md': 'x\n' })
    .write({ 'coverage/lcov.info': 'SF:src/a.js\nDA:1' });
  expect((await check(repo)).passed).toBe(true);
  await expect(check(repo.stage({ 'src/a.js': 'a();\n' }))).rejects.toThrow(
    /coverage\/lcov\.info cannot be read/,
  );
});

test('an omitted file is uncovered beside measured ones, and missing elsewhere', async () => {
  const repo = staged({ 'src/b.js': 'b();\n' });
  repo.stage({
    'scripts/c.js': 'c();\n',
    'src/a.test.js': 'd();\n',
    'vite.config.js': 'e();\n',
    'build/f.js': 'f();\n',
    'tool.py': 'g()\n',
  });
  const report = await check(repo.write({ 'coverage/lcov.info': lcov('src/b.js', [1]) }));
  expect(report.findings.map(({ code, path }) => [code, path])).toEqual([
    ['coverage.patch_below_floor', 'src/a.js'],
    ['coverage.missing', 'scripts/c.js'],
    ['coverage.uncovered', 'src/a.js'],
    ['coverage.missing', 'tool.py'],
  ]);
});

test('a line or a branch that ran in any shard has run', async () => {
  const repo = staged().write({
    'coverage/1/lcov.info': lcov('src/a.js', [1, 0], 'BRDA:1,0,0,1\nBRDA:1,0,1,0\n'),
    'coverage/2/lcov.info': lcov(
      '/ci/other/src/a.js',
      [1, 1],
      'BRDA:1,0,0,0\nBRDA:1,0,1,1\nBRDA:2,1,0,0\n',
    ),
  });
  expect(await linesOf(repo)).toMatchObject({ covered: [1], partial: [2], uncovered: [] });
});

test('a path that fits two files equally is matched to neither', async () => {
  const repo = new Repo({
    ...APP,
    'api/package.json': { name: 'api' },
    'web/package.json': { name: 'web' },
    'web/src/a.js': 'w();\n',
  });
  repo.stage({ 'api/src/a.js': 'a();\n' }).write({ 'coverage/lcov.info': lcov('src/a.js', [1]) });
  expect(codes(await check(repo))).toEqual(['coverage.missing']);
  repo.write({ 'api/coverage/lcov.info': lcov('/app/src/a.js', [1]) });
  expect(await linesOf(repo)).toMatchObject({ path: 'api/src/a.js', covered: [1] });
});

test('a file from another machine that only ends like ours lends it nothing', async () => {
  const repo = staged().write({
    'coverage/lcov.info': lcov('/ci/gone/src/a.js', [1, 1]) + lcov('/ci/src/a.js', [0, 0]),
  });
  expect(await linesOf(repo)).toMatchObject({ uncovered: [1, 2] });
});

test('a report from before a rename still describes the file', async () => {
  const repo = new Repo({ ...APP, 'src/old.js': 'one();\ntwo();\nthree();\n' });
  repo
    .write({ 'src/old.js': 'one();\ntwo();\nthree();\nfour();\n' })
    .write({ 'coverage/lcov.info': lcov('src/old.js', [1, 1, 1, 1]) });
  repo.git('mv', 'src/old.js', 'src/new.js');
  repo.git('add', '-A');
  expect(await linesOf(repo)).toMatchObject({ path: 'src/new.js', covered: [4] });
});

test('totals are held against the floor and the base', async () => {
  const repo = staged({
    '.gatepost/config.json': { coverage: { total_floor: 60 } },
    'src/b.js': 'b();\nc();\n',
  });
  repo.write({
    'coverage/lcov.info': lcov('src/a.js', [1, 1]) + lcov('src/b.js', [0, 0]),
    'base.info': lcov('src/b.js', [1, 1]),
  });
  const report = await check(repo, { baseCoverage: repo.path('base.info') });
  expect(codes(report)).toEqual(['coverage.below_floor', 'coverage.regression']);
  expect(report.findings[1].detail).toContain('from 100% to 50%');
});
