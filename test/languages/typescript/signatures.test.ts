import { expect, test } from 'vitest';
import { misjudged } from '../../support/fences';

test('parameters and results', async () => {
  const table = {
    breaking: [
      'export class C { listeners: ((a: 1«→, b: 2») => void)[] = []; }',
      'export declare function f(): (node: { tagName: string }) => (() => void)«→ | undefined»;',
      'export function f(a: string«→, b: number»): void {}',
      'export function f(a: string«, b: number→»): void {}',
      'export function f(a: string«, b?: number→»): void {}',
      'export function f(a: string, b«?→»: number): void {}',
      'export function f(«a: string, b: number→b: number, a: string»): void {}',
      'export function f(a: string« | number→»): void {}',
      'export function f(...a: «any→string»[]): void {}',
      'export function f(a: string«, ...rest: number[]→»): void {}',
      'export function f(...a: [string«→, number»]): void {}',
      'export function f(a: «unknown→object»): void {}',
      'export function f(a: «any→object»): void {}',
      'export function f(o: { id: «null→string» }): void {}',
      'export function f(a: «readonly →»string[]): void {}',
      'export function f(a: «Iterable<string>→string[]»): void {}',
      'export function f(«→this: { x: 1 }, »a: string): void {}',
      'export function f(o: { a?: number«; b?: string→» }): void {}',
      'export function f(o: { a«?→»: number }): void {}',
      "export function f({ a = 1«, b = ''→» } = {}): void {}",
      'export declare function f(): string«→ | null»;',
      'export declare function f(): «any→unknown»;',
      'export declare function f(node: { tagName: string }): (() => void)«→ | undefined»;',
      'export declare function f(): «string→void»;',
      'export declare function f(): «never→void»;',
      'export declare function f(): «→readonly »string[];',
      'export declare function f(): Promise<«string→number»>;',
      'export declare function f(): Map<string, { a: 1«; b: 2→» }>;',
      'export declare function f(): [string«, number→»];',
      'export declare function f(): { a«→?»: 1 };',
      'export declare function f(): { a: 1«; [key: string]: number→» };',
      'export «→async »function f() { return 1; }',
      'export function f(n: number) { return { n: n«→.toFixed()» }; }',
      "export function f(n: number) { if (n) return 'a'; «return 'b';→» }",
      'export function f(n: number) { const g = (): «string→number» => n as never; return g; }',
      'export declare function f(a: unknown): «a is string→boolean»;',
      'export declare function f(a: unknown): «asserts a is string→void»;',
      'export declare function f(a: unknown): a is «string→number»;',
      'export declare function f(then: (a: string«→ | null») => void): void;',
      'export declare function f(then: (a: string«, b: number→») => void): void;',
      'export declare function f(then: () => «void→string»): void;',
      'export const f = (a: string«→, b: number»): void => {};',
      'export const f = (): void => {}; f.a = 1; «f.b = 2;→»',
      'export default function (a: «string→number»): void {}',
      'export default { run(a: «string→number»): void {} };',
      "export const limit = «1→'one'»;",
      'export const LIMITS = { upload: { «bytes→size»: 1 } } as const;',
      'export const f: «(a: string) => void→string» = null!;',
    ],
    risky: [
      "export const VERSION = '1.2.«3→4»';",
      'export const LIMITS = { bytes: «1→2» } as const;',
      "export const NAMES = ['a'«→, 'b'»] as const;",
      'export declare const N: «1→2»;',
      'export const ON = «true→false»;',
      'export declare function f(): { «→readonly »a: 1 };',
      'export declare function f(): «any→string»;',
      'export function f(o: { id: «any→string» }): void {}',
      'export function f(load: () => «any→object»): void {}',
      'export declare function f(): { found: «null→string[] | null» };',
    ],
    compatible: [
      'export function f(a: string«→, b?: number»): void {}',
      'export function f(a: string«→, ...rest: number[]»): void {}',
      'export function f(a«: number→ = 1»): void {}',
      'export function f(«a: string→...a: string[]»): void {}',
      'export function f(a: Date«→ | number»): void {}',
      'export function f(a: «string→unknown»): void {}',
      'export function f(make: «→abstract »new () => Date): void {}',
      'export function f(a: «any→unknown»): void {}',
      'export function f(a: «→readonly »string[]): void {}',
      'export function f(a: «string[]→Iterable<string>»): void {}',
      'export function f(a: «Set→ReadonlySet»<string>): void {}',
      'export function f(a: «true→boolean»): void {}',
      'export function f(o: { a«→?»: number }): void {}',
      'export function f(o: { a: number«→; b?: string» }): void {}',
      'export function f(o: «→string | »{ a: number«→; b?: string» }): void {}',
      'export function f(o: «{ a: number }→Record<string, number>»): void {}',
      "export function f(a: Record<'a'«→ | 'b'», string> | Record<string, string>): void {}",
      'export declare function f(): string« | undefined→»;',
      'export declare function f(): «void→string»;',
      'export declare function f(): { held: «never→Date» };',
      'export declare function f(): Promise<«void→string»>;',
      'export declare function f(): «Error→TypeError & { code: 1 }»;',
      'export declare function f(): { a: 1«→; b: 2» };',
      'export declare function f(): { «readonly →»a: 1 };',
      'export declare function f(a: unknown): «boolean→a is string»;',
      'export declare function f(then: (a: string«→, b: number») => void): void;',
      'export declare function f(then: (a: { x: 1«→; y: 2» }) => void): void;',
      'export declare function f(then: () => string«→ | Promise<string>»): void;',
      'export const a = 1;«→ export const b = 2;»',
    ],
    nothing: [
      'export function f(«a→b»: string): void {}',
      'export function f(a: string): number { return «1→a.length»; }',
      'export function f(a: number[]) { return «{ low: a[0], high: a[1] }→{ high: Math.max(...a), low: 0 }»; }',
      'export «function f(a: string): void {}→const f = (a: string): void => {};»',
      'export function f(«a: string, b: number→...rest: [string, number]»): void {}',
      'export function f(a: «string[]→Array<string>»): void {}',
      'export function f(...a: any«→[]»): void {}',
      'export function f(a: «boolean→true | false»): void {}',
      'export function f(a«?: number→ = 1»): void {}',
      'export function f(a = «1→2»): void {}',
      '«→/** Words. */\n»export function f(a: «"x" | "y"→\'y\' | \'x\'»): void {}',
      'export function f(a: string)«→: string» { return a; }',
      '«function f(): void {} export { f };→function g(): void {} export { g as f };»',
      'const key = Symbol(); export function f(a: { [key]: 1 }) { «→void 0; »return a; }',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('overloads', async () => {
  const [date, object, text] = [
    '(a: Date): Date',
    '(a: object): object',
    '(a: string): string',
  ].map((signature) => `export declare function f${signature};`);
  const table = {
    breaking: [
      `«${date}→» ${text}`,
      '«export declare function f<T>(a: T): T;→export declare function f<T extends 1>(a: T): T; export declare function f<T extends 2>(a: T): T;»',
      `«export declare function f<T>(a: T[]): T;→» ${text}`,
      `«${date} ${object}→${object} ${date}»`,
      `${date} export declare function f(a: string): «string→number»;`,
      `${date} export declare function f(a: string«→, b: number»): string;`,
      `«→export declare function f(a: Date): number;» ${object}`,
      `«export declare function f(a: string | Date): unknown;→${date} ${text}»`,
    ],
    risky: [
      '«export declare function f(a?: 1): void;→export declare function f(): void; export declare function f(a: 1): void;»',
      '«export declare function f<A>(a: [A]): A; export declare function f<A, B>(a: [A, B]): A | B;→export declare function f<T extends unknown[]>(a: T): T[number];»',
    ],
    compatible: [
      `${date} «→${text}»`,
      `«→${date}» ${object}`,
      `${date} export declare function f(a: string«→, b?: number»): string;`,
      '«export declare function f(a: 1): void; export declare function f(a: 2): void;→export declare function f(a: 1 | 2): void;»',
    ],
    nothing: [
      `«${date} ${text}→${text} ${date}»`,
      `${object} export declare function f(«a→b»: Date): Date;`,
      'export function f(a: 1): 1; export function f(a: 2): 2; export function f(a: «1 | 2→number, b = 0») { return a; }',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('generics', async () => {
  const table = {
    breaking: [
      'interface Use<S> { (): void; state: S } export declare function f<S«→, K extends keyof S»>(use: Use<S>, keys: «(keyof S)→K»[]): void;',
      'export declare function f<T«→, E»>(this: Map<T, «1→E»>): T;',
      'export class Box<T, E> { e?: E; then<U«→, F»>(next: () => Box<U, «E→F»>): Box<U, E«→ | F»> { return null!; } }',
      'export declare function f<T«→, E»>(next: () => Map<T, «1→E»> | null): Set<«1→E»>;',
      'export declare function f<T«→, E»>(next: () => Map<T, «1→E»>): T;',
      'export declare function f<K extends number«→, U»>(a: 1, key?: K): K;',
      'export declare function f<T extends string«→, U»>(a: T[]): T;',
      'interface Box<T, S = unknown> { a: T; b: S } export declare function f<T«→, S»>(a: Box<T«→, S»>): T;',
      'export declare function f<T«→ extends string»>(a: T): T;',
      'export declare function f<T«→, U»>(a: T): T;',
      'export declare function f<T«→, U»>(a: T[]): T;',
      'export declare function f<T«→, U»>(make: () => T): T;',
      'export declare function f<T«→ extends Date[]»>(a: T): T;',
      'interface Box<T> { a: T«→; b: 1» } export declare function f<T>(a: [Box<T> | null]): T;',
      'interface Box<T> { a?: T«; b?: 1→» } export declare function f<T>(a: Partial<Box<T>>): T;',
      'interface Row { a: 1«; b: 2→» } interface Repo<R> { find<K>(key: K): R } export interface Rows extends Repo<Row> {}',
      'interface Page<T«→, C = string»> { next: «string→C» } export declare function f(): Page<1«→, number»>;',
      'export declare function f<T«, U→»>(a: T): T;',
      'export declare function f<T = «string→number»>(): Map<string, T>;',
      'export declare function f<A, B>(a: A, b: B): «A→B»;',
      'export declare function f<T>(a: T): T«→ | undefined»;',
      'export declare function f<T>(a: T«→[]»): void;',
      'export declare function f<T>(a: T): «T→unknown»;',
      'export interface Box<T«→, U»> { value: T }',
      'export interface Box<T« = string→»> { value: T }',
      'export interface Box<T«→ extends string»> { value: T } export declare function f(): Box<string>;',
      'export interface Box<«A, B→B, A»> { a: A; b: B }',
      'interface Box<T> { value: T } export declare function f(): Box<string«→ | null»>;',
      'interface Sink<T> { put(value: T): void } export declare function f(): Sink<string« | null→»>;',
      "type On<N extends string> = { [K in N as `«on→when»${K}`]?: 1 }; export declare function f(a: On<'x'>): void;",
      "interface All { a: 1; b: 2 } export declare function f(): Pick<All, 'a'« | 'b'→»>;",
      'interface All { a: 1«; b: 2→» } export declare function f(key: keyof All): void;',
      'interface All { a: 1«; b: 2→» } export declare function f<K extends keyof All>(key: K): All[K];',
      'export declare function f(a: Record<string, «unknown→string»>): void;',
      'type Wire<T> = T extends Date ? «string→number» : T; export declare function f(): Wire<Date>;',
    ],
    risky: [
      'export declare function f«<T>(next: () => Set<T>): Set<T>→<R extends Set<unknown>>(next: () => R): R»;',
      'interface Options«→<T>» { a?: «1→T» } export declare function f(o: Options«→<1>»): void;',
      'export type Wire<T> = T extends Date ? «string→number» : T;',
      'export type Wire<T> = T extends «Date→RegExp» ? string : T;',
      'export type Loose<T> = { [K in keyof T]«→?»: T[K] };',
      'type Leaf = string«→ | number»; export type Deep<T> = T extends Leaf ? 1 : 2;',
    ],
    compatible: [
      'export declare function f<T extends { a: 1«; b: 2→» }>(a: T): T;',
      'export declare function f<T«→, U = T»>(a: T): T;',
      'interface Client { a: 1 } export declare function f<T>(self: T, then: (a: «→T & »Client) => void): void;',
      'interface Box<T> { a: T«→; b: 1» } export declare function f<T>(then: (a: Box<T>) => T): Box<T>;',
      'export declare function f«(a: string): string→<T extends string>(a: T): T»;',
      'export declare function f«(a: string[]): string→<T>(a: T[]): T»;',
      'export declare function f«(): unknown→<T = unknown>(): T»;',
      'export interface Page<T«→, C = string»> { items: T[]; next: «string→C» }',
      'export interface Page«→<C = string>» { next: «string→C» } export declare function f(a: Page): Page;',
      'interface Sink<T> { put(value: T): void } export declare function f(): Sink<string«→ | null»>;',
      'interface Options { a: 1«→; b: 2» } export declare function f(a: Partial<Options>): void;',
      'export declare function f<T>(a: T«→, b?: Partial<T>»): Readonly<T>;',
    ],
    nothing: [
      'export declare function f<«T→U»>(a: «T→U»): «T→U»[];',
      'export type Deep<«T→V»> = «T→V» extends (infer «U→I»)[] ? readonly Deep<«U→I»>[] : { readonly [«K→P» in keyof «T→V»]: Deep<«T[K]→V[P]»> };',
      'export type Get<«T→V», K extends keyof «T→V»> = `${K & string}!` | «T→V»[K];',
      'type «Hidden→Secret»<T> = T extends string ? «Hidden→Secret»<[T]> : T; export declare function f<T>(a: T): «Hidden→Secret»<T>;',
      'interface Pair<«A, B→B, A»> { a: A; b: B } export declare function f(): Pair<«1, 2→2, 1»>;',
      'export declare function f<T extends «any→unknown»>(a: T): T;',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('types from a dependency that is not installed', async () => {
  const head = "import type { A, B, Box } from 'absent'; import * as all from 'absent';";
  const table = {
    breaking: [`${head} export declare function f(a: A«→, b: string»): A;`],
    risky: [
      `${head} export declare function f(a: «A→B»): void;`,
      `${head} export declare function f(a?: «A→B»): void;`,
      `${head} export declare function f(a: «all.A→all.B»): void;`,
      `${head} export declare function f(a: A« | string→»): void;`,
      `${head} export declare function f(): Box<«1→2»>;`,
      `${head} export declare function f(): «string→A»;`,
      `${head} export class C extends «Error→all.Base» {}`,
      `${head} interface P extends «A→B» { a: 1 } export declare function f(p: P): void;`,
      `${head} export interface P «extends A →»{ a: 1 }`,
      `${head} export declare function f(a: «Partial<A>→A»): void;`,
      `${head} export declare function f(): «A→Partial<A>»;`,
      `${head} export const c = {} as A & { «a→b»: 1 };`,
      `${head} export declare function f(a: (A | «1→2»)[] | string): void;`,
      `${head} interface O { «a→b»: 1 } export declare function f(a: Record<string, A | O>): void;`,
      `${head} declare const o: { «a→b»: 1 }; export declare function f(p: A | typeof o): void;`,
      `${head} interface O { «a→b»: 1 } export interface P extends Box<O> {}`,
      `${head} type P = A & { «a→b»?: 1 }; export declare function f(p: P): void;`,
      `${head} type P = A | «1→2»; export interface Q { p: P[] }`,
      `${head} interface O { «a→b»: 1 } export declare function f(p: Partial<A & O>): void;`,
      `${head} interface O { «a→b»: 1 } export declare function f(p: Box<O> | 1): void;`,
      "«export const a = 1;→export * from 'absent';»",
      "«export const a = 1;→export { a } from 'absent';»",
    ],
    compatible: [
      `${head} export declare function f(a: A | null«→, b?: B»): Box<A>;`,
      `${head} type One<T> = { one: T«→; two?: T» }; export declare function f(a: One<A | 1>): void;`,
      `${head} type One<T> = { one: T«→; two?: T» }; export declare function f(a: A | One<A | 1>): void;`,
      `${head} interface O { a: 1«→; b?: 1» } export declare function f(p: Partial<A & O>): void;`,
    ],
    nothing: [
      "import type { A«→ as Other» } from 'absent'; export declare function f(a: «A→Other»): void;",
      `${head} export declare function f(«a: A | string→b: string | A»): void;`,
      `${head} export interface P extends «A, B→B, A» { a: 1 }`,
      `${head} export class C extends all.Base { run() { return «1→2» as number; } }`,
      `${head} export function f(a: string) { return all.make(a«→.trim()»); }`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a function may ask for less than the whole global object', async () => {
  const module = (type) =>
    `export declare function f(host: «Math & typeof globalThis→${type}»): void;`;
  const table = { compatible: [module('{ PI: number }')], breaking: [module('{ own: 1 }')] };
  expect(await misjudged(table)).toEqual([]);
});

test('JavaScript with JSDoc, and CommonJS', async () => {
  const table = {
    breaking: [
      '/** @param {«string→number»} a */ export function f(a) {}',
      '/** @typedef {{ a: «1→2» }} X */\n/** @type {X} */ const a = null; export function f() { return a; }',
      '/** @param {string} «[a]→a» */ export function f(a) {}',
      '/** @returns {string«→|null»} */ export function f() { return ""; }',
      '/** @typedef {{ a: 1«, b: 2→» }} Out */\n/** @returns {Out} */ export function f() { return null; }',
      '/**\n * @typedef {object} In\n * @property {string} «[a]→a»\n */\n/** @param {In} a */ export function f(a) {}',
      'export class C { constructor() { this.a = 1; «this.b = 2;→» } }',
      'function a() {} function b() {} module.exports = { a«, b→» };',
      'exports.a = 1; «exports.b = 2;→»',
      'export class C { constructor(a) {\n/** @type {«1→string»} */ this.a = a; } }',
      "const a = 1, b = «1→'one'», c = [b]; export { a, c };",
      '/** @param {«string→number»} a */ exports.f = function (a) {};',
      '/** @param {«string→number»} a */ function f(a) {} module.exports = { f, n: 1 };',
      'module.exports = {\n/** @param {«string→number»} a */ f(a) {} };',
      '/** @param {«string→number»} a */ module.exports = function (a) {};',
      'function f() {} «f.extra = 1;→» module.exports = f;',
      'function f() {} module.exports = f; «module.exports.extra = 1;→»',
      'class C { a() {} «b() {}→» } module.exports = C;',
      'function C() {} C.prototype.a = function () {}; «C.prototype.b = function () {};→» module.exports = { C };',
    ],
    risky: ["export class C { constructor() { this.a = «1→'one'»; } }"],
    compatible: [
      'export function f(a«→, b») {}',
      'exports.a = 1; «→exports.b = 2;»',
      'function a() {} function b() {} module.exports = { a«→, b» };',
    ],
    nothing: [
      '/** «Old→New» words.\n * @param {string} a - «old→new» */ export function f(a) {}',
      'function a() {} «module.exports = { a };→exports.a = a;»',
      '«function a() {} module.exports = { a };→export function a() {}»',
      '/** @param {number} n */ exports.f = (n) => n «+→*» 2;',
      '// @flow\nexport function f(a: «string→number»): void {}',
    ],
  };
  expect(await misjudged(table, { extension: 'js' })).toEqual([]);
});

test('what old calls infer for a type parameter is not held against them', async () => {
  const table = {
    risky: [
      'export declare function f<T extends object>(base: «object→T»): T;',
      `interface O«→<R extends 'a' | 'b' = 'a' | 'b'>» { wait?: 1; «→as?: R» }
       export declare function f<T«→, R extends 'a' | 'b' = 'a'»>(o?: O«→<R>»): T;`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});
