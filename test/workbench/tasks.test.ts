import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { finishTask } from '../../server/src/workbench/finish-task';
import { handOff } from '../../server/src/workbench/handoff';
import { readAnswer, RUBRIC } from '../../server/src/workbench/review';
import { addTask, blockTask, noteState, startTask } from '../../server/src/workbench/tasks';
import { BIN, codes, Repo } from '../support/repo';

async function started(repo = new Repo({ 'a.txt': 'a' })) {
  const gate = await Gate.open(repo.root);
  await addTask(gate, 'Edit a', { allowed_files: ['a.txt'] });
  await startTask(gate, 'T-001', {});
  return {
    repo,
    gate,
    finish: async () => (await finishTask(gate, undefined, {})).judgement.report,
  };
}

test('one task is in progress at a time, and a blocked one resumes where it began', async () => {
  const { repo, gate } = await started();
  const start = repo.git('rev-parse', 'HEAD');
  await addTask(gate, 'Other', {});
  await expect(startTask(gate, 'T-002', {})).rejects.toThrow('T-001 is in progress');
  await blockTask(gate, undefined, 'No access');
  repo.commit();
  await startTask(gate, 'T-001', {});
  expect(JSON.parse(repo.read('.gatepost/tasks.json')).tasks[0]).toMatchObject({
    status: 'in_progress',
    start_commit: start,
  });
  expect(JSON.parse(repo.read('.gatepost/state.json')).blockers).toEqual([]);
});

test('done judges everything since the start: commits, the index and the disk', async () => {
  const { repo, finish } = await started();
  repo.commit({ 'stray.txt': 'x' });
  expect(codes(await finish())).toContain('scope.over_budget');
  repo.commit({ 'stray.txt': null }).write({ 'untracked.txt': 'x' });
  expect(codes(await finish())).toContain('scope.over_budget');
  repo.write({ 'untracked.txt': null });
  expect((await finish()).passed).toBe(true);
  expect(await repo.check({ strict: true })).toMatchObject({
    passed: true,
    task_id: null,
    findings: [],
  });
});

test('the starting commit can be moved past other people’s work', async () => {
  const { repo, gate, finish } = await started();
  repo.commit({ 'theirs.txt': 'x' });
  await expect(startTask(gate, 'T-001', {}, 'nowhere')).rejects.toThrow('not a commit');
  await startTask(gate, 'T-001', {}, 'HEAD');
  expect((await finish()).passed).toBe(true);
});

test('done refuses a contract that was loosened on the way', async () => {
  const { repo, finish } = await started(new Repo());
  repo.commit({
    '.gatepost/scope.json': repo.read('.gatepost/scope.json').replace('a.txt', '**'),
    'stray.txt': 'x',
  });
  await expect(finish()).rejects.toThrow('allowed_files gains "**"');
});

test('writes at once lose nothing', async () => {
  const { repo } = await started();
  const run = (...args) =>
    promisify(execFile)(process.execPath, [BIN, 'task', ...args], { cwd: repo.root });
  await Promise.all([
    run('add', 'b'),
    run('add', 'c'),
    run('note', '--assumption', 'x'),
    run('note', '--assumption', 'y'),
  ]);
  expect(JSON.parse(repo.git('show', ':.gatepost/tasks.json')).tasks.map(({ id }) => id)).toEqual([
    'T-001',
    'T-002',
    'T-003',
  ]);
  expect(JSON.parse(repo.git('show', ':.gatepost/state.json')).assumptions.sort()).toEqual([
    'x',
    'y',
  ]);
});

test('a hand-off needs a next action, and lists what is at risk', async () => {
  const { repo, gate } = await started();
  await expect(handOff(gate)).rejects.toThrow('needs a next action');
  repo.stage({ 'stray.txt': 'x' }).git('switch', '-q', '--detach');
  await noteState(gate, { next_action: 'Drop the stray file' });
  const handoff = await handOff(gate);
  expect(handoff).toMatchObject({
    branch: null,
    changed_files: ['stray.txt'],
    last_good_commit: repo.git('rev-parse', 'HEAD'),
  });
  expect(handoff.open_risks.join('\n')).toMatch(/uncommitted work[^]*detached[^]*gate is blocked/);
  expect(await handOff(gate)).toEqual(handoff);
});

const answer = (scores) =>
  JSON.stringify({
    scores: Object.fromEntries(
      Object.keys(RUBRIC).map((name, at) => [name, { score: scores[at], reason: 'r' }]),
    ),
  });

test.each([
  [[2, 2, 1, 1, 1], 'pass'],
  [[2, 1, 1, 1, 1], 'soft_fail'],
  [[2, 2, 2, 2, 0], 'hard_fail'],
])('the scores %j are a %s', (scores, result) => {
  expect(readAnswer(`\`\`\`json\n${answer(scores)}\n\`\`\``).result).toBe(result);
});

test.each([
  'Looks good!',
  'null',
  answer([2, 2, 2, 2]),
  answer([2, 2, 2, 2, 3]),
  answer([2, 2, 2, 2, '2']),
])('a malformed answer is an error: %.20s', (text) => {
  expect(() => readAnswer(text)).toThrow('malformed');
});

test('with no scorer, review prints the packet and no scores', async () => {
  const { repo } = await started();
  const { status, stdout } = repo.stage({ 'a.txt': 'b\n' }).cli(['review']);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/no scores[^]*problem_fit[^]*Edit a[^]*\n\+b\n/),
  ]);
});
