import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { workspaceOf } from '../../server/src/workspace/workspace';
import { BIN, LIBRARY, Repo, tempFolder } from '../support/repo';

const open = async (files) =>
  workspaceOf((await new Repo().stage(files).judge({ only: [] })).change.target);

test('each file has one role, and an entry point outranks its name', async () => {
  const roles = {
    'src/index.ts': ['source', "import './test/clock'; import './app.config';"],
    'src/test/clock.ts': ['source', "import '../fixtures/epoch';"],
    'src/fixtures/epoch.ts': ['source'],
    'src/app.config.ts': ['source'],
    'src/spec/grammar.ts': ['source'],
    'src/spec/grammar-check.ts': ['test', "describe('grammar', () => {});"],
    'src/build/plan.ts': ['source'],
    'src/test/helper.ts': ['test'],
    'src/a.test.ts': ['test'],
    'e2e/login.ts': ['test'],
    'tool/a_test.go': ['test'],
    'jest.setup.js': ['test-support'],
    'src/__mocks__/fs.ts': ['test-support'],
    'test/fixtures/app/index.js': ['fixture'],
    'test/fixtures/app/package.json': ['fixture', { name: 'app', main: 'index.js' }],
    'test/users.json': ['fixture'],
    'vite.config.ts': ['config'],
    'compiled/index.js': ['built'],
    'templates/mail.html': ['data'],
    'packages/test/package.json': ['config', { name: 'testing', main: 'index.js' }],
    'packages/test/other.js': ['source'],
  };
  const workspace = await open({
    'package.json': { name: 'a', main: 'compiled/index.js', workspaces: ['packages/*'] },
    'tsconfig.json': { compilerOptions: { rootDir: 'src', outDir: 'compiled' } },
    ...Object.fromEntries(Object.entries(roles).map(([path, [, text = '']]) => [path, text])),
  });
  expect(Object.keys(roles).map((path) => `${path} ${workspace.roleOf(path)}`)).toEqual(
    Object.entries(roles).map(([path, [role]]) => `${path} ${role}`),
  );
});

test('packages are found in any language, and markers and fixtures are none', async () => {
  const { packages } = await open({
    'package.json': { name: 'root' },
    'esm/package.json': { type: 'module' },
    'api/go.mod': 'module api',
    'test/fixtures/app/package.json': { name: 'app' },
  });
  expect(packages.folders()).toEqual(['', 'api', 'esm']);
  const owners = ['esm/a.js', 'api/a.go', 'api/web/a.js'].map(
    (path) => packages.owning(path).folder,
  );
  expect(owners).toEqual(['', 'api', '']);
});

test('one graph follows aliases, siblings, components and data', async () => {
  const workspace = await open({
    'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./core/src/*'] } } },
    'core/package.json': { name: 'core', main: 'dist/index.js' },
    'core/src/rates.json': {},
    'core/src/tax.js': "import rates from '@/rates.json';",
    'core/src/tax.d.ts': '',
    'core/src/index.ts': "export * from './tax.js';",
    'app/package.json': { devDependencies: { '@sveltejs/kit': '2' }, private: true },
    'app/src/lib/Price.svelte': "<script>import 'core';</script>",
    'app/src/page.mjs': "import Price from '$lib/Price.svelte';",
    'app/page.test.js': "require('./src/page');",
    'app/other.js': "require('tax');",
  });
  expect([...workspace.imports.dependents(['core/src/rates.json'])]).toEqual([
    'core/src/rates.json',
    'core/src/tax.js',
    'core/src/index.ts',
    'app/src/lib/Price.svelte',
    'app/src/page.mjs',
    'app/page.test.js',
  ]);
});

test('a change with no script in it does not load the compiler', () => {
  const copy = tempFolder();
  fs.cpSync(BIN.replace('gatepost.js', ''), copy, {
    recursive: true,
    filter: (file) => !/(compiler|ts-morph)\.js$/.test(file),
  });
  const repo = new Repo({ ...LIBRARY, 'src/index.ts': 'export {};' }).stage({
    'README.md': 'Words.',
    'tool/run.py': 'print(1)\n',
  });
  const run = () =>
    spawnSync(process.execPath, [`${copy}/gatepost.js`, 'check'], { cwd: repo.root });
  expect(run().status).toBe(0);
  repo.stage({ 'src/index.ts': 'export const a = 1;' });
  expect(String(run().stderr)).toContain('compiler.js');
});
