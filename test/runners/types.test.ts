import { expect, test } from 'vitest';
import { readErrors } from '../../server/src/runners/check-types';
import { install, link, run } from '../support/projects';
import { codes, PROJECT, Repo } from '../support/repo';

const compilerOptions = {
  strict: true,
  module: 'nodenext',
  types: [],
  lib: ['es5'],
  skipLibCheck: true,
};
const label = (body) => `export function label(count: number): string {\n  ${body};\n}\n`;
const [GOOD, BAD] = [label('return String(count)'), label('return count * 2')];

function project(scripts, files = {}) {
  const repo = new Repo({
    '.gitignore': 'node_modules\ndist\n',
    'package.json': {
      private: true,
      type: 'module',
      scripts,
      devDependencies: { typescript: '*' },
    },
    'tsconfig.json': {
      compilerOptions: { ...compilerOptions, outDir: 'dist', rootDir: 'src' },
      include: ['src'],
    },
    'src/label.ts': GOOD,
    ...files,
  });
  link(`${PROJECT}/node_modules/.bin`, repo.path('node_modules/.bin'));
  return install(repo, ['typescript']);
}
const errorsOf = ({ findings }) =>
  findings
    .filter(({ code }) => code === 'source.type_error')
    .map(({ path, line }) => `${path}:${line}`);

test.each([
  ['no script', {}, {}],
  ['a script that prints prettily and emits', { 'check-types': 'tsc --pretty' }, {}],
  ['a step of `test`', { test: 'tsc --noEmit' }, {}],
  [
    'a solution of references',
    {},
    {
      'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
      'tsconfig.app.json': {
        compilerOptions: { ...compilerOptions, noEmit: true },
        include: ['src'],
      },
    },
  ],
])(
  'with %s, a new error is named on its line, and nothing is written',
  async (_, scripts, files) => {
    const repo = project(scripts, files).stage({ 'src/label.ts': BAD });
    const { stdout } = repo.cli(['check', '--run']);
    expect(stdout.split('\n')[0]).toMatch(/source\.type_error at src\/label\.ts:2: TS2322/);
    expect(repo.git('status', '--short', '--ignored', ':!node_modules')).toBe('M  src/label.ts');
  },
);

test('old errors are one note, even when they move, and a copy of one is new', async () => {
  const repo = project({}, { 'src/label.ts': BAD, 'src/other.ts': BAD });
  repo.stage({
    'src/label.ts': `// Labels.\n${BAD}`,
    'src/other.ts': 'export {};\n',
    'src/moved.ts': BAD,
  });
  expect(codes(await run(repo), 'types')).toEqual(['types.already_failing']);
  expect(
    errorsOf(await run(repo.stage({ 'src/label.ts': BAD + BAD.replace('label', 'tag') }))),
  ).toHaveLength(1);
});

test('a stale call is reported once', async () => {
  const repo = project({}, { 'src/use.ts': `import { label } from './label.js';\nlabel(1);\n` });
  const report = await repo
    .stage({ 'src/label.ts': GOOD.replace('number', 'boolean') })
    .check({ run: true });
  expect([codes(report, 'fence.stale'), errorsOf(report)]).toEqual([['fence.stale_caller'], []]);
});

test('a package that uses the changed one is checked, against a fresh build', async () => {
  const member = (name, more) => ({
    [`${name}/package.json`]: { name, private: true, type: 'module', ...more },
    [`${name}/tsconfig.json`]: {
      compilerOptions: { ...compilerOptions, declaration: true, outDir: 'dist', rootDir: 'src' },
    },
  });
  const repo = project(
    {},
    {
      ...member('lib', { exports: './dist/index.js', scripts: { build: 'tsc' } }),
      ...member('app', { dependencies: { lib: '*' } }),
      'lib/src/index.ts': 'export const size = () => 1;\n',
      'app/src/index.ts': `import { size } from 'lib';\nexport const twice: number = size();\n`,
    },
  );
  link(repo.path('lib'), repo.path('node_modules/lib'));
  const report = await run(
    repo.stage({ 'lib/src/index.ts': `export const size = () => 'one';\n` }),
  );
  expect(errorsOf(report)).toEqual(['app/src/index.ts:2']);
});

test('a checker that gives no answer is no pass', async () => {
  const repo = project({ typecheck: 'tsc --noEmit || node missing.js' }, { 'tsconfig.json': {} });
  repo.commit({ 'package.json': { scripts: { typecheck: 'vue-tsc --noEmit' } } });
  const { report, state } = await repo
    .stage({ 'src/label.ts': `${GOOD}// Done.\n` })
    .judge({ run: true });
  expect([codes(report), state]).toEqual([['types.not_run'], 'tests_not_run']);
});

test.each([
  'src/a (1).vue(3,7): error TS1: No.\r\n',
  'src/a (1).vue:3:7 - error TS1: No.\n\n3 code\n',
  '1700 ERROR "src/a (1).vue" 3:7 "TS1: No."\n',
  '/copy/app/src/a (1).vue:3:7\nError: TS1: No.\n',
])('%j is read', (output) => {
  expect(readErrors(output, '/copy', 'app')).toEqual([
    { path: 'app/src/a (1).vue', line: 3, column: 7, message: 'TS1: No.' },
  ]);
});
