import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import { brief, judge, PUBLISHED } from '../../support/fences';

test('a stored comparison that is missing, stale or damaged changes no verdict', () => {
  const installed = (type) => ({
    'node_modules/shapes/index.d.ts': `export interface A { a: 1 }\nexport interface B { a: ${type} }`,
  });
  const index = (name) => ({
    'src/index.ts': `import type * as s from 'shapes';\nexport declare function f(a: s.${name}): void;`,
  });
  const others = Array.from({ length: 120 }, (_, at) => [
    `src/m${at}.ts`,
    `export const m = ${at};`,
  ]);
  const repo = new Repo({ ...PUBLISHED, ...index('A'), ...Object.fromEntries(others) })
    .stage(index('B'))
    .write(installed('2'));
  const check = () => repo.cli(['check', '--format', 'json']).stdout;
  const first = check();
  expect(first).toContain('fence.breaking');

  const folder = path.join(repo.root, '.git/gatepost/cache');
  const stored = () => fs.readdirSync(folder).map((name) => path.join(folder, name));
  const stamps = () => stored().map((file) => fs.statSync(file).mtimeMs);
  const written = stamps();
  expect(fs.readdirSync(folder)).toEqual(expect.arrayContaining(['result-fences', 'imports']));
  expect(check()).toBe(first);
  expect(stamps()).toEqual(written);

  for (const file of stored())
    fs.writeFileSync(
      file,
      fs.readFileSync(file, 'latin1').replace('public', 'publik').slice(0, -1),
      'latin1',
    );
  expect(check()).toBe(first);

  repo.write(installed('1'));
  expect(check()).not.toContain('fence.breaking');
});

test('a large script that nothing leads to is only checked for its syntax', async () => {
  const bundle = (name) => `export function ${name}(){}${'void 0;'.repeat(20_000)}`;
  const before = {
    ...PUBLISHED,
    'src/index.ts': "export * from './used.js';",
    'src/used.js': bundle('a'),
    'src/loose.js': bundle('b'),
  };
  const after = {
    'src/used.js': bundle('c'),
    'src/loose.js': bundle('d'),
    'src/broken.js': `${bundle('e')}{`,
  };
  expect(brief(await judge(before, after))).toEqual(['breaking a', 'unparsable']);
});

test('a minified script with thousands of names in one statement is compared', async () => {
  const names = Array.from({ length: 3000 }, (_, index) => `v${index}=()=>[${index}]`).join();
  const script = (value) => ({ 'src/index.js': `var ${names},a=${value};export{a}` });
  const before = { ...PUBLISHED, ...script('1') };
  expect(brief(await judge(before, script('""')))).toEqual(['breaking a']);
}, 10_000);
