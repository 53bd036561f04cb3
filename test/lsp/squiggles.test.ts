import { expect, test } from 'vitest';
import { APP, Repo } from '../support/repo';
import { Client, eventually } from './client';
import { BROKEN, FILE, PARSE, PUBLISHED, UNTESTED, writeReport } from './samples';

test('a fence shows on save, and follows staging, committing and branches without one', async () => {
  const repo = new Repo(PUBLISHED);
  const client = await Client.start(repo.root);
  const expectFences = (...summary) =>
    eventually(() => expect(client.summary(FILE, 'fence.')).toEqual(summary));
  await client.open(FILE);
  await client.save(FILE, BROKEN);

  const [squiggle] = client.diagnostics(FILE);
  expect(client.summary(FILE)).toEqual(['fence.breaking:1 unstaged']);
  expect(squiggle).toMatchObject({ severity: 1, source: 'gatepost' });
  expect(squiggle.message).toMatch(/\(not staged\)\nwas: .*\(text: string\).*\nnow: .*radix/);
  const { start, end } = squiggle.range;
  expect(BROKEN.slice(start.character, end.character)).toBe('radix: number');
  await eventually(async () =>
    expect((await client.hover(FILE, start)).contents.value).toMatch(/compiled before.*parse\(/s),
  );
  expect(await client.hover(FILE, { line: 1, character: 3 })).toBeNull();

  repo.git('add', FILE);
  await expectFences('fence.breaking:1 staged');
  const { value } = (await client.hover(FILE, start)).contents;
  expect(value).toContain(`gatepost override ${squiggle.data.id}`);

  await client.save(FILE, `// Two lines\n// of comment.\n${PARSE}`);
  expect(client.summary(FILE, 'fence.')).toEqual(['fence.breaking:1 index_only']);
  expect(client.diagnostics(FILE, 'fence.')[0].message).toContain('only in the staged text');

  await client.save(FILE, BROKEN);
  repo.git('reset', '-q');
  await expectFences('fence.breaking:1 unstaged');

  repo.git('commit', '-qam', 'Break it');
  await expectFences();
  // Moves the branch, and touches neither the index nor HEAD.
  repo.git('reset', '--soft', 'HEAD~');
  await expectFences('fence.breaking:1 staged');
  repo.git('branch', 'broken', 'ORIG_HEAD');
  repo.git('symbolic-ref', 'HEAD', 'refs/heads/broken');
  await expectFences();
  expect(client.received('window/showMessage')).toEqual([]);
});

test('in an app the signature informs, and the callers left behind block', async () => {
  const caller = "import { parse } from './index';\n\nparse('7');\n";
  const repo = new Repo({
    ...PUBLISHED,
    'package.json': APP['package.json'],
    'src/main.ts': caller,
  });
  const client = await Client.start(repo.root);
  await client.open(FILE);
  await client.save(FILE, BROKEN);
  expect(client.diagnostics(FILE)).toMatchObject([{ code: 'fence.internal', severity: 3 }]);
  const callers = () => client.summary('src/main.ts');
  await eventually(() => expect(callers()).toEqual(['fence.stale_caller:3 unstaged']));
  await eventually(() =>
    expect(client.diagnostics(FILE)[0].relatedInformation).toMatchObject([
      { location: { uri: client.uri('src/main.ts'), range: { start: { line: 2 } } } },
    ]),
  );
  // They do not blink while the next save is judged.
  await client.save(FILE, `\n${BROKEN}`);
  expect(callers()).toEqual(['fence.stale_caller:3 unstaged']);

  await client.save(FILE, PARSE);
  expect(client.diagnostics('src/main.ts')).toEqual([]);
});

test('coverage squiggles follow the index, the reports and the typing', async () => {
  const repo = new Repo(PUBLISHED);
  const client = await Client.start(repo.root);
  const expectCoverage = (...summary) =>
    eventually(() => expect(client.summary(FILE, 'coverage.')).toEqual(summary));
  await client.open(FILE);
  await client.save(FILE, PARSE + UNTESTED);
  expect(client.summary(FILE, 'coverage.')).toEqual([]);

  repo.git('add', FILE);
  await expectCoverage('coverage.missing:5 staged');
  const removeReports = writeReport(repo, { 2: 1, 5: 0 });
  await expectCoverage('coverage.patch_below_floor:5 staged', 'coverage.uncovered:5 staged');

  await client.type(FILE, `// Not saved yet.\r\n${PARSE}${UNTESTED}`);
  await expectCoverage('coverage.patch_below_floor:6 staged', 'coverage.uncovered:6 staged');
  const marks = (staged) => client.request('gatepost/marks', { uri: client.uri(FILE), staged });
  expect((await marks(false)).coverage.uncovered).toEqual([5]);
  expect((await marks(true)).coverage.uncovered).toEqual([4]);

  // The new function is unstaged and unmeasured, and stays bare.
  await client.save(FILE, UNTESTED.replace('twice', 'thrice').replace('2', '3') + PARSE + UNTESTED);
  expect(client.summary(FILE, 'coverage.')).toEqual([
    'coverage.patch_below_floor:8 staged',
    'coverage.uncovered:8 staged',
  ]);

  repo.git('reset', '-q');
  await expectCoverage('coverage.uncovered:8 unstaged');
  removeReports();
  await expectCoverage();
});

test('a report at a configured glob is noticed, in a language with no fences', async () => {
  const config = { coverage: { reports: ['reports/**/*.info'] } };
  const repo = new Repo({ '.gatepost/config.json': config, '.gitignore': 'reports\n' });
  repo.stage({ 'app/größe #1.py': 'def size():\n    return 1\n' });
  const client = await Client.start(repo.root);
  await client.open('app/größe #1.py');
  writeReport(repo, { 1: 1, 2: 0 }, { source: 'app/größe #1.py', to: 'reports/a/unit.info' });
  await eventually(() =>
    expect(client.summary('app/größe #1.py')).toEqual([
      'coverage.patch_below_floor:2 staged',
      'coverage.uncovered:2 staged',
    ]),
  );
});

test("a deleted file's finding stands on a file that can be opened", async () => {
  const index = "export * from './parse';\n";
  const config = { scope: { forbidden_files: ['notes.txt'] } };
  const repo = new Repo({ ...PUBLISHED, [FILE]: index, 'src/parse.ts': PARSE, 'notes.txt': 'a\n' });
  repo.commit({ '.gatepost/config.json': config });
  repo.stage({ [FILE]: 'export {};\n', 'src/parse.ts': null, 'notes.txt': null });
  const client = await Client.start(repo.root, { panel: true });
  await client.open(FILE);

  const shown = ['package.json', FILE].flatMap((file) => client.diagnostics(file));
  expect(shown.map(({ code }) => code).sort()).toEqual(['fence.breaking', 'scope.forbidden']);
  expect(client.diagnostics('package.json', 'scope.')[0].message).toMatch(/^notes\.txt: /);
  const { findings } = client.state.repositories[0];
  expect(findings.find(({ path }) => path === 'notes.txt').location.gone).toBe(true);
});

test('after a burst of saves, the last one is on show', async () => {
  const repo = new Repo(PUBLISHED);
  const client = await Client.start(repo.root);
  await client.open(FILE);
  const texts = Array.from({ length: 40 }, (_, n) => '\n'.repeat(n) + (n % 2 ? BROKEN : PARSE));
  await Promise.all(texts.map((text) => client.save(FILE, text)));
  await eventually(() => expect(client.summary(FILE)).toEqual(['fence.breaking:40 unstaged']));
  await client.request('gatepost/check');
  expect(client.summary(FILE)).toEqual(['fence.breaking:40 unstaged']);
});

test("another program's edit to a closed file shows when the client reports it", async () => {
  const repo = new Repo(PUBLISHED);
  const client = await Client.start(repo.root);
  await client.open('package.json');
  repo.write({ [FILE]: BROKEN });
  await client.connection.sendNotification('workspace/didChangeWatchedFiles', {
    changes: [{ uri: client.uri(FILE), type: 2 }],
  });
  await eventually(() => expect(client.summary(FILE)).toEqual(['fence.breaking:1 unstaged']));
});

test.each([
  ['vue', '<script setup lang="ts">', (call) => `<template>{{ ${call} }}</template>`],
  ['svelte', '<script lang="ts">', (call) => `<p>{${call}}</p>`],
])('a .%s file gets squiggles on save, in its template too', async (extension, tag, markup) => {
  const file = `src/Count.${extension}`;
  const component = (call) =>
    `${tag}\nimport { parse } from './index';\n</script>\n${markup(call)}\n`;
  const manifest = APP['package.json'];
  const repo = new Repo({
    ...PUBLISHED,
    'package.json': manifest,
    [file]: component("parse('7')"),
  });
  const client = await Client.start(repo.root);
  await client.open(file);
  await client.save(FILE, BROKEN);
  await eventually(() => expect(client.summary(file)).toEqual(['fence.stale_caller:4 unstaged']));
  expect(client.diagnostics(file)[0].range.start.character).toBe(markup('parse').indexOf('parse'));
  await client.save(file, component("parse('7', 10)"));
  await eventually(() => expect(client.summary(file)).toEqual([]));
});
