import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, Repo } from '../../support/repo';
import {
  apply,
  EVERY_FILE,
  findingsOf,
  ONLY_FENCES,
  PUBLISHED,
  variants,
} from '../../support/fences';

const TSC = path.join(PROJECT, 'node_modules/typescript/bin/tsc');
const tscErrors = ({ root }) =>
  spawnSync(process.execPath, [TSC, '--noEmit'], { cwd: root, encoding: 'utf8' }).stdout;

const OPTIONAL = 'Make';
const RESTORE = 'Restore';
const ALIAS = 'Keep';

const CASES = {
  'export function f(a: string«→, b: number, c: 1»): void {}': [OPTIONAL, RESTORE],
  'export const f = (a«?→»: string): void => {};': [OPTIONAL, RESTORE],
  'export class C { get(«→a: string») {} }': [OPTIONAL, RESTORE],
  'export class C { constructor(«→a: string») {} }': [OPTIONAL, RESTORE],
  'export interface I { get(«→a: string»): void } export declare const i: I;': [OPTIONAL, RESTORE],
  'export function f(a: «string→number, b: number»): void {}': [RESTORE],
  'export function f(«→{ a }: { a: 1 }»): void {}': [RESTORE],
  'export function f<T«→ extends string»>(a: T): «T→void» { return a as never; }': [RESTORE],
  'export interface I { a: «string→number», b: 1 }': [RESTORE],
  'export interface I {\n  a: 1;«\n  b?: 2;→»\n}': [RESTORE],
  "export type T = 'a'« | 'b'→»;": [RESTORE],
  '/** @frozen */ export function f(«→a?: 1»): void {}': [RESTORE],
  'export function «flip→turn»(a: string): void {}': [ALIAS],
  'export interface «Old→New» { a: 1 }': [ALIAS],
  'const a = 1; export { a as «old→fresh» };': [ALIAS],
  'export «default →»function initials(): void {}': [ALIAS],
  // The body needs what the fix would take away.
  'export function f(«→a: string»): number { return «1→a.length»; }': [],
  'export function f(«→a: string»): void { «→void a;» }': [OPTIONAL],
  'export function f(a: string«→, b: boolean») { return a.length«→ + (b ? 1 : 0)»; }': [OPTIONAL],
  // A line separator is no line break.
  '// \u2028\n/* \u2029 */ export function f(«→a: string»): void {}': [OPTIONAL, RESTORE],
  // The result follows from the parameter, or the old text names what is no longer there.
  'export function f(«a = 1→a: number») { return a; }': [],
  '«interface Gone { a: 1 }→» export function f(a: «Gone→string»): void {}': [],
  'export «→async »function f(): «1→Promise<1>» { return 1; }': [],
  'export function f() { return «1→""»; }': [],
};

test('a fix is offered only where it clears its finding', async () => {
  const pairs = Object.keys(CASES).map(variants);
  const side = (which) =>
    Object.fromEntries(pairs.map((pair, index) => [`src/case${index}.ts`, pair[which]]));
  const repo = new Repo({ ...EVERY_FILE, ...side(0) }).stage(side(1));
  const { report, fixes } = await repo.judge({ ...ONLY_FENCES, fixes: true });
  const offered = Object.keys(side(0)).map((file) => {
    const blocking = report.findings.filter(
      ({ path, severity }) => path === file && severity === 'block',
    );
    expect(blocking, file).toHaveLength(1);
    return fixes.get(blocking[0].id) ?? [];
  });
  const kinds = offered.map((list) => list.map(({ title }) => title.split(' ')[0]));
  expect(Object.fromEntries(Object.keys(CASES).map((text, index) => [text, kinds[index]]))).toEqual(
    CASES,
  );

  for (const kind of [OPTIONAL, RESTORE, ALIAS]) {
    repo.write(side(1));
    const chosen = offered.flat().filter(({ title }) => title.startsWith(kind));
    for (const fix of chosen) apply(repo, fix);
    const paths = chosen.map(({ edits }) => edits[0].path);
    const left = await findingsOf(repo, { target: 'worktree' });
    expect(
      left.filter(({ path, severity }) => paths.includes(path) && severity !== 'info'),
    ).toEqual([]);
  }
});

test('an alias is kept beside a re-export', async () => {
  const files = (name) => ({
    'src/index.ts': `export { ${name} } from './a';\n`,
    'src/a.ts': `export function ${name}(): void {}\n`,
  });
  const repo = new Repo({ ...PUBLISHED, ...files('flip') }).stage(files('turn'));
  const { report, fixes } = await repo.judge({ ...ONLY_FENCES, fixes: true });
  apply(repo, fixes.get(report.findings[0].id)[0]);
  expect(repo.read('src/index.ts')).toContain('@deprecated');
  expect((await repo.check({ ...ONLY_FENCES, target: 'worktree' })).passed).toBe(true);
});

test.each([
  [
    'callers that were updated',
    {
      'src/a.ts': 'export declare function f(a: string«→, b: number»): void;',
      'src/use.ts': "import { f } from './a';\nf(''«→, 1»);",
    },
    [OPTIONAL],
  ],
  [
    'an implementation',
    {
      'src/a.ts':
        'export interface I { get: («→a: string») => void } export declare function f(): I;',
      'src/use.ts': "import type { I } from './a';\nconst i: I = { get: («→a») => «0→a.length» };",
    },
    [],
  ],
  [
    'callers that were left',
    {
      'src/a.ts': 'export declare function f(a: string«→, b: number»): void;',
      'src/use.ts': "import { f } from './a';\nf('');",
    },
    [OPTIONAL, RESTORE],
  ],
  [
    'an importer of the old name',
    {
      'src/a.ts': 'export function «count→size»(): void {}',
      'src/use.ts': "import { count } from './a';\ncount();",
    },
    [ALIAS],
  ],
  [
    'the old name in its own file',
    {
      'src/a.ts':
        'export function «count→size»(): void {}\nexport const twice = (): void => count();',
    },
    [],
  ],
])('with %s, each fix leaves the whole project compiling', async (_, files, expected) => {
  const side = (which) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, variants(text)[which]]));
  const repo = new Repo({ ...PUBLISHED, 'src/index.ts': "export * from './a';", ...side(0) });
  const { fixes } = await repo.stage(side(1)).judge({ ...ONLY_FENCES, fixes: true });
  const offered = [...fixes.values()].flat();
  expect(offered.map(({ title }) => title.split(' ')[0])).toEqual(expected);
  for (const fix of offered) {
    apply(repo.write(side(1)), fix);
    expect(tscErrors(repo), fix.title).toBe('');
  }
});

test('a changeset is offered where the repository uses them, and declares the break', async () => {
  const repo = new Repo({ ...PUBLISHED, 'src/index.ts': 'export const a = 1;' }).stage({
    'src/index.ts': 'export {};',
  });
  const offered = async () =>
    [...(await repo.judge({ ...ONLY_FENCES, fixes: true })).fixes.values()].flat();
  expect(await offered()).toEqual([]);
  repo.stage({ '.changeset/config.json': {} });
  apply(repo, (await offered())[0]);
  expect(await findingsOf(repo)).toMatchObject([{ code: 'fence.breaking', severity: 'warn' }]);
  expect(await offered()).toEqual([]);
});
