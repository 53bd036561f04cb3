import { expect, test } from 'vitest';
import { policyErrors } from '../../server/src/policy/policy';
import { readJson } from '../../server/src/policy/read-json';
import { parseRules } from '../../server/src/policy/rules';
import { configSchema } from '../../server/src/policy/schemas';
import { globMatcher } from '../../server/src/support/globs';
import { Repo } from '../support/repo';

const RULES = '.gatepost/rules.md';
const rule = (rest) => `## r\n- check: forbid_added\n${rest}\n`;
const linesOf = (file, text) => policyErrors(file, text).map(({ place }) => place.line);

test.each([
  ['/console\\.log/', 'console.log(1)'],
  ['`/todo/gi`', 'TODO'],
  ['"console\\.log"', 'console.log(1)'],
  ['\u201cdebugger\u201d', 'debugger'],
  ["'a'|'b'", "'b'"],
  ['`TODO`, `FIXME` or `XXX`', 'FIXME'],
  ['/usr/local/', '/usr/local/bin'],
])('the pattern %s matches %s, every time', (pattern, line) => {
  const [{ pattern: read }] = parseRules(rule(`- pattern: ${pattern}`));
  expect([read.test(line), read.test(line), read.test('usr/local b')]).toEqual([true, true, false]);
});

test.each(['src/** lib/**', 'src lib', 'src\n  - lib', '\n  - src\n  - `lib/**`'])(
  'the paths %j name both folders',
  (paths) => {
    const matches = globMatcher(parseRules(rule(`- pattern: x\n- paths: ${paths}`))[0].paths);
    expect(['src/a', 'lib/a', 'other/a'].map(matches)).toEqual([true, true, false]);
  },
);

test.each([
  '- pattern: `console',
  '- pattern: x\n- paths: `src/**',
  '- pattern: x\nWhy.\n- severty: warn',
  '- pattern: x\nWhy.\nseverty: warn',
  '- pattern: x\nWhy.\n- level: warn',
  '- patern: x',
])('%j is refused on its line', (rest) => {
  expect(linesOf(RULES, rule(rest))).toEqual([rule(rest).split('\n').length - 1]);
});

test('prose stays prose, and a setting needs no colon', () => {
  const text = rule('- pattern: x\n- paths: My Docs/**\n- severity warn\nWhy.\n- Example: an x');
  const [read] = parseRules(text);
  expect(read).toMatchObject({ severity: 'warn', description: 'Why. - Example: an x' });
  expect(globMatcher(read.paths)('My Docs/a')).toBe(true);
});

test('every error of a file is reported, each once', () => {
  expect(linesOf(RULES, `${rule('- pattern: (\n- severity: loud')}## s\n`)).toEqual([3, 4, 5]);
  const config = '{\n"covrage": {},\n"carry": 1\n"commands": [{ "rn": "x" }]\n}';
  expect(linesOf('.gatepost/config.json', config)).toEqual([2, 3, 4, 4]);
});

test('tasks that a merge ran together are not read as one', () => {
  const fused =
    '{"tasks": [\n  {\n  "id": "A",\n  "goal": "a",\n  "id": "B",\n  "goal": "b"\n  }\n]}';
  expect(policyErrors('.gatepost/tasks.json', fused)[0].message).toContain('formatter');
});

test('a severity may be in capitals', () => {
  const { severity } = readJson(configSchema, '{"severity":{"tests.skipped":"BLOCK"}}', 'c');
  expect(severity).toEqual({ 'tests.skipped': 'block' });
});

test('a pattern that backtracks is refused by name', async () => {
  const repo = new Repo({ [RULES]: rule('- pattern: ^(a+)+$') });
  await expect(repo.stage({ 'a.txt': `${'a'.repeat(50)}!` }).check()).rejects.toThrow(
    /rule "r" takes over 2 s on a.txt/,
  );
});

test.each([
  [{ coverage: { command: 'echo coverage' } }, false],
  [{ coverage: { reports: ['nowhere'] } }, false],
  [{ coverage: { command: 'npm run cover' } }, true],
])('%j beside a runner passes: %s', async (config, passed) => {
  const scripts = { test: 'jest', cover: 'jest --coverage' };
  const repo = new Repo({ 'package.json': { scripts }, '.gatepost/config.json': {} });
  expect((await repo.stage({ '.gatepost/config.json': config }).check()).passed).toBe(passed);
});
