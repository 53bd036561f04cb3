import { expect, test } from 'vitest';
import { contextOf } from '../../client/src/panel/row';
import { rowsOf } from '../../client/src/panel/rows';
import { inert, welcomeFor } from '../../client/src/situation';

const location = { uri: 'file:///a/src/a.ts' };
const finding = (id, more) => ({ id, code: 'x', detail: id, severity: 'block', ...more });
const situation = (...states) => ({
  phase: 'running',
  repositories: states.map((state, index) => ({
    root: `file:///${index}`,
    name: `repo ${index}`,
    verdict: 'passed',
    checks: [],
    findings: [],
    coverage: null,
    commands: [],
    releases: [],
    ...state,
  })),
});
const flatten = (rows) => rows.flatMap((row) => [row, ...flatten(row.children ?? [])]);
const outline = (rows, indent = '') =>
  rows.flatMap((row) => [
    `${indent}${row.label} | ${row.description ?? ''} | ${contextOf(row)}`,
    ...outline(row.children ?? [], `${indent}  `),
  ]);

const BUSY = {
  verdict: 'blocked',
  task: { id: 'T-1', goal: 'Add tax' },
  checks: [
    { name: 'fences', title: 'Signatures', state: 'passed' },
    { name: 'rules', title: 'Rules', state: 'not_run' },
    { name: 'coverage', title: 'Coverage', state: 'warned' },
    { name: 'commands', title: 'Commands', state: 'blocked' },
  ],
  findings: [
    finding('`lint` failed', { check: 'commands' }),
    finding('1 test failed', {
      check: 'commands',
      failures: [{ name: 'adds', summary: 'no', location }],
    }),
    finding('Broke', { check: 'fences', overridden: true, path: 'a.ts', location }),
    finding('Never ran', { check: 'coverage', severity: 'warn', path: 'src/a.ts', location }),
  ],
  coverage: { percent: 79.9, files: [{ path: 'src/a.ts', location, ran: 799, total: 1000 }] },
  commands: [
    { name: 'vitest', result: { exitCode: 1, durationMs: 5 } },
    { name: 'lint', isRequired: true, result: { exitCode: 2, durationMs: 1234 } },
    {
      name: 'e2e',
      isRequired: true,
      result: { exitCode: null, error: 'timed out', durationMs: 90 },
    },
    { name: 'types', isRequired: true },
  ],
};

test('the verdict comes first, then what stops the commit', () => {
  expect(outline(rowsOf(situation(BUSY)))).toEqual([
    'Blocked | 2 blocking, 1 warning, 1 overridden | verdict',
    'T-1 | Add tax | task',
    'Tests | blocked | runnable',
    '  adds | no | failure placed blocking',
    '  vitest | 5 ms · exit code 1 | command ran',
    'Commands | blocked | runnable',
    '  lint failed | x | finding blocking',
    '  lint | 1.2 s · exit code 2 | command ran',
    '  e2e | 90 ms · timed out | command ran',
    '  types | not run | command',
    'Coverage | warned · 79% covered | runnable',
    '  a.ts | 79% (799 of 1000) · src | file placed',
    '    Never ran | x | finding placed',
    'Signatures | passed | check',
    '  a.ts |  | file placed',
    '    Broke | overridden · x | finding placed',
  ]);
});

test('equal repositories get rows with distinct ids, each knowing its repository', () => {
  const rows = rowsOf(situation(BUSY, BUSY));
  expect(new Set(flatten(rows).map(({ id }) => id)).size).toBe(flatten(rows).length);
  expect(new Set(flatten([rows[1]]).map(({ root }) => root))).toEqual(new Set(['file:///1']));
});

test('a fault that stops several checks is told once', () => {
  const error = { message: 'Bad policy.', location };
  const checks = ['a', 'b'].map((name) => ({ name, title: name, state: 'could_not_judge', error }));
  const rows = rowsOf(situation({ verdict: 'could_not_judge', error: error.message, checks }));
  expect(rows.map(({ label }) => label)).toEqual(['Could not judge', 'Bad policy.', 'a', 'b']);
});

test('welcome text stands in only where the tree has nothing more to tell', () => {
  const unmeasured = finding('a', { code: 'coverage.missing', clearedByRun: true });
  expect(welcomeFor(situation())).toBe('no_repository');
  expect(welcomeFor(situation({ verdict: 'nothing_staged' }))).toBe('nothing_staged');
  expect(welcomeFor(situation({ verdict: 'nothing_staged', task: BUSY.task }))).toBeUndefined();
  const verdict = 'tests_not_run';
  expect(welcomeFor(situation({ verdict, findings: [unmeasured] }))).toBe('tests_not_run');
  expect(welcomeFor(situation({ verdict, lastFailure: {} }))).toBeUndefined();
  expect(welcomeFor(situation({ verdict, findings: [unmeasured, finding('b')] }))).toBeUndefined();
  const noRunner = { ...unmeasured, clearedByRun: false };
  expect(welcomeFor(situation({ verdict, findings: [noRunner] }))).toBeUndefined();
});

test("the user's text makes no link in a notification", () => {
  expect(inert('[a](command:b)')).not.toMatch(/\]\(/);
});
