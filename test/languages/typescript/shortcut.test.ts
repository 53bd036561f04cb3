import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportsOf } from '../../../server/src/languages/typescript/compare/exports';
import { leadingTo } from '../../../server/src/languages/typescript/compare/flows';
import { Pairing } from '../../../server/src/languages/typescript/compare/pairing';
import { compareUnits } from '../../../server/src/languages/typescript/compare/units';
import { editsOf } from '../../../server/src/languages/typescript/impact/edits';
import { BothSides } from '../../../server/src/languages/typescript/program/both-sides';
import { Sides } from '../../../server/src/workspace/sides';
import { PRIVATE, variants } from '../../support/fences';
import { Repo } from '../../support/repo';

const PRELUDE = `
declare function same<T>(value: T): T;
declare function route<P extends string>(path: P): { path: P };
declare function fail(): never;
declare function log(...values: unknown[]): void;
declare const flag: boolean;
const BASE = '/api';
`;

// Each holds one edit. Some change its type, and some do not.
const EXPRESSIONS = [
  '«1→2»',
  "«1→'a'»",
  'route(`${BASE}/«a→b»`)',
  '`${BASE}/«a→b»`',
  'route(`${«1→2»}`)',
  '(«1→2» as number)',
  '(1 as «number→1»)',
  "([«1→'a'»] as const)",
  '({ «a→b»: 1 })',
  '(«!→-»1)',
  "(flag ? 1 : «2→'a'»)",
  "({ a: «1→'a'» } satisfies object)",
  '(() => { «log→fail»(); })',
  '(() => { log(«1→2»); })',
  '(() => { if (flag) throw 1; «else throw 2;→» })',
  '(() => { while («true→flag») log(); })',
  '(() => { «throw 1;→» log(); })',
  '(«async →»() => 1)',
  "((a: string | 1) => typeof a === '«string→number»')",
  "((a = «1→'a'») => a)",
  '((a: number = «1→2») => a)',
  "(function* () { yield «1→'a'»; })",
  "new (class { private a = «1→'a'»; b = this.a; })()",
  "new (class { private a = «1→'a'»; b: 1 = 1; })()",
];
const WRAPPERS = [
  (value) => value,
  (value) => `same(${value})`,
  (value) => `({ value: ${value} })`,
  (value) => `({ get value() { return ${value}; } })`,
  (value) => `[${value}]`,
  (value) => `(() => ${value})`,
  (value) => `(() => { const local = ${value}; return local; })`,
  (value) => `(() => { log(${value}); return 1; })`,
  (value) => `((): void => { log(${value}); })`,
];
const STATEMENTS = [
  (value) => `export const a = ${value};`,
  (value) => `export const a: unknown = ${value};`,
  (value) => `export default ${value};`,
  (value) => `const local = ${value}; export { local as a };`,
  (value) => `const local = ${value}; export type A = typeof local;`,
  (value) => `const local = ${value}; export const a = 1;`,
  (value) => `let local; local = ${value}; export const a = local;`,
  (value) => `export const { a } = { a: ${value} };`,
  (value) => `export function a() { return ${value}; }`,
  (value) => `export function a() { log(${value}); }`,
  (value) => `export function a(): void {} a.extra = ${value};`,
  (value) => `function local() { return ${value}; } export const a = local();`,
  (value) => `export class A { a = ${value}; }`,
  (value) => `export class A { a; constructor() { this.a = ${value}; } }`,
  (value) => `export class A { #a = ${value}; get() { return this.#a; } }`,
  (value) => `export class A { private a = ${value}; }`,
  (value) => `class A { private a = ${value}; } export type B = A['a'];`,
  (value) => `export namespace A { export const a = ${value}; }`,
];

test('the syntax says that no type changed only where the full comparison agrees', async () => {
  const module = fc
    .tuple(...[STATEMENTS, WRAPPERS, EXPRESSIONS].map((choices) => fc.constantFrom(...choices)))
    .map(([statement, wrap, value]) => statement(wrap(value)));
  const texts = [...new Set(fc.sample(module, Number(process.env.GATEPOST_RUNS ?? 500)))];
  const paths = texts.map((_, index) => `src/case${index}.ts`);
  const side = (which) =>
    Object.fromEntries(texts.map((text, at) => [paths[at], PRELUDE + variants(text)[which]]));
  const repo = new Repo({ ...PRIVATE, ...side(0) }).stage(side(1));
  const sides = new Sides((await repo.judge({ only: [] })).change);

  const { exports: edited } = editsOf(sides, paths);
  const skipped = paths.filter((path) => !edited.has(path));
  expect(skipped.length).toBeGreaterThan(texts.length / 5);

  const names = new Set(['*']);
  const all = new Map(skipped.map((path) => [path, names]));
  const both = new BothSides(sides, {
    before: all,
    after: all,
    anchor: paths[0],
    globals: new Set(),
  });
  const pairing = new Pairing(both, { affects: () => true, isEdited: () => true });
  const exports = skipped.flatMap((path) =>
    exportsOf(pairing, { before: path, after: path, names }),
  );
  compareUnits(pairing);
  const changed = leadingTo(pairing.units, () => true);
  const missed = exports.filter(({ units }) => units.some((unit) => changed.has(unit)));
  expect(exports.length).toBeGreaterThanOrEqual(skipped.length);
  expect(missed.map(({ exposure }) => texts[paths.indexOf(exposure.after)])).toEqual([]);
});
