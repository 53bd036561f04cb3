import { expect, test } from 'vitest';
import { install } from '../../support/projects';
import { APP, codes, Repo } from '../../support/repo';

const TOLL = `export const toll = (axles) => axles * 2;
export function sign(lane) {
  if (lane > 4) return 0;
  return lane;
}
export function greet(isKnown) {
  if (isKnown) {
    return say('Hello', 1);
  }
}
`;
const SUITE = `import test from 'node:test';
import { greet, toll } from '../src/toll.js';
test('toll', () => void (toll(3), greet(false)));
`;
const project = (files = {}) =>
  new Repo({
    ...APP,
    'package.json': { ...APP['package.json'], scripts: { test: 'node --test' } },
    'src/toll.js': TOLL,
    'src/main.js': 'listen(3000);\n',
    'test/toll.test.js': SUITE,
    ...files,
  });
const run = (repo, options = {}) => repo.check({ run: true, ...options });
const floorOf = (report) =>
  report.findings.find(({ code }) => code === 'coverage.patch_below_floor');

test('old debt stays uncovered, and does not count towards the floor', async () => {
  const edited = TOLL.replace('> 4', '> 5').replace('Hello', 'Hi');
  const report = await run(project().stage({ 'src/toll.js': edited }));
  expect(report.coverage).toMatchObject({
    percent: 0,
    files: [{ uncovered: [3, 8], inherited: [3, 8] }],
  });
  expect(codes(report)).toEqual(['coverage.uncovered', 'coverage.uncovered']);
});

test('an old file that no test loads is old debt, unless the tests load no source at all', async () => {
  const main = { 'src/main.js': 'listen(process.env.PORT ?? 3000);\nready();\n' };
  expect((await run(project().stage(main))).passed).toBe(true);
  const idle = project({ 'test/toll.test.js': "import test from 'node:test';\ntest('a');\n" });
  expect(floorOf(await run(idle.stage(main)))).toBeDefined();
});

test('under Vitest, a file of uncalled functions is old debt only if no test imports it', async () => {
  const one = 'export function one() {\n  return 1;\n}\n';
  const repo = project({
    'package.json': { ...APP['package.json'], scripts: { test: 'vitest run' } },
    'test/toll.test.js': `import '../src/loaded.js';\n${SUITE.replace("test from 'node:test'", "{ test } from 'vitest'")}`,
    'src/loaded.js': one,
    'src/unloaded.js': one,
  });
  install(repo, ['vitest', '@vitest/coverage-v8']);
  const grown = `${one}export function two() {\n  return 2;\n}\n`;
  expect(codes(await run(repo.stage({ 'src/unloaded.js': grown })))).toEqual([
    'coverage.uncovered',
  ]);
  expect(floorOf(await run(repo.stage({ 'src/loaded.js': grown }))).detail).toMatch(
    /Not run: src\/loaded\.js:5\.$/,
  );
});

test('the floor names the lines that count, stands on the first, and points at an unstaged test', async () => {
  const edited = TOLL.replace('> 4', '> 5')
    .replace('  return lane', '  audit();\n  return lane')
    .replace(', 1)', ', 2)');
  const repo = project().stage({ 'src/toll.js': edited, 'src/use.js': 'a();\nb();\n' });
  const floor = floorOf(await run(repo));
  expect(floor).toMatchObject({ path: 'src/toll.js', line: 4 });
  expect(floor.detail).toMatch(/0 of 4 .* Not run: src\/toll\.js:4, 9; src\/use\.js:1-2\.$/);

  const { report, fixes } = await repo.write({ 'test/use.test.js': SUITE }).judge();
  expect(floorOf(report).id).toBe(floor.id);
  expect(floorOf(report).detail).toContain('stage test/use.test.js');
  expect(fixes.get(floor.id)).toMatchObject([{ kind: 'stage', paths: ['test/use.test.js'] }]);
});

test('what a revert puts back is not new, though other work came between', async () => {
  const repo = project();
  repo.commit({ 'src/toll.js': TOLL.replace('  if (lane > 4) return 0;\n', '') });
  repo.commit({ 'src/toll.js': `${repo.read('src/toll.js')}export const MORE = 1;\n` });
  repo.git('revert', '--no-commit', 'HEAD~1');
  expect(codes(await repo.check())).toEqual([]);
  repo.git('revert', '--quit');
  const message = `This reverts commit ${'1'.repeat(40)}.`;
  expect(codes(await run(repo, { message }))).toEqual([]);

  repo.git('reset', '--hard');
  const elsewhere = repo
    .read('src/toll.js')
    .replace('  return lane;\n', '$&  if (lane > 4) return 0;\n');
  expect(floorOf(await run(repo.stage({ 'src/toll.js': elsewhere })))).toBeDefined();
});
