import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo';
import {
  brief,
  findingsOf,
  judge,
  manifest,
  ONLY_FENCES,
  PUBLISHED,
  tsconfig,
} from '../support/fences';

const OLD = 'export function f(a: string): void {}\n';
const NEW = 'export function f(a: string, b: number): void {}\n';
const jsdoc = (type) => `/** @param {${type}} a */\nexport function f(a) {}\n`;
const outDir = (rootDir, folder) => ({
  'tsconfig.json': { compilerOptions: { rootDir, outDir: folder, lib: ['ES5'] } },
});

// Each is one package: its manifest's fields, the file that breaks, and any other files.
const PUBLIC = {
  'tsc outDir': [
    { main: 'lib/api.js', types: 'lib/api.d.ts' },
    'source/api.ts',
    outDir('source', 'lib'),
  ],
  'an outDir of any name': [
    { main: 'release/js/api.js' },
    'code/api.ts',
    outDir('code', 'release/js'),
  ],
  'an entry under test/': [{ exports: { './test': './dist/test/index.js' } }, 'src/test/index.ts'],
  'a fixture that an entry reaches': [
    { main: 'dist/index.js' },
    'src/fixtures/users.ts',
    { 'src/index.ts': "export * from './fixtures/users';" },
  ],
  'a wildcard under test/': [{ exports: { './test/*': './dist/test/*.js' } }, 'src/test/clock.ts'],
  'a referenced tsconfig in a subfolder': [
    { main: 'compiled/dates.js' },
    'code/dates.ts',
    {
      'tsconfig.json': { files: [], references: [{ path: './code' }] },
      'code/tsconfig.json': { compilerOptions: { outDir: '../compiled', lib: ['ES5'] } },
    },
  ],
  'svelte-package': [
    { exports: './dist/index.js', devDependencies: { '@sveltejs/package': '2' } },
    'src/lib/index.ts',
  ],
  'an outDir that holds src': [{ main: 'dist/src/api.js' }, 'src/api.ts', outDir('.', 'dist')],
  'the package root as outDir': [
    { exports: { './mini': './mini/index.js' } },
    'src/mini/index.ts',
    outDir('src', '.'),
  ],
  'a tsconfig for the build alone': [
    { main: 'ship/a.js' },
    'code/a.ts',
    { 'tsconfig.build.json': outDir('code', 'ship')['tsconfig.json'] },
  ],
  'a bundler and no outDir': [
    {
      exports: {
        types: './dist/index.d.mts',
        import: './dist/index.mjs',
        require: './dist/index.cjs',
      },
    },
    'src/index.ts',
  ],
  'dist/types and dist/cjs': [
    {
      exports: { './a': { types: './dist/types/a/index.d.ts', require: './dist/cjs/a/index.js' } },
    },
    'src/a/index.ts',
  ],
  'a folder with a dist of its own': [{ main: 'core/dist/index.js' }, 'core/src/index.ts'],
  'a dist beside its source': [{ main: 'core/dist/index.js' }, 'core/index.ts'],
  'a folder built to one file': [{ exports: { './a': './dist/a.mjs' } }, 'src/a/index.ts'],
  'a format in the name': [{ module: 'dist/index.esm.min.js' }, 'src/index.tsx'],
  'a bundle named after the package': [
    { name: '@scope/widget', main: 'dist/widget.umd.js' },
    'src/index.ts',
  ],
  'a bundle named after its last word': [
    { name: 'vue-widget', main: 'dist/widget.js' },
    'src/index.ts',
  ],
  'a named tsup entry': [
    { exports: { './cli': './dist/cli.js' } },
    'src/bin/run.ts',
    { 'tsup.config.ts': "export default { entry: { cli: 'src/bin/run.ts' } };" },
  ],
  'an unbuild entry': [
    { main: './dist/run.mjs' },
    'src/bin/run.ts',
    { 'build.config.ts': "export default { entries: ['./src/bin/run'] };" },
  ],
  'an entry in the build script': [
    { main: 'dist/run.js', scripts: { build: 'tsdown src/bin/run.ts' } },
    'src/bin/run.ts',
  ],
  'a source condition': [
    { exports: { '@sample/source': './odd/place.ts', default: './built.js' } },
    'odd/place.ts',
  ],
  'nested conditions': [
    { exports: { '.': { node: { import: './dist/node.mjs' }, default: './dist/web.mjs' } } },
    'src/node.mts',
  ],
  'a list of fallbacks': [
    { exports: { '.': [{ import: './dist/index.mjs' }, './dist/index.js'] } },
    'src/index.ts',
  ],
  'a wildcard': [{ exports: { './locales/*': './dist/locales/*.js' } }, 'src/locales/deep/cy.ts'],
  'a wildcard for folders': [{ exports: { './*': './dist/*/index.js' } }, 'src/a/index.ts'],
  'a wildcard with no extension': [{ exports: { './lib/*': './dist/lib/*' } }, 'src/lib/a.ts'],
  publishConfig: [
    { main: 'src/dev.ts', publishConfig: { main: 'dist/index.js' } },
    'src/index.ts',
    { 'src/dev.ts': '' },
  ],
  'committed output': [
    { main: 'dist/index.js' },
    'src/index.ts',
    { 'dist/index.js': 'export {};' },
  ],
  'main with no extension': [{ main: './lib' }, 'lib/index.js'],
  'no entry field': [{}, 'index.js'],
  'hand-written JavaScript in lib': [{ main: 'lib/index.js' }, 'lib/index.js', { 'index.js': '' }],
  'declarations beside the JavaScript': [{ main: 'main.js' }, 'main.d.ts', { 'main.js': '' }],
  'a marker package.json': [
    { main: 'src/esm/index.js' },
    'src/esm/index.js',
    { 'src/esm/package.json': { type: 'module' } },
  ],
};
const NOT_PUBLIC = {
  'a null subpath': [
    { exports: { './*': './dist/*.js', './secret/*': null } },
    'src/secret/a.ts',
    { 'src/open.ts': '' },
  ],
  'an open folder': [
    { exports: { '.': './dist/index.js', './*': './*' } },
    'src/other.ts',
    { 'src/index.ts': '' },
  ],
  'an open build folder': [
    { exports: { '.': './dist/index.js', './dist/*': './dist/*' } },
    'src/other.ts',
    { 'src/index.ts': '' },
  ],
  bin: [{ bin: './dist/cli.js' }, 'src/cli.ts'],
  'a private package': [{ private: true, main: 'dist/index.js' }, 'src/index.ts'],
  'JavaScript behind hand-written types': [
    { main: 'index.js', types: 'types.d.ts' },
    'index.js',
    { 'types.d.ts': 'export {};' },
  ],
};

test('entry points are traced to source in the layouts that people use', async () => {
  const layouts = Object.entries({ ...PUBLIC, ...NOT_PUBLIC });
  const before = {
    'package.json': { private: true },
    'tsconfig.json': { compilerOptions: { lib: ['ES5'], allowJs: true } },
  };
  const after = {};
  layouts.forEach(([, [fields, file, others = {}]], index) => {
    const at = (path) => `packages/${index}/${path}`;
    const texts = file.endsWith('.js') ? [jsdoc('string'), jsdoc('number')] : [OLD, NEW];
    const [old, now] = texts.map((text) =>
      file.endsWith('.d.ts') ? text.replace(' {}', ';') : text,
    );
    for (const [path, content] of Object.entries({ ...others, [file]: old }))
      before[at(path)] = content;
    before[at('package.json')] = { name: `package-${index}`, version: '1.0.0', ...fields };
    after[at(file)] = now;
  });
  const findings = await judge(before, after);
  const found = layouts.map(([name], index) => [
    name,
    brief(findings.filter(({ path }) => path.startsWith(`packages/${index}/`))).join(),
  ]);
  expect(Object.fromEntries(found)).toEqual(
    Object.fromEntries(
      layouts.map(([name]) => [name, name in PUBLIC ? 'breaking f' : 'internal f']),
    ),
  );
});

test('an example has no public API, unless the workspace lists it', async () => {
  const side = (text) => ({ 'examples/a/index.ts': text, 'demo/b/index.ts': text });
  const before = {
    'package.json': { private: true, workspaces: ['demo/*'] },
    'examples/a/package.json': { name: 'a', main: 'index.ts' },
    'demo/b/package.json': { name: 'b', main: 'index.ts' },
    ...side(OLD),
  };
  const findings = await judge(before, side(NEW));
  expect(findings.map(({ code, path }) => `${code} ${path}`).sort()).toEqual([
    'fence.breaking demo/b/index.ts',
    'fence.internal examples/a/index.ts',
  ]);
});

test('an entry point that cannot be traced is reported until the policy names its source', async () => {
  const repo = new Repo({
    ...PUBLISHED,
    'package.json': manifest({ exports: './dist/bundle.js' }),
    'src/api.ts': OLD,
  });
  repo.stage({ 'src/api.ts': NEW });
  const [unmapped] = await findingsOf(repo);
  expect(unmapped).toMatchObject({
    code: 'fence.entry_unmapped',
    severity: 'warn',
    path: 'package.json',
    line: 5,
  });
  expect(unmapped.detail).toMatch(/dist\/bundle\.js.*"fences"/);
  repo.stage({ '.gatepost/config.json': { fences: [{ files: ['src/api.ts'] }] } });
  expect(brief(await findingsOf(repo))).toEqual(['breaking f']);
});

test('an entry point that moves to where it cannot be traced is not said to be gone', async () => {
  const rest = Array.from('abcdefgh', (name) => `export const ${name}1 = 1;\n`).join('');
  const before = { ...PUBLISHED, 'src/index.ts': OLD + rest };
  const moved = (text, exports = './pkg/bundle.js') => ({
    'package.json': manifest({ exports }),
    'src/index.ts': null,
    'core/api.ts': text,
  });
  const codesOf = async (after) =>
    (await judge(before, after))
      .map(({ code }) => code)
      .filter((code) => code !== 'fence.internal');
  expect(await codesOf(moved(OLD + rest))).toEqual(['fence.entry_unmapped']);
  expect(await codesOf(moved("export * from 'elsewhere';"))).toEqual(['fence.entry_unmapped']);
  expect(await codesOf(moved(NEW + rest))).toContain('fence.breaking');
  expect(await codesOf({ 'src/index.ts': null, 'core/api.ts': OLD + rest })).toContain(
    'fence.breaking',
  );
});

test('changes to package.json alone', async () => {
  const exports = { '.': './dist/index.js', './extra': './dist/extra.js' };
  const repo = new Repo({
    ...PUBLISHED,
    'package.json': manifest({ exports }),
    'src/index.ts': OLD,
    'src/extra.ts': 'export const extra = 1;',
    'src/more.ts': 'export const more = 1;',
  });
  const after = (fields) =>
    findingsOf(repo.stage({ 'package.json': manifest({ exports, ...fields }) }));
  expect(await after({ description: 'Words.' })).toEqual([]);
  expect(await after({ exports: './dist/index.js' })).toMatchObject([
    { code: 'fence.breaking', symbol: 'extra', path: 'package.json' },
  ]);
  expect(brief(await after({ exports: { ...exports, './extra': './dist/more.js' } }))).toEqual([
    'breaking extra',
  ]);
  expect(brief(await after({ exports: { ...exports, './more': './dist/more.js' } }))).toEqual([
    'compatible more',
  ]);
  expect(brief(await after({ private: true }))).toEqual(['breaking extra', 'breaking f']);
  repo.stage({ 'package.json': '{ "name": ' });
  await expect(findingsOf(repo)).rejects.toThrow('package.json is not valid JSON');
});

test('moves behind an unchanged export give nothing', async () => {
  const shapes =
    'export enum Light { Red }\nexport class Crossing { private a = 1; swap(next: Light): Crossing { return this; } }\n';
  const repo = new Repo({
    ...PUBLISHED,
    'src/index.ts': "export * from './a';\n",
    'src/a.ts': shapes + OLD,
  });
  expect(
    await findingsOf(
      repo.stage({
        'src/a.ts': OLD,
        'src/b.ts': shapes,
        'src/index.ts': "export * from './a';\nexport { Light, Crossing } from './b';\n",
      }),
    ),
  ).toEqual([]);
  repo.commit().stage({
    'src/index.ts': null,
    'src/main.ts': repo.git('show', 'HEAD:src/index.ts'),
    'package.json': manifest({ exports: './dist/main.js' }),
  });
  expect(await findingsOf(repo)).toEqual([]);
});

test('the first commit only adds', async () => {
  const report = await new Repo()
    .stage({ ...PUBLISHED, 'src/index.ts': OLD, 'src/own.ts': NEW })
    .check(ONLY_FENCES);
  expect(brief(report.findings)).toEqual(['compatible f']);
  expect(report.bumps).toEqual([{ package: 'sample', path: 'package.json', bump: 'minor' }]);
});

test.each(['linked', 'not installed'])(
  'a workspace, %s, is judged from the index',
  async (state) => {
    const member = (name, fields, source) => ({
      [`packages/${name}/package.json`]: {
        name: `@shop/${name}`,
        version: '1.0.0',
        exports: './dist/index.js',
        ...fields,
      },
      [`packages/${name}/tsconfig.json`]: { extends: '@shop/config/base.json', include: ['src'] },
      [`packages/${name}/src/index.ts`]: source,
    });
    const receipt = (type) => `export interface Receipt { total: ${type} }\n`;
    const repo = new Repo({
      '.gitignore': 'node_modules\n',
      'package.json': { private: true },
      'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
      'packages/config/package.json': { name: '@shop/config', private: true },
      'packages/config/base.json': { compilerOptions: { strict: true, lib: ['ES5'] } },
      ...member('model', { private: true }, receipt('number')),
      ...member(
        'sdk',
        {},
        "import type { Receipt } from '@shop/model';\nexport declare function read(): Receipt;\n",
      ),
      ...member(
        'app',
        { private: true },
        "import { read } from '@shop/sdk';\nread().total.toFixed();\n",
      ),
      ...member('apart', {}, 'export const a = 1;\n'),
    });
    if (state === 'linked') {
      fs.mkdirSync(repo.path('node_modules/@shop'), { recursive: true });
      for (const name of ['model', 'sdk', 'config'])
        fs.symlinkSync(
          repo.path(`packages/${name}`),
          repo.path(`node_modules/@shop/${name}`),
          'junction',
        );
    }
    repo.stage({
      'packages/model/src/index.ts': receipt('string'),
      'packages/apart/src/index.ts': 'export const a = 1; // one\n',
    });
    const report = await repo
      .write({ 'packages/model/src/index.ts': receipt('number') })
      .check(ONLY_FENCES);
    expect(report.findings).toMatchObject([
      { code: 'fence.stale_caller', path: 'packages/app/src/index.ts', line: 2 },
      {
        code: 'fence.breaking',
        symbol: 'Receipt.total',
        path: 'packages/model/src/index.ts',
        reaches: ['read'],
      },
    ]);
    expect(report.bumps.map((each) => `${each.package} ${each.bump}`)).toEqual([
      '@shop/apart none',
      '@shop/sdk major',
    ]);
  },
);

test('imports are followed through paths, baseUrl, #imports and a solution tsconfig', async () => {
  const names = ['aliased', 'based', 'hashed'];
  const models = (extra) =>
    Object.fromEntries(
      names.map((name) => [`src/model/${name}.ts`, `export interface ${name} { a: 1${extra} }`]),
    );
  const before = {
    ...PUBLISHED,
    'package.json': manifest({ imports: { '#model/*': './dist/model/*.js' } }),
    'tsconfig.json': { files: [], references: [{ path: './tsconfig.lib.json' }] },
    'tsconfig.lib.json': tsconfig({ baseUrl: 'src', paths: { '@model/*': ['model/*'] } }),
    'src/index.ts': `import type { aliased } from '@model/aliased';
      import type { based } from 'model/based';
      export declare function f(a: aliased, b: based, c: import('#model/hashed').hashed): void;`,
    ...models(''),
  };
  expect(brief(await judge(before, models('; b: 2')))).toEqual(
    names.map((name) => `breaking ${name}.b`),
  );
});

test('a re-export that lost its source is a break', async () => {
  const repo = new Repo({
    ...PUBLISHED,
    'src/index.ts': "export { f } from './a';",
    'src/a.ts': OLD,
  });
  for (const text of ['export {};', null])
    expect(brief(await findingsOf(repo.stage({ 'src/a.ts': text })))).toEqual([
      'breaking f',
      ...(text ? [] : ['missing_import']),
      'stale_caller f',
    ]);
});

test('a change to `paths` alone can change the API', async () => {
  const aliased = (file) => ({ 'tsconfig.json': tsconfig({ paths: { api: [`./src/${file}`] } }) });
  const before = {
    ...PUBLISHED,
    ...aliased('a.ts'),
    'src/index.ts': "export * from 'api';",
    'src/a.ts': OLD,
    'src/b.ts': NEW,
  };
  expect(brief(await judge(before, aliased('b.ts')))).toEqual(['breaking f']);
});

test('a finding is placed in the file that changed', async () => {
  const augment = (type) => ({
    'src/more.ts': `export {};\ndeclare module './a' { interface A { b: ${type} } }`,
  });
  const index = (word) => ({
    'src/index.ts': `import './more';\nexport * from './a';\nexport ${word}* from './c';`,
  });
  const before = {
    ...PUBLISHED,
    ...index(''),
    ...augment(1),
    'src/a.ts': 'export interface A { a: 1 }',
    'src/c.ts': 'export class C {}',
  };
  expect(await judge(before, { ...index('type '), ...augment(2) })).toMatchObject([
    { code: 'fence.breaking', symbol: 'C', path: 'src/index.ts', line: 3 },
    { code: 'fence.breaking', symbol: 'A.b', path: 'src/more.ts', line: 2 },
  ]);
});
