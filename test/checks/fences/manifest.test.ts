import { expect, test } from 'vitest';
import { brief, judge, PRIVATE, PUBLISHED, worstOf } from '../../support/fences';

const dual = { import: './dist/index.mjs', require: './dist/index.cjs' };
const script = './dist/index.js';
const CASES = {
  breaking: [
    [
      { type: 'module', exports: { ...dual, require: './dist/index.umd.js' } },
      { type: 'module', exports: { import: dual.import } },
    ],
    [{ exports: dual }, { exports: { import: dual.import } }],
    [{ exports: dual }, { exports: { require: dual.require } }],
    [{ exports: dual }, { exports: dual.import }],
    [{ main: script }, { main: script, type: 'module' }],
    [{ main: script }, { exports: { import: script } }],
    [{ exports: { '.': script, './style.css': './style.css' } }, { exports: script }],
    [{ exports: { types: './types/index.d.ts', default: script } }, { exports: script }],
    [
      { main: script, types: 'types/index.d.ts' },
      { exports: script, types: 'types/index.d.ts' },
    ],
    [{ bin: { a: 'a.js', b: 'b.js' } }, { bin: { a: 'a.js' } }],
    [{ bin: 'cli.js' }, {}],
  ],
  risky: [
    [{ engines: { node: '>=18' } }, { engines: { node: '>=20' } }],
    [{}, { engines: { node: '>=20' } }],
    [{ peerDependencies: { a: '^1 || ^2' } }, { peerDependencies: { a: '^2' } }],
    [{}, { peerDependencies: { a: '^2' } }],
    [{ main: script }, { main: script, exports: script }],
    [
      { type: 'module', exports: script },
      { type: 'module', exports: { import: script } },
    ],
    [
      { main: script, engines: { node: '>=24' } },
      { main: script, engines: { node: '>=24' }, type: 'module' },
    ],
    [{ exports: { types: './dist/index.d.ts', ...dual } }, { exports: dual }],
  ],
  nothing: [
    [{ exports: { import: dual.import } }, { exports: dual }],
    [{ exports: dual }, { exports: { node: dual, default: dual.import } }],
    [
      { exports: dual },
      { type: 'module', exports: { import: script, require: './dist/cjs/index.js' } },
    ],
    [{ exports: { types: './dist/index.d.ts', default: script } }, { exports: script }],
    [
      { main: script, svelte: script },
      { main: script, svelte: script, type: 'module' },
    ],
    [{ engines: { node: '>=20' } }, { engines: { node: '>=18' } }],
    [{ peerDependencies: { a: '^1' } }, { peerDependencies: { a: '^1 || ^2' } }],
    [{}, { peerDependencies: { a: '^2' }, peerDependenciesMeta: { a: { optional: true } } }],
    [{ private: true, bin: 'cli.js' }, { private: true }],
  ],
};

test('a change to package.json is judged by what it does to those who install the package', async () => {
  const cases = Object.entries(CASES).flatMap(([level, pairs]) =>
    pairs.map((pair) => ({ level, pair })),
  );
  const side = (which) =>
    Object.fromEntries(
      cases.flatMap(({ pair }, at) => [
        [`packages/p${at}/package.json`, { name: `p${at}`, version: '1.0.0', ...pair[which] }],
        [`packages/p${at}/src/index.ts`, 'export const one = 1;'],
      ]),
    );
  const findings = await judge({ ...PRIVATE, ...side(0) }, side(1));
  const found = (at) => worstOf(findings.filter((finding) => finding.package === `p${at}`));
  expect(cases.map(({ pair }, at) => [found(at), pair])).toEqual(
    cases.map(({ level, pair }) => [level, pair]),
  );
});

test('a major version declares a break of the manifest', async () => {
  const side = (version, more) => ({ 'package.json': { name: 'tool', version, ...more } });
  expect(await judge(side('1.0.0', { bin: 'cli.js' }), side('2.0.0'))).toMatchObject([
    {
      code: 'fence.breaking',
      severity: 'warn',
      detail: expect.stringContaining('The command `tool` was removed.'),
    },
  ]);
});

test('a sibling that imports a subpath which left `exports` is a stale caller', async () => {
  const core = (more) => ({
    'core/package.json': { name: 'core', private: true, exports: { '.': './index.ts', ...more } },
  });
  const before = {
    ...PRIVATE,
    ...core({ './testing': './testing.ts' }),
    'core/index.ts': 'export const a = 1;',
    'core/testing.ts': 'export const fake = 1;',
    'app/package.json': { name: 'app', private: true },
    'app/a.test.ts': "import { a } from 'core';\nimport { fake } from 'core/testing';",
  };
  expect(await judge(before, core())).toMatchObject([
    { code: 'fence.stale_caller', path: 'app/a.test.ts', line: 2 },
  ]);
});

test('a deleted `export *` from a package that is not installed is risky', async () => {
  const before = {
    ...PUBLISHED,
    'src/index.ts': "export * from './a';",
    'src/a.ts': "export const a = 1;\nexport * from 'absent';",
  };
  expect(await judge(before, { 'src/a.ts': 'export const a = 1;' })).toMatchObject([
    {
      code: 'fence.risky',
      path: 'src/a.ts',
      detail: expect.stringContaining("`export * from 'absent'` was removed"),
    },
  ]);
  const moved = {
    'src/a.ts': 'export const a = 1;',
    'src/index.ts': "export * from './a';\nexport * from 'absent';",
  };
  expect(await judge(before, moved)).toEqual([]);
});

test('so is one that now gives only types, at any step of the way', async () => {
  const stars = (outer, inner) => ({
    'src/index.ts': `export ${outer} from './a';`,
    'src/a.ts': `export ${inner} from 'absent';`,
  });
  const [values, types] = [stars('*', '*'), stars('*', 'type *')];
  const risky = (path) => [
    { code: 'fence.risky', path, detail: expect.stringContaining('now gives only types') },
  ];
  const before = { ...PUBLISHED, ...values };
  expect(await judge(before, types)).toMatchObject(risky('src/a.ts'));
  expect(await judge(before, stars('type *', '*'))).toMatchObject(risky('src/index.ts'));
  expect(await judge({ ...PUBLISHED, ...types }, values)).toEqual([]);
});

test('a JSON module is judged by its type', async () => {
  const before = {
    ...PUBLISHED,
    'src/index.ts': "import colors from './colors.json';\nexport const palette = colors;",
    'src/use.ts': "import colors from './colors.json';\ncolors.red.length;",
    'src/colors.json': '{\n  "blue": "#00f",\n  "red": "#f00"\n}',
  };
  expect(await judge(before, { 'src/colors.json': { blue: 'blue', red: 'red' } })).toEqual([]);
  const findings = await judge(before, { 'src/colors.json': '{\n  "blue": "#00f"\n}' });
  expect(findings.filter(({ severity }) => severity === 'block')).toMatchObject([
    { code: 'fence.breaking', path: 'src/colors.json' },
    { code: 'fence.stale_caller', path: 'src/use.ts', line: 2 },
  ]);
});

test('augmenting a module that is not installed does not block', async () => {
  const index = (members) =>
    `import 'absent';\nimport type { Request } from 'absent';\nexport declare function use(request: Request): void;\n${members && `declare module 'absent' { interface Request { ${members} } }`}`;
  for (const [before, after] of [
    ['', 'user: string'],
    ['user: string', 'user: string; role: string'],
    ['user?: string', 'user: string'],
  ]) {
    const findings = await judge(
      { ...PUBLISHED, 'src/index.ts': index(before) },
      { 'src/index.ts': index(after) },
    );
    expect(brief(findings.filter(({ severity }) => severity === 'block'))).toEqual([]);
  }
});

test('a member that an augmentation added is reported in the file that lost it', async () => {
  const plugin = (members) =>
    `export {};\n\ndeclare module './core' {\n  interface App {\n    keep(): void;\n${members}  }\n}`;
  const before = {
    ...PUBLISHED,
    'src/index.ts': "import './plugin';\nexport * from './core';",
    'src/core.ts': 'export interface App { start(): void }\nexport declare const app: App;',
    'src/plugin.ts': plugin('    stop(): void;\n'),
  };
  for (const after of [plugin(''), 'export {};'])
    expect(
      (await judge(before, { 'src/plugin.ts': after })).filter(
        ({ symbol }) => symbol === 'App.stop',
      ),
    ).toMatchObject([{ code: 'fence.breaking', path: 'src/plugin.ts' }]);
});

test('adding to a global of the language does not change the signatures that name it', async () => {
  const adding = (members) => ({ 'src/app.d.ts': `interface Date { ${members} }` });
  const before = {
    ...PUBLISHED,
    ...adding('week(): number;'),
    'src/index.ts': 'export declare function later(from: Date | null): Date;',
  };
  for (const after of [adding('week(): number; day(): number;'), { 'src/app.d.ts': null }])
    expect((await judge(before, after)).filter(({ path }) => path === 'src/index.ts')).toEqual([]);
});

test('what a package adds to a global of the language is lost only when no longer there', async () => {
  const globals = (text) => ({ 'src/globals.ts': `export {};\ndeclare global { ${text} }` });
  const index = (text) => ({ 'src/index.ts': `${text}\nexport const a = 1;` });
  const before = {
    ...PUBLISHED,
    ...globals('interface TypeError { hint(): string }'),
    ...index("import './globals';"),
  };
  for (const after of [globals(''), index('')])
    expect(await judge(before, after)).toMatchObject([
      { code: 'fence.breaking', detail: '`TypeError` no longer has `hint`.' },
    ]);
  expect(worstOf(await judge(before, globals('interface Error { hint(): string }')))).toBe('risky');
  const idle = { ...before, ...globals('interface Reflect { hint(): string }') };
  expect(worstOf(await judge(idle, globals('')))).toBe('risky');
  const moved = { ...index("import './setup';"), 'src/setup.ts': "import './globals';" };
  expect(await judge(before, moved)).toEqual([]);
});

test('a value behind `export type *` is gone, however many files pass it on', async () => {
  const before = {
    ...PUBLISHED,
    'src/index.ts': "export * from './base';",
    'src/base.ts': "export * from './error';",
    'src/error.ts': 'export class Failure {}',
  };
  expect(await judge(before, { 'src/base.ts': "export type * from './error';" })).toMatchObject([
    { code: 'fence.breaking', symbol: 'Failure' },
  ]);
});

test('entry points that are held by git: a typo, a JSON file, a constant', async () => {
  const files = (main) => ({
    'package.json': { name: 'a', exports: { '.': main, './d': './d.json' } },
  });
  const before = {
    ...files('./index.js'),
    'index.js': "exports.VERSION = '1.0';",
    'd.json': { a: 1, b: 2 },
  };
  expect(await judge(before, files('./indx.js'))).toMatchObject([
    {
      code: 'fence.breaking',
      detail: expect.stringContaining('`a` now leads to `./indx.js`, which does not exist.'),
    },
  ]);
  expect(worstOf(await judge(before, { 'd.json': { a: 1 } }))).toBe('breaking');
  expect(worstOf(await judge(before, { 'index.js': "exports.VERSION = '1.1';" }))).toBe('risky');
});

test('a subpath with many exports that is gone is one finding', async () => {
  const files = (more) => ({ 'package.json': { name: 'a', exports: { '.': './a.ts', ...more } } });
  const before = {
    ...files({ './b': './b.ts' }),
    'a.ts': 'export {};',
    'b.ts': 'export const w = 1, x = 1, y = 1, z = 1;',
  };
  expect(await judge(before, files())).toMatchObject([
    {
      detail: expect.stringContaining('`a/b` is gone, with its 4 exports.'),
      path: 'package.json',
      reaches: ['w', 'x', 'y', 'z'],
    },
  ]);
});

test('a break behind a subpath named internal is risky', async () => {
  const before = {
    ...PUBLISHED,
    'package.json': { name: 'sample', exports: { './internal/all': './dist/inside.js' } },
    'src/inside.ts': 'export function kept(): void {}\nexport function gone(): void {}',
  };
  const findings = await judge(before, { 'src/inside.ts': 'export function kept(a: 1): void {}' });
  expect(brief(findings).sort()).toEqual(['risky gone', 'risky kept']);
});

test('a manifest that still reads well may no longer load', async () => {
  const named = (fields) => ({ 'package.json': { name: 'sample', version: '1.0.0', ...fields } });
  const details = async (before, after) =>
    (await judge(before, after))
      .filter(({ path }) => path === 'package.json')
      .map(({ code, detail }) => `${code} ${detail}`);
  const module = 'export const a = 1;\n';
  const typed = { type: 'module', exports: { types: './index.d.ts', default: './index.js' } };
  const files = { 'index.js': module, 'index.d.ts': 'export const a: number;\n' };
  const moved = { 'index.js': null, 'main.js': module };
  expect(await details({ ...named(typed), ...files }, moved)).toEqual([
    'fence.breaking `sample` now leads to `./index.js`, which does not exist. No tag names version 1.0.0, so the base stands in for the last release.',
  ]);
  expect(
    await details({ ...named({ ...typed, scripts: { build: 'make' } }), ...files }, moved),
  ).toEqual([expect.stringMatching(/^fence.risky/)]);
  expect(
    await details({ ...named(typed), ...files }, { 'index.js': null, 'index.ts': module }),
  ).toEqual([]);
  expect(await details({ ...named({ bin: 'cli.js' }), 'cli.js': '' }, { 'cli.js': null })).toEqual([
    'fence.breaking The command `sample` now leads to `cli.js`, which does not exist. No tag names version 1.0.0, so the base stands in for the last release.',
  ]);

  const exports = { import: './index.mjs', require: './index.js' };
  const both = { ...named({ exports }), 'index.mjs': module, 'index.js': 'exports.a = 1;\n' };
  expect(await details(both, named({ exports, type: 'module' }))).toEqual([
    expect.stringContaining('ES module only'),
  ]);
  expect(await details(both, named({ exports, files: ['*.js', '/index.mjs'] }))).toEqual([]);
  expect(await details(both, named({ exports, files: ['index.js'] }))).toEqual([
    expect.stringMatching(/^fence.risky .*index.mjs.*`files`/),
  ]);

  const styled = named({ type: 'module', exports: { './theme': './css/theme.css' } });
  expect(await details(styled, named({ type: 'module' }))).toEqual([
    expect.stringContaining('fence.breaking `sample/theme` can no longer be loaded.'),
  ]);
});
