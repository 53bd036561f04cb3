import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import { brief, findingsOf, judge, PRIVATE, PUBLISHED, tsconfig } from '../../support/fences';

const missing = (findings) =>
  findings
    .filter(({ code }) => code === 'source.missing_import')
    .map(({ path, line, detail }) => `${path}:${line} ${detail}`);
const ALIASED = {
  ...PRIVATE,
  'package.json': {
    name: 'sample',
    private: true,
    dependencies: { '@app/kit': '1' },
    imports: { '#lib/*': './src/lib/*.js', '#dep': 'other' },
  },
  'tsconfig.json': tsconfig({
    paths: { '@/*': ['./src/*'], '@app/*': ['./src/*'], '*': ['./types/*'] },
  }),
};

test('a file that only `export *` reaches is missed when it is renamed', async () => {
  const date = "export const today = (): string => 'Monday';\n";
  const before = {
    ...PUBLISHED,
    'src/index.ts': "\r\nexport * from './date';",
    'src/date.ts': date,
  };
  const after = { 'src/date.ts': null, 'src/tíme now.ts': date, 'src/date.css': '' };
  expect(missing(await judge(before, after))).toEqual([
    'src/index.ts:2 `./date` leads to no file, since src/date.ts was renamed to src/tíme now.ts.',
  ]);
});

test('a deleted stylesheet or image is missed, though no script changed', async () => {
  const before = {
    ...ALIASED,
    'src/main.js': "import './app.css';\nimport logo from '@/logo.svg?url';",
    'src/app.css': 'a {}',
    'src/logo.svg': '<svg/>',
  };
  expect(missing(await judge(before, { 'src/app.css': null, 'src/logo.svg': null }))).toEqual([
    'src/main.js:1 `./app.css` leads to no file, since src/app.css was deleted.',
    'src/main.js:2 `@/logo.svg?url` leads to no file, since src/logo.svg was deleted.',
  ]);
});

test('a new import blocks only where nothing can load it', async () => {
  const broken = [
    "import './nowhere';",
    "import '@/nowhere';",
    "import '#lib/nowhere';",
    "import './nowhere.txt?raw';",
    "export const a = () => import('./later');",
    "require('../above');",
  ];
  const fine = [
    "import './notes.txt?raw';",
    "import './icons.svg#home';",
    "import './generated/client';",
    "import './routes.gen';",
    "import 'virtual:pwa';",
    "import '~icons/home';",
    "import 'not-installed';",
    "import '@app/kit';",
    "import '@/made-up';",
    "import '#dep';",
    "import '#app';",
    "import './$types';",
    "import './theme';",
    "import './Menu';",
    "import './logo.png';",
    "import './pages/*.js';",
    "import '../vendor/sub/a';",
    "import '../unbuilt';",
    "import '../../outside';",
    "import '../node_modules/a/b';",
    "try { require('./local'); } catch {}",
    "import('./local').catch(() => {});",
    "// import './old';",
  ];
  const texts = [...broken, ...fine];
  const repo = new Repo({
    ...ALIASED,
    '.gitignore': 'generated/\n*.gen.ts\n',
    '.gitmodules': '[submodule "sub"]\n\tpath = vendor/sub\n',
    'unbuilt/package.json': { name: 'unbuilt', private: true, main: 'out/a.js' },
    'src/env.d.ts': "declare module '@/made-up';",
    ...Object.fromEntries(
      ['notes.txt', 'icons.svg', 'theme.less', 'Menu.ios.tsx', 'logo@2x.png'].map((name) => [
        `src/${name}`,
        '',
      ]),
    ),
  }).stage(Object.fromEntries(texts.map((text, at) => [`src/case${at}.js`, text])));
  const found = (await findingsOf(repo)).map(({ path }) => texts[Number(/\d+/.exec(path!))]);
  expect(found.sort()).toEqual(broken.sort());
});

test('an import that led nowhere before is not held against an edit or a move', async () => {
  const text = `import './nowhere';\n${'// Words.\n'.repeat(9)}`;
  const before = { ...PRIVATE, 'src/a.js': text, 'src/b.js': `${text}// b` };
  const after = { 'src/a.js': `${text}void 0;`, 'src/b.js': null, 'src/c/b.js': `${text}// b` };
  expect(await judge(before, after)).toEqual([]);
});

test('a moved importer, and an alias that now leads elsewhere, are missed', async () => {
  const text = "import './b';\nvoid 0;";
  const before = { ...ALIASED, 'src/a.js': text, 'src/b.js': '', 'src/c.js': "import '@/b';" };
  const after = {
    'src/a.js': null,
    'src/deep/a.js': text,
    'tsconfig.json': tsconfig({ paths: { '@/*': ['./lib/*'] } }),
  };
  expect(missing(await judge(before, after))).toEqual([
    'src/c.js:1 `@/b` leads to no file. It led to src/b.js.',
    'src/deep/a.js:1 `./b` leads to no file. It led to src/b.js.',
  ]);
});

test('a file that leaves git and stays on disk is unstaged, unless it is now ignored', async () => {
  const repo = new Repo({ ...PRIVATE, 'src/a.js': "import './b.css';", 'src/b.css': '' });
  repo.git('rm', '-q', '--cached', 'src/b.css');
  expect(brief(await findingsOf(repo))).toEqual(['unstaged_import']);
  expect(await findingsOf(repo.stage({ '.gitignore': 'b.css' }))).toEqual([]);
});

test('an alias keeps an export, and makes no name for its own file', async () => {
  const module = (name) =>
    `export function ${name}(): number { return 1; }\nexport const two = (): number => count() + 1;\n`;
  const findings = await judge(
    { ...PUBLISHED, 'src/index.ts': module('count') },
    { 'src/index.ts': `${module('size')}export { size as count };` },
  );
  expect(findings.filter(({ severity }) => severity === 'block')).toMatchObject([
    { code: 'fence.stale_caller', line: 2 },
  ]);
});
