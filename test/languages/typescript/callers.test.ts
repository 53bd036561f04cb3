import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import {
  brief,
  findingsOf,
  judge,
  PRIVATE,
  PUBLISHED,
  tsconfig,
  variants,
} from '../../support/fences';

const placesOf = (findings) =>
  findings
    .filter(({ code }) => code === 'fence.stale_caller')
    .map(({ path, line }) => `${path}:${line}`)
    .sort();

// So much text makes any change wide, and a wide change is searched by other rules.
const PADDING = `\n/*${' '.repeat(150_000)}*/`;

/** Stages each `«old→new»`, and expects a stale caller on exactly the lines marked `// stale`. */
async function expectStale(files, project = PRIVATE) {
  const marked = Object.entries(files).flatMap(([path, text]) =>
    variants(text)[1]
      .split('\n')
      .flatMap((line, index) => (line.includes('// stale') ? [`${path}:${index + 1}`] : [])),
  );
  const judgeWith = (padding) => {
    const side = (which) =>
      Object.entries(files).map(([path, text]) => {
        const own = variants(text)[which];
        return [path, own ? own + (text.includes('«') ? padding : '') : null];
      });
    const before = Object.fromEntries(side(0).filter(([, text]) => text !== null));
    return judge({ ...project, ...before }, Object.fromEntries(side(1)));
  };
  const findings = await judgeWith('');
  expect(placesOf(findings)).toEqual(marked.sort());
  expect(placesOf(await judgeWith(PADDING)), 'as a wide change').toEqual(marked);
  return findings;
}

const TAX = 'export function tax(net: number«→, rate: number»): number { return net; }';

test('a use is found however the export is imported', async () => {
  await expectStale({
    'src/tax.ts': `${TAX}\nexport const own = (): number => tax(1); // stale\nexport default tax;`,
    'src/barrel.ts':
      "export * from './tax';\nexport { tax as levy } from './tax';\nexport * as taxes from './tax';",
    'src/named.ts': "import { tax as t } from './tax.js';\nt(1); // stale\nt(1«→, 2»);",
    'src/default.ts': "import t from './tax';\nt(1); // stale",
    'src/star.ts':
      "import * as all from './barrel';\nall.tax(1); // stale\nconst { levy } = all;\nlevy(1); // stale",
    'src/nested.ts':
      "import { taxes } from './barrel';\nexport function f() {\n  taxes.tax(1); // stale\n}",
    'src/lazy.ts':
      "export async function f() {\n  const { tax } = await import('./tax');\n  tax(1); // stale\n}",
    'src/passed.ts':
      "import { tax } from './tax';\nexport const f: (net: number) => number = tax; // stale",
    'test/tax.test.ts':
      "import { tax } from '../src/tax';\nit('adds', () => {\n  expect(tax(1)).toBe(1); // stale\n});",
    'src/new.ts': "«→import { tax } from './tax';\ntax(1); // stale»",
    'test/fixtures/old.ts': "import { tax } from '../../src/tax';\ntax(1);",
    'src/unchecked.js': "import { tax } from './tax';\ntax(1);",
    'src/checked.js': "// @ts-check\nimport { tax } from './tax';\ntax(1); // stale",
    'src/silenced.ts': "import { tax } from './tax';\n// @ts-ignore\ntax(1);",
  });
});

test('a use is found through the types that lead to it', async () => {
  await expectStale({
    'src/client.ts': `export interface Options { «retries→tries»?: number }
      export class Client {
        get(«→path: string»): void {}
        again(): void { this.get(); } // stale
      }`,
    'src/connect.ts':
      "import { Client, type Options } from './client';\nexport const connect = (options?: Options) => new Client();",
    'src/use.ts': `import { connect } from './connect';
      connect({ retries: 1 }); // stale
      const client = connect();
      export function f(): void {
        client.get(); // stale
      }`,
    'src/globals.d.ts': 'declare function track(«→name: string»): void;',
    'src/tracked.ts': 'export {};\ntrack(); // stale',
  });
});

test('a stand-in for a class is found by the members that it can supply', async () => {
  await expectStale({
    'src/store.ts': `export class Store {
        private longestNameOfAll = 0;
        'get-one'(): number { return this.longestNameOfAll; }
        «→put(): void {}»
      }
      export function fill(store: Pick<Store, keyof Store>): void {}`,
    'src/use.ts': "import { fill } from './store';\nfill({ 'get-one': () => 1 }); // stale",
  });
});

test('removed exports and files leave their importers behind', async () => {
  await expectStale({
    'src/a.ts': 'export const kept = 1; «export const gone = 1;→»',
    'src/deleted.ts': '«export const lost = 1;→»',
    'src/old-place.ts': '«export function moved(a: string): string { return a; }→»',
    'src/new-place.ts': '«→export function moved(a: string): string { return a; }»',
    'src/b.ts':
      "import { gone, kept } from './a'; // stale\nexport const sum = gone + kept; // stale",
    'src/c.ts': "export { lost } from './deleted'; // stale",
    'src/d.ts': "import { moved } from './old-place'; // stale\nmoved('');",
    'src/e.ts': "import { moved } from './«old→new»-place';\nmoved('');",
  });
});

test('after a rename every use is marked, wherever the import stands', async () => {
  await expectStale({
    'src/cart.ts':
      'export function «total→sum»(a: number): number { return a; }\nexport const twice = (): number => total(2); // stale',
    'src/mended.ts':
      "import { «total→sum» } from './cart';\n«total→sum»(1);\ntotal(2); // stale\nexport const all = { total }; // stale",
    'src/dropped.ts': "«import { total } from './cart';→export {};»\ntotal(1); // stale",
    'src/untouched.ts':
      "import { total as t } from './cart'; // stale\nt(1); // stale\n(t: number) => t;\n({ t: 1 }).t;",
    'src/separator.ts': "/* \u2028 */ import { total } from './cart'; // stale\ntotal(1); // stale",
  });
});

test('errors that the change to the export did not cause are left alone', async () => {
  await expectStale({
    'src/tax.ts': `${TAX}«→\nexport const added = 1;»`,
    'src/broken.ts': "import { tax } from './tax';\ntax('one');",
    'src/own-fault.ts':
      "import { tax } from './tax';\nexport function f(a: «number→string»): void {\n  tax(1«→, 2»);\n  a.toFixed();\n}",
    'src/new.ts':
      "«→import { added } from './tax';\nimport { tax } from './tax';\nconst a: string = added + tax(1, 2);»",
  });
});

test('an error that other files bring in is not blamed on the export', async () => {
  await expectStale({
    'src/tax.ts': `${TAX}\nexport interface Rates {}`,
    'src/augments.ts':
      "import { tax } from './tax';\ntax(1«→, 2»);\ndeclare module './tax' { interface Rates { vat: 1 } }",
    'src/empty.ts':
      "import { tax, type Rates } from './tax';\nexport const all: [unknown, Rates] = [tax, {}];",
  });
});

test('a module that moves to TypeScript was not known to compile before', async () => {
  const rest = '// The same words on both sides.\n'.repeat(9) + "export const own = tax('one');";
  await expectStale({
    'src/tax.js': `«export function tax(net) { return net; }\n${rest}→»`,
    'src/tax.ts': `«→export function tax(net: number) { return net; }\n${rest}»`,
  });
});

test('a type that extends one which is not installed may have any member', async () => {
  await expectStale({
    'src/open.ts': `import type { Base } from 'absent';
      export interface Options extends Base { «→lib?: 1» }
      export declare function open(options: Options): Options;`,
    'src/use.ts': "import { open } from './open';\nopen({ size: 1 });",
  });
});

test("the project's own options decide", async () => {
  const files = (mark) => ({
    'src/find.ts': 'export declare function find(): string«→ | null»;',
    'src/use.ts': `import { find } from './find';\nfind().trim(); ${mark}`,
  });
  await expectStale(files('// stale'));
  await expectStale(files(''), { ...PRIVATE, 'tsconfig.json': tsconfig({ strict: undefined }) });
});

test('in a large project a changed member is still found where it is used, or left out', async () => {
  const users = Array.from({ length: 30 }, (_, index) => [
    `src/user${index}.ts`,
    "import { load } from './store';\nload().name;",
  ]);
  await expectStale({
    ...Object.fromEntries(users),
    'src/row.ts': 'export interface Row { name: string; «age?: number→born: Date» }',
    'src/store.ts':
      "import type { Row } from './row';\nexport declare function load(): Row;\nexport declare function save(row: Row): void;",
    'src/mode.ts':
      "export type Mode = 'r'« | 'w'→»;\nexport interface File { open(mode: Mode): void }\nexport declare const file: File;",
    'src/opens.ts': "import { file } from './mode';\nfile.open('w'); // stale",
    'src/reads.ts': "import { load } from './store';\nload().age; // stale",
    'src/builds.ts': "import { save } from './store';\nsave({ name: '' }); // stale",
  });
});

test('code that reads, supplies or extends what changed is found, public or not', async () => {
  const files = {
    'src/index.ts': "export * from './kinds';\nexport * from './shop';",
    'src/kinds.ts': `export type Size = 's' | 'm'«→ | 'l'»;
      export type Color = 'red'« | 'blue'→»;
      export interface Line { sku: string; «→count: number» }
      export class Base { name = ''; «→price = 0;» }
      export namespace Tax { export const rate = 1; «export const old = 2;→» }`,
    'src/shop.ts': `import type { Color, Line, Size } from './kinds';
      interface Hidden { shade: Color }
      export interface Shop {
        size(): Size;
        paint(color: Color): void;
        onSize(listener: (size: Size) => void): void;
        color: Color;
        order: { lines: Line[]; note: { text: string; «→by: string» } };
        hidden: Hidden;
      }
      export interface Sink { put: (size: Size) => void }
      export declare const shop: Shop;
      export declare function drain(sink: Sink): void;`,
    'src/use.ts': `import { Base, drain, shop, type Size, Tax } from '.';
      export const size: 's' | 'm' = shop.size(); // stale
      shop.paint('blue'); // stale
      shop.onSize((size: 's' | 'm') => size); // stale
      shop.color = 'blue'; // stale
      shop.order.lines.push({ sku: '' }); // stale
      shop.order.note = { text: '' }; // stale
      shop.hidden.shade = 'blue'; // stale
      drain({ put: (size: 's' | 'm') => size }); // stale
      export const widths: Record<Size, number> = { s: 1, m: 2 }; // stale
      export class Own extends Base { price = 'free' } // stale
      Tax.old; // stale`,
  };
  await expectStale(files, PUBLISHED);
  await expectStale(files);
});

test('a type of a namespace that is the whole module is found by its name', async () => {
  await expectStale({
    'src/app.d.ts': `declare function app(options?: app.Options): void;
      declare namespace app {
        export interface Options { port?: number«| string→» }
        «export type Old = string;→»
      }
      export = app;`,
    'src/old.ts': "import type { Old } from './app'; // stale",
    'src/options.ts':
      "import type { Options } from './app';\nexport const options: Options = { port: '1' }; // stale",
    'src/call.ts': "import app = require('./app');\napp({ port: '1' }); // stale",
  });
});

test('the declaration and its stale callers point at each other', async () => {
  const findings = await expectStale(
    { 'src/index.ts': TAX, 'src/use.ts': "import { tax } from '.';\n\ntax(1); // stale" },
    PUBLISHED,
  );
  expect(findings).toMatchObject([
    { code: 'fence.breaking', related: [{ path: 'src/use.ts', line: 3 }] },
    {
      code: 'fence.stale_caller',
      symbol: 'tax',
      column: 1,
      related: [{ path: 'src/index.ts', line: 1 }],
      detail: expect.stringContaining('Expected 2 arguments'),
    },
  ]);
});

test('a file that cannot be parsed hides neither its exports nor other breaks', async () => {
  const repo = new Repo({
    ...PUBLISHED,
    'src/index.ts': "export * from './a';\nexport const b = 1;",
    'src/a.ts': 'export const a = 1;',
  });
  repo.stage({
    'src/a.ts': 'function (\nexport const a = 1;',
    'src/index.ts': "export * from './a';",
    'test/fixtures/bad.ts': 'function (',
  });
  const findings = await findingsOf(repo);
  expect(brief(findings)).toEqual(['breaking b', 'unparsable']);
  expect(findings[0]).toMatchObject({ path: 'src/a.ts', line: 1 });
  expect(await findingsOf(repo.commit().stage({ 'src/a.ts': 'export const a = 1;' }))).toEqual([]);
});

test('nesting that the compiler cannot follow is refused', async () => {
  const deep = `export const a = ${'['.repeat(20_000)}${']'.repeat(20_000)};`;
  await expect(
    judge({ ...PUBLISHED, 'src/index.ts': '' }, { 'src/index.ts': deep }),
  ).rejects.toThrow('nested too deeply');
});

test('an import of a file that is not staged is reported, and staging it clears that', async () => {
  const repo = new Repo({
    ...PRIVATE,
    '.gitignore': 'generated.ts\n',
    'tsconfig.json': tsconfig({ paths: { '@/*': ['./src/*'] } }),
  });
  const specifiers = ['./a.js', '@/b', './style.css', './generated'];
  repo.write({ 'src/a.ts': '', 'src/b/index.ts': '', 'src/style.css': '', 'src/generated.ts': '' });
  repo.stage({ 'src/main.ts': specifiers.map((name) => `import '${name}';\n`).join('') });
  const { report, fixes } = await repo.judge({ only: ['fences'] });
  expect(report.findings.map(({ code, line }) => `${code} ${line}`)).toEqual(
    [1, 2, 3].map((line) => `source.unstaged_import ${line}`),
  );
  expect(await findingsOf(repo, { target: 'worktree' })).toEqual([]);
  repo.git('add', ...report.findings.flatMap(({ id }) => fixes.get(id)[0].paths));
  expect(await findingsOf(repo)).toEqual([]);
});

test('a missing JSX runtime is not blamed on a changed export', async () => {
  const before = {
    ...PRIVATE,
    'tsconfig.json': tsconfig({ jsx: 'react-jsx' }),
    'src/a.ts': 'export const count = (): number => 1;',
    'src/view.tsx':
      "import { count } from './a';\nexport const one = <p />;\nexport const two = <p>{count()}</p>;",
  };
  const findings = await judge(before, {
    'src/a.ts': 'export const count = (): number | string => 1;',
  });
  expect(brief(findings)).toEqual(['internal count']);
});

test('a name that is renamed inside and re-exported as before leaves no caller behind', async () => {
  const before = {
    ...PRIVATE,
    'src/a.ts': 'export const make = () => ({});',
    'src/index.ts': "export { make } from './a';",
    'src/use.ts': "import { make } from './index';\nmake().alreadyWrong;",
  };
  const findings = await judge(before, {
    'src/a.ts': 'export const oldMake = () => ({});',
    'src/index.ts': "export { oldMake as make } from './a';",
  });
  expect(findings.filter(({ severity }) => severity === 'block')).toEqual([]);
});

test('a project that lists no library still has the language', async () => {
  await expectStale(
    {
      'src/list.ts': 'export declare const list: () => «string→number»[];',
      'src/use.ts': "import { list } from './list';\nlist().map((name) => name.trim()); // stale",
    },
    { ...PRIVATE, 'tsconfig.json': tsconfig({ lib: [] }) },
  );
});

test('an error that a statement had before it came to use the export is no stale caller', async () => {
  await expectStale({
    'src/pool.ts': `export function tax(net: number«→, rate: number»): number { return net; }
      const all = [
        Math.absent,«→
        tax(1, 2),»
      ];`,
  });
});

test.each([
  ['a tsconfig', { jsxImportSource: 'ui' }, ''],
  ['a comment', {}, '/** @jsxImportSource ../ui */'],
])(
  'JSX is checked against the runtime of the repository that %s names',
  async (_, options, pragma) => {
    const before = {
      'package.json': { private: true, workspaces: ['ui'] },
      'tsconfig.json': tsconfig({ jsx: 'react-jsx', ...options }),
      'ui/package.json': { name: 'ui', private: true },
      'ui/jsx-runtime.ts': `export namespace JSX {
      export interface IntrinsicElements { p: { title: string } }
    }`,
      'src/title.ts': "export const title = (): string => '';",
      'src/view.tsx': `${pragma}\nimport { title } from './title';\nexport const view = <p title={title()} />;`,
    };
    const findings = await judge(before, {
      'src/title.ts': 'export const title = (): number => 1;',
    });
    expect(placesOf(findings)).toEqual(['src/view.tsx:3']);
  },
);

test('a tag is stale once the project no longer declares its elements', async () => {
  const factory = (name) => `export function h(...parts: unknown[]): string { return parts.join(); }
    export namespace h.JSX {
      export type Element = string;
      export interface ${name} { p: object }
    }`;
  const before = {
    ...PRIVATE,
    'tsconfig.json': tsconfig({ jsx: 'react', jsxFactory: 'h' }),
    'src/h.ts': factory('IntrinsicElements'),
    'src/view.tsx': "import { h } from './h';\nexport const view = h(<p />);",
  };
  const findings = await judge(before, { 'src/h.ts': factory('Tags') });
  expect(placesOf(findings)).toEqual(['src/view.tsx:2']);
});

test('a member that an augmentation no longer adds leaves its users behind', async () => {
  await expectStale({
    'src/globals.ts':
      'export {}; declare global { interface Date { «stamp(): string;→» kept(): 1 } }',
    'src/use.ts': "import './globals';\nnew Date().stamp(); // stale\nnew Date().kept();",
    'src/other.ts': 'export const own = { stamp: () => 1 }.stamp();',
  });
  await expectStale({
    'src/globals.ts': 'export {}; declare global { interface Math { «tau: number;→» e: 1 } }',
    'src/use.ts': "import './globals';\nimport { math } from './math';\nmath.tau; // stale",
    'src/math.ts': 'export const math = Math;',
  });
});

test('a new export beside a stale use does not hide it, nor is its own error one', async () => {
  await expectStale({
    'src/tax.ts': `${TAX}
      export function round(net: «number→string»): void {}
      «→export const rate = 1;»`,
    'src/use.ts': `import { round, tax«→, rate» } from './tax';
      round({ rate: 1 }.rate); // stale
      round('rate'.length); // stale
      tax(«1→rate»); // stale
      «→export const all: [unknown, string] = [tax, rate];»`,
    'src/moved.ts': `import { round«→, rate» } from './tax';
      «const rate = 1;→»
      round(rate); // stale`,
    'src/renamed.ts': `import { tax«→, rate as share» } from './tax';
      «→export const all: [unknown, string] = [tax, share];»`,
  });
});

test('a use is stale where only its import followed the export that changed', async () => {
  const old = 'export function tax(net: number): void {}';
  const now = (name) => `function ${name}(net: number, rate: number): void {}`;
  const uses = "\ntax(1); // stale\ntax('never compiled');\ntax(1«→, 2»);";
  const findings = await expectStale({
    'src/a.ts': `export const kept = 1;\n«${old}→»`,
    'src/elsewhere.ts': `«→export ${now('tax')}»`,
    'src/b.ts': `«${old}→export ${now('levy')}»`,
    'src/c.ts': `«${old}→export default ${now('tax')}»`,
    'src/use-a.ts': `import { tax } from './«a→elsewhere»';${uses}`,
    'src/use-b.ts': `import { «→levy as »tax } from './b';${uses}`,
    'src/use-c.ts': `import «{ tax }→tax» from './c';${uses}`,
    'src/use-own.ts': `«import { tax } from './a';→export ${now('tax')}»${uses}`,
  });
  expect(findings.find(({ path }) => path === 'src/use-a.ts').detail).toContain(
    '`tax` was replaced',
  );
});
