import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codes, LIBRARY, Repo, tempFolder } from '../support/repo';

const source = (text) => ({ 'src/index.ts': text });

test('a repeated run gives the same report, and loads no compiler', () => {
  const manifest = { ...LIBRARY['package.json'], scripts: { test: 'node --test' } };
  const repo = new Repo({
    ...LIBRARY,
    'package.json': manifest,
    'a.test.js': '',
    ...source('export const a = (n: number) => n;\n'),
  }).stage({ ...source('export const a = (n: string) => n;\n'), 'a.test.js': '// None.\n' });
  const probe = path.join(tempFolder(), 'probe.cjs');
  fs.writeFileSync(
    probe,
    `const fs = require('node:fs'), read = fs.readFileSync;
    fs.readFileSync = (file, ...rest) => {
      if (/compiler\\.js$/.test(file)) console.error('compiler');
      return read(file, ...rest);
    };`,
  );
  const env = { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(probe)}` };
  const check = () => repo.cli(['check', '--run', '--format', 'json'], { env });
  const { stdout, stderr } = check();
  expect([stdout, stderr]).toEqual([expect.stringContaining('fence.breaking'), 'compiler\n']);
  expect(check()).toMatchObject({ stdout, stderr: '' });
});

test('a kept result gives way to a message, a file on disk, a report, and damage', async () => {
  const repo = new Repo({ ...LIBRARY, ...source('export const a = 1;\n') });
  repo.stage(source("import './late';\nconsole.log(1);\n"));
  expect(codes(await repo.check())).toEqual([
    'fence.breaking',
    'source.missing_import',
    'coverage.missing',
  ]);
  expect((await repo.check({ message: 'feat!: drop a' })).findings).toContainEqual(
    expect.objectContaining({ code: 'fence.breaking', severity: 'warn' }),
  );
  await repo.check();
  expect(codes(await repo.write({ 'src/late.ts': '' }).check())).toContain(
    'source.unstaged_import',
  );

  const percentWith = async (hits) => {
    repo.write({ 'coverage/lcov.info': `SF:src/index.ts\nDA:2,${hits}\nend_of_record\n` });
    return (await repo.check({ assumeFresh: true })).coverage.percent;
  };
  expect([await percentWith(0), await percentWith(10)]).toEqual([0, 100]);
  const whole = await repo.check();
  for (const name of fs.readdirSync(repo.path('.git/gatepost/cache')))
    fs.appendFileSync(repo.path(`.git/gatepost/cache/${name}`), 'x');
  expect(await repo.check()).toEqual(whole);
});
