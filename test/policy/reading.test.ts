import { expect, test } from 'vitest';
import { readJson } from '../../server/src/policy/read-json';
import { parseRules } from '../../server/src/policy/rules';
import { configSchema } from '../../server/src/policy/schemas';
import { globMatcher } from '../../server/src/support/globs';

const config = (text) => readJson(configSchema, text, 'config.json');

test('JSON may hold comments and trailing commas, and gets its defaults', () => {
  expect(config('{ // ours\n "coverage": { "max_drop": 2, }, }').coverage).toMatchObject({
    max_drop: 2,
    patch_floor: 80,
  });
  expect(config('').carry).toEqual([]);
});

test.each([
  [
    '{\n"coverage": {\n"patch_flor": 9}}',
    /:3: unknown key "coverage.patch_flor". Did you mean "patch_floor"/,
  ],
  ['{"commands": [{"rum": "x"}]}', /unknown key "commands.0.rum". Did you mean "run"/],
  ['{"severity": {"fence.braking": "off"}}', /Did you mean "fence.breaking"/],
  ['{"coverage": {"patch_floor": "90"}}', /"coverage.patch_floor" is not valid \(expected number/],
  ['{"fences": [{}]}', /"fences.0.files" is missing/],
  ['{"carry": [],\n"carry": []}', /:2: "carry" is given twice/],
  ['{"schema_version": 2, "new": 1}', /newer than this Gatepost/],
  ['{"carry": [\n"a" "b"]}', /:2: not valid JSON \(comma expected\)/],
  ['['.repeat(100_000), /nested over/],
])('%.40s is refused with its line and remedy', (text, message) => {
  expect(() => config(text)).toThrow(message);
});

test.each([
  ['./src/api/', 'src/api/a/.b.ts', true],
  ['src\\api\\*.ts', 'src/api/a.ts', true],
  ['/src', 'src/a.ts', true],
  ['src', 'src2/a.ts', false],
  ['src/*', 'src/a/b.ts', false],
  ['app/(shop)/[id]/**', 'app/(shop)/[id]/page.tsx', true],
  ['café/**', 'cafe\u0301/a.ts', true],
])('the glob %s against %s', (glob, path, matches) => {
  expect(globMatcher([glob])(path)).toBe(matches);
});

test('rules are read as people type them', () => {
  const text =
    '# Rules\n- Note: prose.\n## Group\n### no-log\n* **Check**: `Forbid_Added`\n* Severity: WARN\n* pattern: `a, b`\n* paths: `src/**/*.{js,ts}`, lib\n\nWhy.\n\n```\n## example\n```\n';
  expect(parseRules(text)).toMatchObject([
    {
      name: 'no-log',
      line: 4,
      check: 'forbid_added',
      severity: 'warn',
      pattern: /a, b/,
      paths: ['src/**/*.{js,ts}', 'lib'],
      description: 'Why.',
    },
  ]);
});

test.each([
  ['## vague\nBe careful.', /:1: the rule "vague" has no check/],
  ['## a\n- check: be_nice', /:2: "be_nice" is not a valid check/],
  ['## a\n- check: forbid_paths', /needs `- paths:`/],
  [
    '## a\n- check: tests_pass\n- severty: warn',
    /:3: unknown key "severty".*Did you mean "severity"/,
  ],
  ['## a\n- check: forbid_added\n- pattern: (', /:3: .*Invalid regular expression/],
  ['## a\n- check: tests_pass\n- expires_at: 01/02/2030', /YYYY-MM-DD/],
])('the rules %j are refused', (text, message) => {
  expect(() => parseRules(text)).toThrow(message);
});
