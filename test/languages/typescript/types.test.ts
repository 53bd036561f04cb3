import { expect, test } from 'vitest';
import {
  brief,
  judge,
  judgeEach,
  misjudged,
  PUBLISHED,
  variants,
  worstOf,
} from '../../support/fences';

const OUT = 'export declare function make(): T;';
const IN = 'export declare function take(value: T): void;';
const OPTIONAL_IN = 'export declare function take(value?: T): void;';

test('direction decides what a change to a named type means', async () => {
  const gainsRequired = 'export interface T { a: 1«→; b: 2» }';
  const gainsMember = "export type T = 'a' | 'b'«→ | 'c'»;";
  const losesMember = "export type T = 'a' | 'b'« | 'c'→»;";
  const enumGains = 'export enum T { A«→, B» }';
  const table = {
    breaking: [
      ...[IN, IN + OUT, ''].map((use) => gainsRequired + use),
      ...[OUT, '', 'export declare function make(): T | undefined;'].map(
        (use) => gainsMember + use,
      ),
      ...[IN, OUT, OPTIONAL_IN, ''].map((use) => losesMember + use),
      ...[OUT, ''].map((use) => enumGains + use),
      ...[IN, OUT].map((use) => `export interface T { a: 1«; b?: 2→» } ${use}`),
      `export enum T { A«, B→» } ${OUT}`,
      `export enum T { «A, B→B, A» } ${IN}`,
      `export interface T { a«→?»: 1 } ${OUT}`,
      `export type T = «string→number»; ${IN}`,
      `export type T = string«→ | number»; ${OUT}`,
      `export type T = { kind: 'a'; x: 1«; y: 2→» } | { kind: 'b' }; ${OUT}`,
      `export type T = { kind: 'a' } | { kind: 'b' }«→ | { kind: 'c' }»; ${OUT}`,
      `export type T = string | T[]«→ | null»; ${OUT}`,
      `interface Base { a: 1«; b: 2→» } export interface T extends Base { c: 3 } ${OUT}`,
      `interface Inner { a: 1«→; b: 2» } export interface T { inner: Inner[] } ${IN}`,
      `interface Inner { a: 1«→; b: 2» } export interface T { use(inner: Inner): void } ${OUT}`,
      `export interface T { get(key: string« | number→»): void } ${OUT}`,
      `export type T = string«→ & { brand: 1 }»; ${IN}`,
      `«export →»interface T { a: 1 } ${OUT}`,
      'export namespace N { export interface T { a: «1→2» } }',
      'export function f(): void {} export namespace f { export const a = 1; «export →»const b = 2; }',
    ],
    risky: [
      gainsRequired + OUT,
      `${gainsRequired} export declare function each(then: (value: T) => void): void;`,
      `${gainsRequired} export declare function make(): Promise<Readonly<T>[]>;`,
      `${gainsRequired} export declare function take(value: Partial<T>): void;`,
      gainsMember + IN,
      gainsMember + IN + OUT,
      gainsMember + OPTIONAL_IN,
      enumGains + IN,
      `export interface T { a: string« | null→» } ${OUT}`,
      `export interface T { «→readonly »a: 1 } ${OUT}`,
      `export interface T { mode?: 'a' | 'b'«→ | 'c'» } ${IN}`,
      `export «→const »enum T { A } ${OUT}`,
    ],
    compatible: [
      ...[IN, OUT, ''].map((use) => `export interface T { a: 1«→; b?: 2» } ${use}`),
      `interface T { a: 1«→; b: 2» } ${OUT}`,
      `export interface T { a«→?»: 1 } ${IN}`,
      `export interface T { a: string«→ | number» } ${IN}`,
      `export interface T { «→readonly »a: 1 } ${IN}`,
      `export type T = (a: string«→, b: number») => void; ${IN}`,
      `export type T = { kind: 'a'«→; x?: 1» } | { kind: 'b' }; ${IN}${OUT}`,
      `export type T = ({ a: 1 } | { b: 2 }) & { c: 3«→; d?: 4» }; ${IN}${OUT}`,
      `declare const brand: unique symbol; export type T = string & { [brand]: true }; export declare function f(a: T«→, b?: 1»): T;`,
      'export interface T { a: 1«→; b(): void» } export declare const T: new () => T; export declare function take(value: T): void;',
      'export namespace N { export const a = 1; «→export type B = 2;» }',
    ],
    nothing: [
      'export interface T { «a: 1; b: 2→b: 2; a: 1» }',
      'export interface T { a: 1«;→ } export interface T {» b: 2 }',
      'export interface T { «f(a: 1): void→f: (a: 1) => void» }',
      "export enum T { «A = 'a', B = 'b'→B = 'b', A = 'a'» }",
      `interface Base { a: 1«→; b: 2» } export interface T extends Base { «b: 2→» } ${IN}`,
      `«export interface T { a: 1 }→interface Base { a: 1 } export interface T extends Base {}» ${IN}`,
      'interface «Old→New» { next?: «Old→New» } export declare function f(a: «Old→New»): «Old→New»;',
      'enum «Old→New» { A, B } export declare function f(a: «Old→New»): «Old→New»;',
      'export declare function f(a: «{ x: 1 }→Named»): void; «→interface Named { x: 1 }»',
      'interface Unused { a: «1→2» } export const a = 1;',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('classes', async () => {
  const table = {
    breaking: [
      'export class C { a = 1; «b = 2;→» }',
      'export class C { has(id: string« | number→»): void {} }',
      'export class C { «→protected »a(): void {} }',
      'export class C { «→private »a = 1; }',
      'export class C { «static →»a(): void {} }',
      'export class C { «→private »constructor() {} }',
      'export class C { «→protected »constructor() {} }',
      'export class C { «→constructor(a: 1) {}» }',
      'export class C { constructor(«readonly →»a: 1) {} }',
      'export «→abstract »class C {}',
      'export class C «extends Error →»{}',
      'export class C { private a = «1→""»; get b() { return this.a; } }',
      'export class C { a; constructor() { this.a = «1→""»; } }',
      'export class C<T«→ extends string»> { a?: T }',
      'class Hidden { a = 1; «b = 2;→» } export const instance = new Hidden();',
      'class Base { constructor(a: «1→2») {} } export class C extends Base {}',
      'class C {} export «→type »{ C };',
      'export «class→interface» C {}',
      'export const make = () => class { a: «1→2» = null! };',
    ],
    risky: [
      'export abstract class C { «→abstract a(): void;» }',
      'export abstract class C { «a(): void {}→abstract a(): void;» }',
      'export abstract class C { abstract a(b: 1«→ | 2»): void; }',
      'export abstract class C { constructor(«→a: 1») {} }',
      'export class C { «protected a(): void {}→» }',
      'export class C { protected a(«→b: 1»): void {} }',
      'export class C { «→readonly »a: number = 1; }',
      'export class C { get a(): number { return 1; } «set a(value: number) {}→» }',
      'export class C { static readonly A = «1→2»; }',
    ],
    compatible: [
      'export class C { #a = 1; «→b(): void {}» } export declare function f(c: C): C;',
      'export class C { private a = 1; constructor(«→b = 0») {} merge(other: C): C { return other; } }',
      'export class C { «protected →»a(): void {} }',
      'export class C { a(b: 1«→ | 2»): void {} } interface Sub extends C { c: 1 } export declare function f(a: Sub): Sub;',
      'export class C { «private →»a(): void {} }',
      'export class C { «→static a = 1;» }',
      'export class C { a(b: 1«→ | 2»): void {} }',
      'export class C { get a(): number { return 1; } «→set a(value: number) {}» }',
      'export class C «→extends Error »{}',
      'export class C { private a = 1 } export declare function f(all: «C[]→Iterable<C>»): void;',
      'export class A { private a = 1 } export class B extends A { b = 2 } export declare function f(a: «B→A»): «A→B»;',
      'class C {} export «type →»{ C };',
    ],
    nothing: [
      'export class C { «#a = 1→#b = ""»; get(): this { return this; } }',
      'export class C { «→private a = 1;» b = 2; }',
      'export class C { private constructor(a: «1→2») {} }',
      'export class C { «constructor(public a: number) {}→a: number; constructor(a: number) { this.a = a; }» }',
      'class «Old→New» { private a = 1; b = 2 } export declare function f(a: «Old→New»): «Old→New»;',
      'class «Old→New» { private a = 1; same(b: «Old→New»): void {} } export { «Old→New» as C };',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('@internal and @frozen', async () => {
  const table = {
    frozen: [
      '/** @frozen */ interface T { a: 1«→; b?: 2» } export declare function f(): T;',
      '/** @frozen */ export function f(«→a?: 1»): void {}',
      '«/** @frozen */→» export function f(): void {}',
      '«/** @frozen */ export const a = 1;→export {};»',
      'interface Part { a: 1«→; b?: 2» } /** @frozen */ export declare function f(a: Part): void;',
      'export interface T {\n/** @frozen */\na(«→b?: 1»): void }',
      'export interface T {\n«/** @frozen */→»\na: 1 }',
    ],
    breaking: [
      '«→/** @internal */» export function f(): void {}',
      'export interface T {\n«→/** @internal */»\na: 1 }',
      'const a = 1; «→/** @internal */» export { a };',
      '/** Not `@internal`. */ export function f(«→a: 1»): void {}',
    ],
    compatible: [
      '«/** @internal */→» export function f(«→a: 1»): void {}',
      '«→/** @frozen */» export function f(«→a?: 1»): void {}',
      'export interface T {\n/** @frozen */\na: 1«→; b?: 2» }',
    ],
    internal: [
      '/** @internal */ interface T { a: «1→2» } export declare function f(): T;',
      '/** @internal */ export function f(«→a: 1»): void {}',
      '// @internal\nexport const a: «string→number» = null!;',
      'export {}; «/** @internal */ export const gone = 1;→»',
      'export interface T { a: 1;\n«/** @internal */ b: 2→» }',
      'export class C {\n/** @internal */\na(«→b: 1»): void {} }',
      'interface Part { a: «1→2» } /** @internal */ export declare function f(a: Part): void;',
    ],
    nothing: [
      '/** @frozen */ export function f(«a→b»: number) { return «a + 1→b * 2»; }',
      '«→/** @frozen */» export function f(): void {}',
      'export {}; «→/** @internal */ export const a = 1;»',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('declaration files, `export =`, globals and declared modules', async () => {
  const table = {
    breaking: [
      'export function f(): «any→unknown»;',
      'declare function f(a: «1→2»): void; export = f;',
      'declare function f(): void; declare namespace f { interface Options { a«?→»: 1 } } export = f;',
      'declare namespace all { const a: 1; «const b: 2;→» } export = all;',
      'declare class C { a(): «1→2» } export = C;',
      "declare module 'named-one' { export function f(a: «1→2»): void; }",
      'declare function globalOne(«→a: 1»): void;',
      'declare global { interface GlobalTwo { a: «1→2» } } export function f(): GlobalTwo;',
      'export {}; declare global { interface Array<T> { «mine(): T→» } }',
    ],
    compatible: [
      'export {}; declare global { interface GlobalThree { a: 1«→; b?: 2» } }',
      "declare module 'named-two' { export function f(«→a?: 1»): void; }",
      'declare function f(): void; declare namespace f { const a: 1; «→const b: 2;» } export = f;',
    ],
    nothing: [
      'export {}; declare global { interface String { mine(«a→b»: 1): void } }',
      'interface GlobalFour { «a: 1; b: GlobalFour→b: GlobalFour; a: 1» }',
    ],
  };
  expect(await misjudged(table, { extension: 'd.ts' })).toEqual([]);
});

test('a global may move to another file, and another’s interface may gain members', async () => {
  const block = (members) => `declare global { interface Date { ${members} } }\n`;
  const before = { ...PUBLISHED, 'src/index.ts': `${block('a: 1')}export {};` };
  const moved = (members) => ({
    'src/index.ts': `import './globals';`,
    'src/globals.ts': `${block(members)}export {};`,
  });
  expect(await judge(before, moved('a: 1'))).toEqual([]);
  expect(brief(await judge(before, moved('a: 2')))).toEqual(['breaking Date.a']);
  expect(
    brief(await judge(before, { 'src/index.ts': `${block('a: 1; b: 2')}export {};` })),
  ).toEqual(['risky Date.b']);
});

test('a JavaScript constructor function may become a class', async () => {
  const text =
    '«function Queue() { this.size = 0; }→class Queue { constructor() { this.size = 0; } }»\nexport { Queue };';
  expect(await misjudged({ nothing: [text] }, { extension: 'js' })).toEqual([]);
});

test('the shortest way sets the direction', async () => {
  const hooks = `export interface Options { onFailure?: (failure: Failure) => void }
    export declare function send(options?: Options): void;
    export declare function extend(edit: (defaults: Options) => Options): void;`;
  const twoWay = 'export declare function send(verb: Verb): { verb: Verb };';
  expect(
    await misjudged({
      breaking: [
        `export interface Failure { a: 1«→; b: 1» } export declare const defaults: Options; ${hooks}`,
        `export interface App { ${[...'abcdefghij'].map((name) => `${name}(): void;`).join('')} «→query(): void» } export declare function make(): App; export declare function log(app: App): void;`,
        `export interface Failure { error: Error«→ | null» } ${hooks}`,
        `export interface Failure { error: Error; «attempts: 1→» } ${hooks}`,
        'export interface O { a: 1«→; b: 1» } export declare const defaults: O; export declare function f(o: O): void;',
        'export interface O { a: 1«→; b: 1» } export declare class C { constructor(o: O); options: O }',
        'export declare class Failed extends Error { status: number«→ | null» }',
        `export type Verb = 'get' | 'post'«→ | 1»; ${twoWay}`,
        `export type Verb = 'get' | 'post'«→ | null»; ${twoWay}`,
        `export enum Verb { Get, Post«→, Put» } ${twoWay}`,
        "export type Verb = 'get' | 'post'«→ | 'put'»; export declare function last(): Verb;",
      ],
      risky: [
        'export interface O { onRetry?: (s: { count: 1«→; delay: 1» }) => void } export declare class C { constructor(o: O); readonly options: O }',
        'export interface O { wait?: number«→ | (() => number)» } export declare function f(o: O): void; export declare class Failed extends Error { options: O }',
        `export interface Failure { error: Error«→; attempts: 1» } ${hooks}`,
        `export interface Failure { attempts: «number→0» } ${hooks}`,
        `export interface Failure { a: 1«→; b: 1» } export type Unused = Failure[]; ${hooks}`,
        `export type Verb = 'get' | 'post'«→ | 'put'»; ${twoWay}`,
        `export type Verb = 'get' | 'post'«→ | (string & {})»; ${twoWay}`,
        `export interface Verb { code: 1 | 2«→ | 3» } ${twoWay}`,
      ],
    }),
  ).toEqual([]);
});

test('an optional hook is for the API to call', async () => {
  const table = {
    breaking: [
      `export interface T { onOpen?: (id: 1«, more: 2→») => void } ${IN}${OUT}`,
      `export interface T { onOpen?: (id: 1«→, more: 2») => void } ${OUT}`,
      `export interface T { onOpen: (id: 1«→, more: 2») => void } ${IN}${OUT}`,
    ],
    risky: [
      `export interface T { onOpen?: (id: 1«→, more: 2») => void } ${IN}${OUT}`,
      `interface T { a: 1; onOpen?: (id: 1«→, more: 2») => void } ${IN} export declare function get(): Omit<T, 'a'>;`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('merging is less usual use', async () => {
  const table = {
    risky: [
      'export «interface T→type T =» { a: 1 }',
      'export «namespace N { export const a = 1 }→const N = { a: 1 } as const»',
      'export interface T { a: 1 } «→export const T = 1;»',
      'export const T = 1; «→export type T = 1;»',
    ],
    nothing: [
      'export «type T =→interface T» { a: 1 }',
      '/** @sealed */ export «interface T→type T =» { a: 1 }',
      `«interface T→type T =» { a: 1 }; ${IN}`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a member is kept away by a symbol only if that is not exported', async () => {
  const keyed = 'const kind = Symbol(); export class C { «[kind] = 1;→» }';
  expect(await misjudged({ compatible: [keyed], breaking: [`export ${keyed}`] })).toEqual([]);
});

test('the shortest way to a member holds, whichever type carries it', async () => {
  const wider = 'size: number«→ | string»';
  const config = `export interface Config { ${wider} } export declare function f(c: Partial<Config>): void;`;
  const table = {
    breaking: [
      `export declare class C { constructor(o: { ${wider} }); opts: { ${wider} } }`,
      `interface O { ${wider} } export declare function f(o: O): { options: Readonly<O> };`,
      `export declare const defaults: { ${wider} };`,
      `${config} export declare const DEFAULT_CONFIG: Config;`,
      `${config} export declare function load(): Config;`,
      'export declare const defaults: { size(): number«→ | string» };',
      'export declare function open(): { config: { port: number«→ | string» } };',
      `export declare function f(o: { ${wider} }): void; export declare function open(): { stat(): { ${wider} } };`,
      'export interface C { size: «number→string» } export declare function f(c: Partial<C>): { options: C };',
    ],
    risky: [
      `${config} export declare function each(then: (c: Config) => void): void;`,
      `interface Setup { again?: boolean«→ | (() => boolean)»; done?: (config: Readonly<Setup>) => void }
       export declare function run(setup: Setup): void;`,
      `${config} export type Unused = Pick<Config, 'size'>;`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('what only unusual use reaches is risky, and a chain of builders is seen to its end', async () => {
  const methods = [...'abcdefgh'].map((name) => `${name}(): Chain<Used | '${name}'>;`).join(' ');
  const table = {
    breaking: [
      'export class C { cache_: «string→number» = null! }',
      "export declare function watch(then: (event: { cause: 'a' | 'b'«→ | 'c'» }) => void): void;",
      'export interface PrivateFormState { id«→?»: 1 }',
      'export declare function f(): { «__state__: 1→» };',
      `type Chain<Used extends string = never> = Omit<{ ${methods} last(n: «string→number»): void }, Used>; export declare const chain: Chain;`,
      'export const levels«→: Record<string, unknown>» = { info: 1 };',
      'export class C { «*[Symbol.iterator]() {}→» }',
      "export declare function stat(): { kind: 'a' | 'b'«→ | 'c'» };",
      "export type Cause = 'a' | 'b'«→ | 'c'»; export declare function watch(then: (event: { cause: Cause }) => void): void;",
      'export interface PrivateKey { id«→?»: 1 }',
      'export interface Reply { «_data?: 1→» } export declare function f(): Reply;',
    ],
    risky: [
      'export function f(tag«→: string»): void {}',
      'export function f({ strict }«→: { strict: boolean }»): void {}',
      'export const levels«→: Record<string, number>» = { info: 1 };',
      'export class C { «_cache = 1;→» }',
      "export class C extends Error { name«: 'C'→» = 'C' }",
      'export declare function f(): «{} | null→unknown»;',
      "export {}; declare module '«old-home→new-home»' { interface Custom { $a: 1 } }",
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a conditional type that calls itself is compared to an end', async () => {
  const [findings] = await judgeEach([
    variants(`type Leaf<T> = T extends «string→number» ? 1 : 2;
      export type Find<T, Seen = never> = T extends [infer A, ...infer B] ? Find<B, Seen | Leaf<A>>
        : T extends [...infer B, infer A] ? Find<B, Seen | Leaf<[A, B]>> : Seen;`),
  ]);
  expect(worstOf(findings)).toBe('risky');
  expect(findings.map(({ detail }) => detail).join()).not.toContain('too large');
});

test('a type that no signature uses may grow with the type that it is made from', async () => {
  const shape =
    "export type Shape = { kind: 'a' } | { kind: 'b' }«→ | { kind: 'c' }»; export type Named = Shape & { name: string };";
  const table = {
    breaking: [shape],
    risky: [`${shape} export declare function draw(shape: Shape): void;`],
  };
  expect(await misjudged(table)).toEqual([]);
});
