import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import {
  apply,
  brief,
  EVERY_FILE,
  findingsOf,
  judgeEach,
  misjudged,
  ONLY_FENCES,
  variants,
} from '../../support/fences';

const OUT = 'export declare function make(): T;';
const IN = 'export declare function take(value: T): void;';
const SEALED = '/** @sealed */';
const OPEN = '/** @nonExhaustive */';

test('what hurts only those who build or extend a sealed type is compatible', async () => {
  const table = {
    compatible: [
      ...[IN + OUT, OUT, ''].map(
        (use) => `${SEALED} export interface T { a: 1«→; b(): void» } ${use}`,
      ),
      `${SEALED} export type T = { a«?→»: 1; b: string« | null→» }; ${IN}${OUT}`,
      `interface Part { a: 1«→; b: 2» }\n${SEALED} export interface T { parts: Part[] } ${IN}${OUT}`,
      `${SEALED} export abstract class T { «→abstract a(): void;» «protected b(): void {}→» }`,
      `${SEALED} export interface T { a: 1«→; b: 2» } ${OUT} export declare function f(t: Readonly<T>): void;`,
      `${SEALED} export abstract class T { constructor(«→a: 1») {} }`,
      `${SEALED} export interface T { a: 1«→; b: 2» } export interface U extends T {} export declare function f(): U;`,
    ],
    breaking: [
      `${SEALED} export interface T { a: 1«; b?: 2→» } ${IN}${OUT}`,
      `${SEALED} export interface T { a(«→b: 1»): void } ${IN}${OUT}`,
      `${SEALED} export interface T { a: 1«→ | null» } ${IN} export declare function on(then: (t: T) => void): void;`,
      `${SEALED} export interface T { a: 1«→; b: 2» } ${OUT} export declare function f(t: Omit<T, 'a'>): void;`,
      `${SEALED} export class T { constructor(«→a: 1») {} }`,
      `interface Part { a: 1«→; b: 2» }\n${SEALED} export interface T { use(part: Part): void } ${OUT}`,
      `/** Not \`@sealed\`. */ export interface T { a: 1«→; b: 2» } ${IN}`,
    ],
    risky: [`${SEALED} export interface T { «→readonly »a: 1 } ${OUT}`],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a union or an enum that is not exhaustive may grow, and nothing more', async () => {
  const table = {
    compatible: [
      ...[IN, OUT, IN + OUT, '', 'export declare function f(): { kind?: T }[];'].map(
        (use) => `${OPEN} export type T = 'a' | 'b'«→ | 'c'»; ${use}`,
      ),
      `${OPEN} export type T = 'a'«→ | 'b'»; ${OUT}`,
      `${OPEN} export enum T { A, B«→, C» } ${OUT}`,
      `${OPEN} export type T = { kind: 1 } | { kind: 2 }«→ | { kind: 3 }»; ${OUT}`,
      `export interface T {\n${OPEN}\nkind: 'a' | 'b'«→ | 'c'» } ${OUT}`,
    ],
    breaking: [
      `${OPEN} export type T = 'a' | 'b'« | 'c'→»; ${OUT}`,
      `${OPEN} export type T = 'a' | 'b'«→ | undefined»; ${OUT}`,
      `${OPEN} export enum T { A«→, C», B } ${OUT}`,
      `${OPEN} export type T = { kind: 1; to: 'a' | 'b'«→ | 'c'» } | { kind: 2 }; ${OUT}`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a derived union may grow too, where it is the one that is named', async () => {
  const list = `const ALL = ['a', 'b'«→, 'c'»] as const;\n${OPEN} export type T = (typeof ALL)[number];`;
  const object = `const T = { A: 'a', B: 'b'«→, C: 'c'» } as const;\ntype T = (typeof T)[keyof typeof T];`;
  const table = {
    compatible: [
      ...[
        OUT,
        'export class E extends Error { declare readonly code: T }',
        'export declare function f(): Promise<T[] | undefined>;',
        'type U = T; export declare function f(on: (code: U) => void): void;',
        'type R<E> = { error: E } | null; export declare function f(): R<T>;',
        `export function f() { return 'a' as T; }`,
      ].map((use) => `${list} ${use}`),
      `interface Events { a: 1; b: 1«→; c: 1» }\n${OPEN} export type T = keyof Events; ${OUT}`,
      `${OPEN} ${object} ${OUT}`,
    ],
    breaking: [
      `${object} ${OUT}`,
      `${list} export declare function f(): { a: T; b: 'a' | 'b'«→ | 'c'» };`,
      `${list} export declare function f(): T«→ | 'd'»;`,
      `${list} export declare function f(): «'a' | 'b'→T»;`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a tag in the middle of a sentence is prose', async () => {
  const f = (comment) => `${comment}\nexport function f(«→a: 1»): void {}`;
  const table = {
    risky: ['/** New. @beta */', '/** @since 2.0 @public @beta */', '// @beta'].map(f),
    breaking: [
      ...['beta', 'internal', 'frozen'].map((tag) => f(`/** Stable (was @${tag} before). */`)),
      f('/** Takes a tag, e.g. @beta */'),
      `/** Not @sealed yet. */ export interface T { a: 1«→; b: 2» } ${IN}`,
      `/** Never @nonExhaustive */ export type T = 'a' | 'b'«→ | 'c'»; ${OUT}`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('a break of what is not promised is risky', async () => {
  const overloads = (mark) =>
    `${mark} export declare function f(a: 1): «1→3»;\nexport declare function f(a: 2): 2;`;
  const table = {
    risky: [
      ...['alpha', 'beta', 'experimental'].map(
        (mark) => `/** @${mark} */ export function f(«→a: 1»): void {}`,
      ),
      'export {};\n«/** @beta */ export const gone = 1;→»',
      '«/** @beta */→» export function f(«→a: 1»): void {}',
      'function f(«→a: 1»): void {}\n/** @beta */ export { f };',
      '/** @beta */ export namespace N { export const a = 1; «export const b = 2;→» }',
      `/** @beta */ export interface T { a: 1«; b: 2→» } ${OUT}`,
      `interface T { a: 1«; b: 2→» }\n/** @beta */ ${OUT}`,
      `export interface T {\n«/** @beta */\nb: 2→» } ${OUT}`,
      'export class C { «_cache = 1;→» «static _all(): void {}→» }',
      'interface T { a: «1→2» } export class C { private constructor(public _held: T) {} }',
      overloads('/** @beta */'),
    ],
    breaking: [
      `interface T { a: 1«; b: 2→» } ${IN}\n/** @beta */ ${OUT}`,
      `export interface T { «_id: 1→» } ${OUT}`,
      'export class InternalServerError extends Error { describe(«→locale: string»): void {} }',
      '/** See @alpha/core. */ export function f(«→a: 1»): void {}',
      'export declare class C {\n/** @beta */\nf(a: 1): 1; f(a: 2): «2→3» }',
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('adding a mark is risky, and counts at once', async () => {
  const table = {
    risky: [
      `«→${SEALED}» export interface T { a: 1 } ${IN}`,
      `«→${SEALED}» interface T { a: 1«→; b: 2» } ${IN}`,
      `«→${OPEN}» export type T = 'a' | 'b'«→ | 'c'»; ${OUT}`,
      '«→/** @beta */» export function f(): void {}',
      '«→/** @beta */» export function f(«→a: 1»): void {}',
      '«→/** @beta */» export namespace N { export const a = 1; }',
      'const a = 1;\n«→/** @beta */» export { a };',
      'export class C {\n«→/** @beta */»\nf(): void {} }',
      'export enum E {\n«→/** @beta */»\nA }',
      '«→/** @beta */» export declare function f(a: 1): 1;\nexport declare function f(a: 2): 2;',
      '/** @frozen «→@sealed» */ export interface T { a: 1 }',
    ],
    nothing: [
      '/** @«alpha→beta» */ export function f(): void {}',
      '«/** @beta */→» export function f(): void {}',
      `«→${SEALED}» interface Unused { a: 1 } export const a = 1;`,
    ],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('marks count in JavaScript', async () => {
  const table = {
    compatible: [
      '/**\n * @sealed\n * @typedef {{ a: 1«→, b: 2» }} T\n */\n/** @param {T} t\n @returns {T} */ export function f(t) { return t; }',
    ],
    risky: ['export class C { constructor() { this.a = 1; «this._b = 2;→» } }'],
  };
  expect(await misjudged(table, { extension: 'js' })).toEqual([]);
});

test('a finding names a mark only where that would clear it', async () => {
  const cases = {
    [`export interface T { a: 1«→; b: 2» } ${IN}${OUT}`]: '@sealed',
    'export abstract class T { «→abstract a(): void;» }': '@sealed',
    [`export enum T { A«→, B» } ${OUT}`]: '@nonExhaustive',
    [`export type T = 'a' | 'b'«→ | 'c'»; ${IN}`]: '@nonExhaustive',
    [`export interface T { a: 1«; b: 2→» } ${IN}${OUT}`]: undefined,
    [`export interface T { a: number«→ | string» } ${OUT}`]: undefined,
    [`export type T = 'a' | 'b'«→ | null»; ${OUT}`]: undefined,
    'export declare function f(a: { a: 1«→; b: 2» }): void;': undefined,
  };
  const found = await judgeEach(Object.keys(cases).map(variants));
  expect(found.map(([{ detail }]) => /`(@\w+)` on it clears this/.exec(detail)?.[1])).toEqual(
    Object.values(cases),
  );
});

test('the fix writes the mark, into a comment that is there, and the block is gone', async () => {
  const job = `interface T { a: 1«→; b: 2» } ${IN}${OUT}`;
  const cases = {
    [`export ${job}`]: '/** @sealed */\nexport interface',
    [`/** A job. */\nexport ${job}`]: '/** A job. @sealed */\nexport',
    [`/** A job */\nexport ${job}`]: '/** A job. @sealed */\nexport',
    [`/**\n * A job.\n */\nexport ${job}`]: '/**\n * A job.\n * @sealed\n */\nexport',
    [`export const é = 1; ${job}`]: '1; /** @sealed */ interface',
    [`export interface T {\n  kind: 'a' | 'b'«→ | 'c'»;\n} ${OUT}`]:
      '  /** @nonExhaustive */\n  kind',
  };
  const side = (which) =>
    Object.fromEntries(
      Object.keys(cases).map((text, at) => [`src/case${at}.ts`, variants(text)[which]]),
    );
  const repo = new Repo({ ...EVERY_FILE, ...side(0) }).stage(side(1));
  const { fixes } = await repo.judge({ ...ONLY_FENCES, fixes: true });
  for (const fix of [...fixes.values()].flat()) if (fix.title.startsWith('Mark')) apply(repo, fix);
  expect(Object.keys(side(0)).map((path) => repo.read(path))).toEqual(
    Object.values(cases).map((text) => expect.stringContaining(text)),
  );
  const left = brief(await findingsOf(repo, { target: 'worktree' }));
  expect(left.filter((each) => !each.startsWith('compatible'))).toEqual([
    ...Array(5).fill('risky T'),
    'risky T.kind',
  ]);
});
