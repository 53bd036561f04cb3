import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import {
  brief,
  findingsOf,
  judge,
  manifest,
  PRIVATE,
  PUBLISHED,
  tsconfig,
} from '../../support/fences';

const installed = (version) => ({ 'node_modules/typescript/package.json': { version } });

test('a file with a source-phase import is parsed, and compared', async () => {
  const module = (list) => ({
    'src/index.ts': `import source code from './a.wasm';\nexport function f(${list}): void {}`,
  });
  const findings = await judge({ ...PUBLISHED, 'src/a.wasm': '', ...module('') }, module('a: 1'));
  expect(brief(findings)).toEqual(['breaking f']);
});

test('syntax that a newer compiler may know only warns, and what none can accept blocks', async () => {
  const repo = new Repo(PRIVATE).stage({
    'src/a.ts': 'export const a = 1 |> String;',
    'src/b.ts': 'export function b() {\n',
    'src/c.ts': "export const c = 'open;\n",
  });
  const severities = async (version) =>
    Object.fromEntries(
      (await findingsOf(repo.write(installed(version)))).map(({ path, severity }) => [
        path,
        severity,
      ]),
    );
  const certain = { 'src/b.ts': 'block', 'src/c.ts': 'block' };
  expect(await severities('7.0.2')).toEqual({ 'src/a.ts': 'warn', ...certain });
  expect(await severities('6.0.13')).toEqual({ 'src/a.ts': 'block', ...certain });
});

test.each([
  ['catalog:', installed('7.0.2'), true],
  ['catalog:', installed('5.9.3'), false],
  ['catalog:', { 'pnpm-workspace.yaml': 'catalog:\n  typescript: ^6.0.0\n' }, true],
  ['catalog:', { 'pnpm-workspace.yaml': "catalog:\n  'typescript': '~5.4.0'\n" }, false],
  ['latest', {}, true],
  ['^5.0.0', {}, false],
])('whether %s is strict by default follows from %j', async (typescript, files, isStrict) => {
  const repo = new Repo({
    ...PUBLISHED,
    'package.json': manifest({ devDependencies: { typescript } }),
    'tsconfig.json': tsconfig({ strict: undefined }),
    'src/a.ts': "export const name = (): string => '';",
    'src/b.ts': "import { name } from './a';\nname().length;",
  }).write(files);
  repo.git('add', '.');
  repo.stage({ 'src/a.ts': "export const name = (): string | null => '';" });
  expect(brief(await findingsOf(repo)).includes('stale_caller name')).toBe(isStrict);
});
