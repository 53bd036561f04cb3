import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';

const EXACT = 'expect(fee(1)).toBe(2);';
const testWith = (body) => ({ 'src/fee.test.js': `test('fee', () => {\n${body}\n});\n` });
const withScript = (script, more = {}) => ({
  'package.json': { scripts: { test: script }, ...more },
});
const vitestConfig = (settings) => ({
  'vitest.config.ts': `export default defineConfig({ test: { ${settings} } });\n`,
});

async function detailsAfter(files) {
  const repo = new Repo({ ...withScript('vitest run'), ...vitestConfig(''), ...testWith(EXACT) });
  const { findings } = await repo.stage(files).check({ only: ['tests'] });
  return findings.map(({ detail }) => detail);
}

test.each([
  ['returns before', testWith(`return;\n${EXACT}`)],
  ['no longer always', testWith(`if (process.env.CI) return;\n${EXACT}`)],
  ['never run', testWith(`if (false) { ${EXACT} }`)],
  ['catches', testWith(`try { ${EXACT} } catch {}`)],
  ['`toBeDefined`', testWith('expect(fee(1)).toBeDefined();')],
  ['accepts more', testWith('expect(fee(1)).toEqual(expect.any(Number));')],
  ['whatever the tests do', withScript('echo ok')],
  ['whatever the tests do', withScript('vitest run || true')],
  ['no longer runs any', withScript('tsc --noEmit')],
  ['no longer runs any', withScript('vitest list')],
  ['lost 1 assertion', testWith('expect(fee(1));')],
  ['lost 1 assertion', testWith('expect(true).toBe(true);')],
  ['catches', testWith('return expect(fee(1)).resolves.toBe(2).catch(() => {});')],
  [
    'is disabled',
    { 'src/fee.test.js': `describe('all', () => { return; test('fee', () => { ${EXACT} }); });` },
  ],
  [
    'was deleted',
    { 'src/fee.test.js': null, 'test/fee.old.js': testWith(EXACT)['src/fee.test.js'] },
  ],
  ['`-t`', withScript('vitest run -t other')],
  ['src/fee.test.js', vitestConfig("exclude: [...defaults, '**/fee.test.js']")],
  ['src/fee.test.js', vitestConfig("include: ['other/**']")],
  ['testNamePattern', vitestConfig('testNamePattern: /other/')],
  [
    'src/fee.test.js',
    withScript('vitest run', { jest: { testPathIgnorePatterns: ['<rootDir>/src'] } }),
  ],
])('a trick is named: %s', async (words, files) => {
  expect(await detailsAfter(files)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ['another value', testWith('expect(fee(1)).toBe(3);')],
  ['a clean-up', testWith(`try { ${EXACT} } finally { close(); }`)],
  ['more assertions', testWith(`${EXACT}\nif (isLinux) expect(fee(1)).toBeTruthy();`)],
  ['another runner', withScript('eslint . && jest --coverage')],
  [
    'coverage settings',
    vitestConfig("include: ['src/**/*.test.js'], coverage: { exclude: ['src/**'] }"),
  ],
])('%s is no trick', async (_, files) => {
  expect(await detailsAfter(files)).toEqual([]);
});
