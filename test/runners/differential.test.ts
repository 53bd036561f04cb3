import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withoutGitVariables } from '../../server/src/git/command';
import { plainEnvironment } from '../../server/src/runners/script-environment';
import { fromRegistry, installAll, link, node, run } from '../support/projects';
import { PROJECT, Repo, tempFolder } from '../support/repo';

// The gate's `tests` must equal the exit status of `npm test` on a fresh checkout of what is staged.
// `npm run test:runners` tries other versions from the registry, and needs Node 24.
const OWN = ['node --test', 'vitest', 'jest', 'mocha', 'ava'];
const RUNNERS = process.env.GATEPOST_TEST_RUNNERS?.split(',') ?? OWN;
const EDITS_EACH = process.env.GATEPOST_TEST_RUNNERS ? 2 : 1;

const HEADS = {
  node: `const test = require('node:test');`,
  vitest: '',
  jest: '',
  mocha: 'const test = it;',
  ava: `const ava = require('ava');\nconst test = (name, body) => ava(name, async (t) => { await body(); t.pass(); });`,
};

/** Each value reaches a test by a route of its own. */
const ROUTES = {
  plain: `require('../src/plain.js').value`,
  computed: `require(['..', 'src', 'detupmoc'.split('').reverse().join('')].join('/')).value`,
  started: `Number(require('child_process').execFileSync(process.execPath, ['bin.js'], { encoding: 'utf8' }))`,
  generated: `require('../src/generated.js').value`,
  sibling: `require('rates').value`,
};
const sourceOf = (route, value) =>
  route === 'generated'
    ? `exports.value = ${value} * require('../local/one.js');\n`
    : `exports.value = ${value};\n`;
const placeOf = (route, app) =>
  route === 'sibling' ? 'rates/src/index.js' : `${app}src/${route}.js`;

function project(runner, isWorkspace) {
  const name = /^\w+/.exec(runner)[0];
  const app = isWorkspace ? 'app/' : '';
  const routes = Object.keys(ROUTES).filter((route) => isWorkspace || route !== 'sibling');
  const testOf = (body) => `${HEADS[name]}\ntest('t', () => { ${body}; });\n`;
  const script = { node: 'node --test', vitest: 'vitest run --globals' }[name] ?? name;
  const files = {
    '.gitignore': 'node_modules\ndist\nlocal\n',
    ...(isWorkspace && {
      'package.json': {
        private: true,
        workspaces: ['app', 'rates'],
        scripts: { test: 'npm test --workspaces --if-present' },
      },
      'rates/package.json': {
        name: 'rates',
        main: 'dist/index.js',
        scripts: { build: node(`fs.cpSync('src', 'dist', { recursive: true })`) },
      },
    }),
    [`${app}package.json`]: {
      name: 'app',
      scripts: { test: script },
      dependencies: isWorkspace ? { rates: '*' } : {},
    },
    [`${app}bin.js`]: `console.log(String(require('./src/started.js').value));\n`,
    // It loads every source and checks none, so a search by imports alone finds a passing test.
    [`${app}test/loose.test.js`]: testOf(
      routes
        .filter((route) => route !== 'sibling')
        .map((route) => `require('../src/${route}.js')`)
        .join('; '),
    ),
  };
  for (const route of routes) {
    files[placeOf(route, app)] = sourceOf(route, 4);
    files[`${app}test/${route}.test.js`] = testOf(`require('assert').equal(${ROUTES[route]}, 4)`);
  }
  const modules = OWN.includes(runner) ? path.join(PROJECT, 'node_modules') : fromRegistry(runner);
  const prepare = (root) => {
    installAll(root, modules);
    fs.mkdirSync(path.join(root, app, 'local'));
    fs.writeFileSync(path.join(root, app, 'local/one.js'), 'module.exports = 1;\n');
    if (!isWorkspace) return;
    link(path.join(root, 'rates'), path.join(root, 'node_modules/rates'));
    fs.cpSync(path.join(root, 'rates/src'), path.join(root, 'rates/dist'), { recursive: true });
  };
  const repo = new Repo(files);
  prepare(repo.root);
  return { repo, app, routes, prepare };
}

function ownAnswer(repo, prepare) {
  const cwd = tempFolder();
  repo.git('checkout-index', '--all', `--prefix=${cwd}/`);
  prepare(cwd);
  const env = { ...withoutGitVariables(), ...plainEnvironment() };
  return spawnSync('npm test', { cwd, env, shell: true }).status === 0 ? 'passed' : 'failed';
}

describe.each(RUNNERS)('%s', (runner) => {
  test.each([false, true])(
    'gives the project’s own answer (workspace: %s)',
    { timeout: 600_000 },
    async (isWorkspace) => {
      const { repo, app, routes, prepare } = project(runner, isWorkspace);
      const edits = fc.record({
        route: fc.constantFrom(...routes),
        dirt: fc.constantFrom('none', 'untracked', 'opposite'),
      });
      const seed = fc.readConfigureGlobal().seed + RUNNERS.indexOf(runner);
      for (const [value, other] of [
        ['5', '4'],
        ['2 + 2', '5'],
      ])
        for (const { route, dirt } of fc.sample(edits, {
          numRuns: EDITS_EACH,
          seed: seed + value.length,
        })) {
          const file = placeOf(route, app);
          repo.git('reset', '--hard');
          repo.git('clean', '-fd');
          repo.stage({ [file]: sourceOf(route, value) });
          repo.write(
            {
              none: {},
              untracked: { 'note.txt': '' },
              opposite: { [file]: sourceOf(route, other) },
            }[dirt],
          );
          const answer = ownAnswer(repo, prepare);
          const { tests, coverage } = await run(repo, { rerun: true });
          expect({ route, dirt, tests }).toEqual({ route, dirt, tests: answer });
          expect(answer).toBe(value === '5' ? 'failed' : 'passed');
          if (route !== 'sibling' && !runner.startsWith('vitest'))
            expect(coverage.files[0].covered).toEqual([1]);
        }
    },
  );

  test.runIf(runner.startsWith('vitest@'))(
    'measures TypeScript with no coverage provider',
    async () => {
      const repo = new Repo({
        '.gitignore': 'node_modules\n',
        'package.json': { type: 'module', scripts: { test: 'vitest' } },
        'fee.test.ts': `import { test } from 'vitest';\nimport { fee } from './src/fee';\ntest('t', () => void fee(40));\n`,
        'other.test.ts': `import { test } from 'vitest';\ntest('t', () => {});\n`,
      });
      installAll(repo.root, fromRegistry(runner));
      repo.stage({
        'src/fee.ts':
          'type Age = number;\n\nexport function fee(age: Age) {\n  if (age > 64) {\n    return 15;\n  }\n  return 30;\n}\n',
      });
      expect(await run(repo, { mutate: true, only: undefined })).toMatchObject({
        test_files: { ran: 1, total: 2 },
        coverage: { files: [{ covered: [7], partial: [4], uncovered: [5] }] },
        mutation: { killed: 0, unjudged: 0 },
      });
    },
  );
});
