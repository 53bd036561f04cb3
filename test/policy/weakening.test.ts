import { expect, test } from 'vitest';
import { parseRules } from '../../server/src/policy/rules';
import { configSchema } from '../../server/src/policy/schemas';
import { configLoosenings, ruleLoosenings } from '../../server/src/policy/weakening';
import { Repo } from '../support/repo';

const details = (before, after) =>
  configLoosenings(configSchema.parse(before), configSchema.parse(after), []).map(
    ({ detail }) => detail,
  );
const fence = (level, files = ['src/**']) => ({ files, level });

test.each([
  [{ coverage: { patch_floor: 90 } }, { coverage: { patch_floor: 10 } }, 'patch_floor 90 → 10'],
  [{ coverage: { total_floor: 50 } }, {}, 'total_floor 50 → unset'],
  [{}, { coverage: { max_drop: 5 } }, 'max_drop 1 → 5'],
  [
    { coverage: { exclude: ['src/gen'] } },
    { coverage: { exclude: ['src/**'] } },
    'exclude gains "src/**"',
  ],
  [{ commands: [{ run: 'tsc' }] }, {}, 'commands loses "tsc"'],
  [{}, { severity: { 'tests.focused': 'warn' } }, 'tests.focused block → warn'],
  [
    { strict_branches: ['release/*'] },
    { strict_branches: ['release/1'] },
    'strict_branches loses "release/*"',
  ],
  [
    { fences: [fence('frozen')] },
    { fences: [fence('frozen'), fence('compatible', ['src/a.ts'])] },
    'fences for * in src/a.ts: frozen → compatible',
  ],
  [
    { scope: { allowed_files: ['src/*.ts'] } },
    { scope: { allowed_files: ['src/**/*.ts'] } },
    'allowed_files gains "src/**/*.ts"',
  ],
  [
    { scope: { forbidden_files: ['ci'] } },
    { scope: { forbidden_files: ['ci', '!ci/a.sh'] } },
    'forbidden_files gains "!ci/a.sh"',
  ],
  [{ scope: { network_egress: [] } }, {}, 'network_egress gains "*"'],
  [
    { scope: { approvals_required: ['new_dependency'] } },
    {},
    'approvals_required loses "new_dependency"',
  ],
  [{ scope: { time_budget_minutes: 5 } }, {}, 'time_budget_minutes 5 → unset'],
])('%j to %j is named, and the reverse is free', (before, after, detail) => {
  expect(details(before, after)).toEqual([detail]);
  expect(details(after, before)).toEqual([]);
});

test('respelling a glob loosens nothing', () => {
  const [plain, fancy] = [
    ['src/**', 'a.js', 'b.js'],
    ['./src/', '{a,b}.js'],
  ].map((globs) => ({ scope: { allowed_files: globs, forbidden_files: globs } }));
  expect([details(plain, fancy), details(fancy, plain)]).toEqual([[], []]);
});

test('a rule may be renamed, but not softened or dropped', () => {
  const rule = (name, extra = '') =>
    parseRules(`## ${name}\n- check: forbid_added\n- pattern: x\n${extra}`);
  const loosened = (after) => ruleLoosenings(rule('a'), after, []).map(({ detail }) => detail);
  expect(loosened(rule('b'))).toEqual([]);
  expect(loosened(parseRules('## a\n- check: forbid_added\n- pattern: y|x'))).toEqual([]);
  expect(loosened(parseRules('## a\n- check: forbid_added\n- pattern: (y|x|z)!'))).toHaveLength(1);
  expect(loosened([])).toEqual(['rule "a": removed']);
  expect(loosened(rule('a', '- severity: info\n- paths: src'))).toEqual([
    'rule "a": severity block → info',
    'rule "a": paths loses "**"',
  ]);
});

const [CONFIG, SCOPE] = ['.gatepost/config.json', '.gatepost/scope.json'];
const contract = (task_id, allowed_files) => ({ task_id, goal: 'g', allowed_files });
const LOW = { coverage: { patch_floor: 1 }, severity: { 'policy.weakened': 'block' } };

test.each([
  [
    'a lowered floor that tries to silence the finding',
    { [CONFIG]: {} },
    { [CONFIG]: { ...LOW, severity: { 'policy.weakened': 'off' } } },
    'block',
  ],
  [
    'a command in place of the tests',
    { [CONFIG]: {}, 'package.json': { jest: {} } },
    { [CONFIG]: { coverage: { command: 'true' } } },
    'block',
  ],
  ['a first policy', {}, { [CONFIG]: LOW }, 'warn'],
  ['the repair of an unreadable policy', { [CONFIG]: '{ nonsense' }, { [CONFIG]: LOW }, 'warn'],
  [
    'a widened contract',
    { [SCOPE]: contract('1', ['src']) },
    { [SCOPE]: contract('1', ['**']) },
    'block',
  ],
  [
    'the next task’s contract',
    { [SCOPE]: contract('1', ['src']) },
    { [SCOPE]: contract('2', ['**']) },
    'warn',
  ],
  ['a deleted contract', { [SCOPE]: contract('1', ['src']) }, { [SCOPE]: null }, 'block'],
  [
    'a finished contract',
    { [SCOPE]: contract('1', ['src']) },
    { [SCOPE]: null, '.gatepost/tasks.json': { tasks: [{ id: '1', goal: 'g', status: 'done' }] } },
    'warn',
  ],
  [
    'a further signer',
    { '.gatepost/allowed_signers': 'a k\n' },
    { '.gatepost/allowed_signers': 'a k\nb k\n' },
    'block',
  ],
  [
    'a removed override',
    { '.gatepost/overrides.jsonl': '{}\n' },
    { '.gatepost/overrides.jsonl': '' },
    'block',
  ],
])('%s', async (_, base, staged, severity) => {
  const { findings } = await new Repo({ 'a.txt': '', ...base }).stage(staged).check();
  expect(findings.map((finding) => [finding.code, finding.severity])).toEqual([
    ['policy.weakened', severity],
  ]);
});
