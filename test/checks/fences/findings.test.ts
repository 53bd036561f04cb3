import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import {
  brief,
  findingsOf,
  judge,
  judgeEach,
  manifest,
  ONLY_FENCES,
  PRIVATE,
  PUBLISHED,
  variants,
} from '../../support/fences';

const [OLD, NEW] = variants('export function parse(text: string«→, options: object»): void {}\n');

test('a new export is found behind an unchanged `export *`', async () => {
  const barrel = { 'src/index.ts': "export * from './parse';\n", 'src/parse.ts': OLD };
  const added = { 'src/parse.ts': `${OLD}export const radix = 10;\n` };
  expect(await judge({ ...PUBLISHED, ...barrel }, added)).toMatchObject([
    { code: 'fence.compatible', symbol: 'radix' },
  ]);
});

test('a finding says what changed, where, and shows code that it breaks', async () => {
  const findings = await judge(
    { ...PUBLISHED, 'src/index.ts': OLD },
    { 'src/index.ts': NEW },
    { witnesses: true },
  );
  expect(findings).toMatchObject([
    {
      detail: '`parse()` now requires a second argument, `options`.',
      symbol: 'parse',
      line: 1,
      column: NEW.indexOf('options') + 1,
      end_column: NEW.indexOf(')') + 1,
      old_signature: 'parse(text: string): void',
      new_signature: 'parse(text: string, options: object): void',
      witness: "import { parse } from 'sample';\nparse('text');",
    },
  ]);
});

test('witnesses', async () => {
  const cases = {
    'export const a = 1; «export const gone = 1;→»': "import { gone } from 'sample/case0';",
    'export declare function f(a: string, o: { wait?: 1; «retries?: number→» }): void;':
      "f('text', { retries: 1 });",
    'export declare function f(a: string« | number→»): void;': 'f(1);',
    'export declare function f(a: string«, b?: number→»): void;': "f('text', 1);",
    'export declare function f(): string«→ | null»;': 'const result: string = f();',
    'export declare function f(): Promise<{ «a: 1→» }>;': '(await f()).a;',
    'export declare function f(then: (e: { «a: 1→» }) => void): void;': 'f((e) => { e.a; });',
    "export type Side = 'left'« | 'right'→»;": "const value: Side = 'right';",
    "export type Side = 'left' | 'right'«→ | 'up'»;": 'const result: "left" | "right" = value;',
    'export class Shelf { «has(): void {}→» }': 'declare const value: Shelf;\nvalue.has;',
    'export class Shelf { constructor(«→a: 1») {} }': 'new Shelf();',
    'interface Row { a: 1«→; b: 2» } export declare function f(rows: Row[]): void;':
      'f([{ a: 1 }]);',
    'export enum Level { Low«, High→» }': 'Level.High;',
    'export default function (a«?→»: 1): void {}': "import case13 from 'sample/case13';\ncase13();",
    'export declare function json<T>(): Promise<T«→ | undefined»>;':
      'const result: number = (await json<number>());',
    'interface O { «a?: 1;→» b?: 1 } export declare function extend(edit: (o: O) => void): void; export declare function send(o: O): void;':
      'send({ a: 1 });',
    // Nothing stops compiling here, so there must be no witness.
    'export enum Level { Low = «1→2» } export declare function f(a: Level): void;': undefined,
  };
  const found = await judgeEach(Object.keys(cases).map(variants), { witnesses: true });
  expect(found.map(([{ witness }]) => witness)).toEqual(
    Object.values(cases).map((text) => text && expect.stringContaining(text)),
  );
});

test('sentences say what changed, in the names that users write', async () => {
  const cases = {
    'export interface Reply { json<J>(): Promise<J«→ | undefined»> } export declare const r: Reply;':
      '`json()` can now resolve to `undefined`.',
    'export declare function f(): «string→number»;':
      '`f()` now returns `number` instead of `string`.',
    'export declare function f(): () => «string→number»;':
      'The result of `f()` now returns `number` instead of `string`.',
    'export declare function f(): { items: { «id: 1→» }[] };': '`f().items[].id` was removed.',
    'export declare function f(text: string« | null→»): void;':
      'The parameter `text` of `f()` can no longer be `null`.',
    'export declare function f(options: { wait«?→»: 1 }): void;':
      '`options.wait` of `f()` is now required.',
    'export class Shelf { constructor(«→size: 1») {} }':
      '`new Shelf()` now requires an argument, `size`.',
    'declare function serve(o: serve.Options): void; declare namespace serve { interface Options { «port?: 1→» } } export = serve;':
      '`Options.port` was removed.',
    'export interface Box<V> { v: V } export declare function f(): Box<«string→number»>;':
      'The type argument `V` of `f()` is now `number` instead of `string`.',
    '«export declare function f(a?: 1): void;→export declare function f(): void; export declare function f(a: 1): void;»':
      '`f()` is now split into overloads. That may break calls that pass `undefined` on.',
    'export declare const f: { a: 1«→; (): void» };': '`f` can now be called.',
    'export default function start(«→port: 1»): void {}':
      '`start()` now requires an argument, `port`.',
  };
  const found = await judgeEach(Object.keys(cases).map(variants));
  expect(found.map(([{ detail }]) => detail)).toEqual(Object.values(cases));
});

test('one edit to a shared type is one finding that lists what it reaches', async () => {
  const uses =
    'export declare function a(x: T): void; export declare function b(x?: T[]): void; export const c = 1;';
  const texts = [
    'interface T { «retries?: number→» }',
    'type T = «string→number»;',
    'interface Base { «x: 1→» } interface T extends Base {}',
  ];
  const found = await judgeEach(texts.map((text) => variants(`${text}\n${uses}`)));
  expect(found).toMatchObject(
    ['T.retries', 'T', 'Base.x'].map((symbol) => [{ symbol, line: 1, reaches: ['a', 'b'] }]),
  );
});

test('a removal is placed where it happened, and a unique reappearance is a rename', async () => {
  const before = {
    ...PUBLISHED,
    'src/index.ts':
      "export * from './a';\nexport * from './b';\nexport { c } from './c';\nexport * from './d';\n",
    'src/a.ts':
      'export const keep = 0;\nexport const one = 1;\nexport const flip = (text: string) => text;\n',
    'src/b.ts': 'export const b = 2;\n',
    'src/c.ts': 'export const c = 3;\n',
    'src/d.ts': 'export const d = 4;\n',
  };
  const findings = await judge(before, {
    'src/index.ts': "export * from './a';\n",
    'src/a.ts': 'export const keep = 0;\nexport const turn = (text: string) => text;\n',
    'src/d.ts': null,
  });
  expect(findings.map(({ symbol, path, line }) => `${symbol} ${path}:${line}`).sort()).toEqual([
    'b src/index.ts:1',
    'c src/index.ts:1',
    'd src/d.ts:undefined',
    'flip src/a.ts:2',
    'one src/a.ts:2',
  ]);
  expect(findings.find(({ symbol }) => symbol === 'flip').detail).toContain(
    'was renamed to `turn`',
  );
});

test('an id follows what is reported, not where it is or how it was asked for', async () => {
  const repo = new Repo({ ...PUBLISHED, 'src/index.ts': OLD });
  const idOf = async (text, options?) =>
    (await findingsOf(repo.stage({ 'src/index.ts': text }), options))[0].id;
  const id = await idOf(NEW);
  expect(await idOf(`// Moved.\n\n${NEW}`)).toBe(id);
  expect(await idOf(NEW, { witnesses: true, target: 'worktree', message: 'feat!: options' })).toBe(
    id,
  );
  expect(await idOf(NEW.replace('object', 'number'))).not.toBe(id);
});

test('a break is declared by a version, a changeset or a message', async () => {
  const changeset = (line) => ({ '.changeset/a.md': `---\n${line}\n---\n\nWords: major.\n` });
  const version = (number) => ({ 'package.json': manifest({ version: number }) });
  const table = {
    '1.2.3': [
      ['warn', version('2.0.0')],
      ['warn', version('2.0.0-beta.0')],
      ['block', version('1.3.0')],
      ['block', version('0.9.0')],
      ['warn', changeset("'sample': major")],
      ['block', changeset('"sample": minor\n"sample-docs": major')],
      ['warn', {}, 'fix(parse)!: options'],
      ['warn', {}, 'fix: options\n\nBREAKING CHANGE: needed'],
      ['block', {}, 'fix(core): handle get()!: string'],
      ['block', {}, 'fix: no BREAKING CHANGE: here!: none'],
    ],
    '0.4.2': [
      ['warn', version('0.5.0')],
      ['block', version('0.4.3')],
      ['warn', changeset('sample: minor')],
      ['block', changeset('sample: patch')],
    ],
    '0.0.3': [['warn', version('0.0.4')]],
  };
  for (const [from, rows] of Object.entries(table)) {
    const repo = new Repo({ ...PUBLISHED, ...version(from), 'src/index.ts': OLD });
    for (const [severity, files, message] of rows) {
      repo.stage({ 'src/index.ts': NEW, ...version(from), ...changeset(''), ...files });
      const { findings, bumps } = await repo.check({ ...ONLY_FENCES, message });
      expect([findings[0].severity, bumps[0].bump], JSON.stringify([from, files, message])).toEqual(
        [severity, 'major'],
      );
    }
  }
});

test('the policy puts exports in and takes them out; the last entry wins, and the base binds', async () => {
  const module = (which) =>
    ['a', 'b', 'c'].map((name) => [OLD, NEW][which].replace('parse', name)).join('');
  const fences = [
    { files: ['src/api'] },
    { files: ['src/api/**'], symbols: ['b', 'c'], level: 'off' },
    { files: ['src/api/one.ts'], symbols: ['c'], level: 'frozen' },
  ];
  const repo = new Repo({
    ...PRIVATE,
    '.gatepost/config.json': { fences },
    'src/api/one.ts': module(0),
    'src/other.ts': OLD,
    'src/use.ts': "import { b } from './api/one';\nb('');",
  });
  repo.stage({ 'src/api/one.ts': module(1), 'src/other.ts': NEW });
  const expected = ['breaking a', 'frozen c', 'internal parse'];
  expect(brief(await findingsOf(repo, { message: 'feat!: all' }))).toEqual(expected);
  repo.stage({ '.gatepost/config.json': { fences: [{ files: ['src'], level: 'off' }] } });
  expect(brief(await findingsOf(repo))).toEqual(expected);
});

test('a frozen symbol holds the types that it gets from other files', async () => {
  const before = {
    ...PRIVATE,
    'src/part.ts': 'export interface Part { a: 1 }',
    'src/save.ts':
      "import type { Part } from './part';\n/** @frozen */\nexport interface Save { part: Part }",
  };
  expect(
    brief(await judge(before, { 'src/part.ts': 'export interface Part { a: 1; b?: 2 }' })),
  ).toEqual(['frozen Save']);
});

test('on a branch, a declared break names the commit that declares it', async () => {
  const repo = new Repo({ ...PUBLISHED, 'src/index.ts': OLD });
  const declaring = repo.commit({ 'src/index.ts': NEW }, 'feat!: options').git('rev-parse', 'HEAD');
  repo.commit({ 'notes.md': 'Words.' }, 'docs: notes');
  const [finding] = await findingsOf(repo, { base: 'HEAD~2' });
  expect(finding.detail).toContain(`declared by commit ${declaring.slice(0, 7)}`);
});

test('a function that is passed on from a class is named as that member', async () => {
  const [before, after] = variants(`class Store { show = (): string«→ | null» => ''; }
    export const toast = Object.assign(() => {}, { show: new Store().show });`);
  const findings = await judge({ ...PUBLISHED, 'src/index.ts': before }, { 'src/index.ts': after });
  expect(findings.map(({ detail }) => detail).join()).toMatch(/show\(\)` can now return `null`/);
});

test('a move to TypeScript does not break by requiring the arguments that were always there', async () => {
  const before = {
    ...PUBLISHED,
    'src/index.js': 'export function tag(name) { return `${name}`; }',
  };
  const typed = 'export function tag(name: string) { return `${name}`; }';
  expect(brief(await judge(before, { 'src/index.js': null, 'src/index.ts': typed }))).toEqual([
    'risky tag',
  ]);
});

test('a callback that gains a parameter is said to be called with it', async () => {
  const [before, after] = variants(
    'export function watch(options: { onMiss?: («→reason: string») => void }): void {}',
  );
  const [finding] = await judge(
    { ...PUBLISHED, 'src/index.ts': before },
    { 'src/index.ts': after },
  );
  expect(finding.detail).toContain('is now called with an argument, `reason`');
});

test('a variant that loses a flag is known by its tag', async () => {
  const [before, after] = variants(`interface Done { state: 'done'«; ok: true→» }
    interface Failed { state: 'failed'«; ok: false→» }
    export declare function run(): Readonly<Done> | Readonly<Failed>;`);
  const findings = await judge({ ...PUBLISHED, 'src/index.ts': before }, { 'src/index.ts': after });
  expect(brief(findings)).toEqual(['breaking Done.ok', 'breaking Failed.ok']);
});

test('a JSON module that no longer parses is not passed', async () => {
  const before = {
    ...PUBLISHED,
    'src/index.ts': "export { default as colours } from './colours.json';",
    'src/colours.json': '{\n"a": 1,\n"b": 2\n}',
    'notes.json': '{}',
  };
  const after = { 'src/colours.json': '{\n"a": 1\n"b": 2\n}', 'notes.json': '{' };
  expect(await judge(before, after)).toMatchObject([
    { code: 'source.unparsable', path: 'src/colours.json', line: 3 },
  ]);
});

test('a trailing comma breaks a JSON module, but not a file of the same name that nothing imports', async () => {
  const both = (text) => ({ 'src/turbo.json': text, 'turbo.json': text });
  const before = { ...PUBLISHED, 'src/index.ts': "import './turbo.json';", ...both('{"a": 1}') };
  expect(await judge(before, both('{\n"a": 1,}'))).toMatchObject([
    { code: 'source.unparsable', path: 'src/turbo.json', line: 2 },
  ]);
});

test('so it does where `require` leaves out the extension', async () => {
  const before = { ...PUBLISHED, 'src/use.cjs': "require('./e');", 'src/e.json': '{"a": 1}' };
  expect(await judge(before, { 'src/e.json': '{"a": 1,}' })).toMatchObject([
    { code: 'source.unparsable', path: 'src/e.json' },
  ]);
});
