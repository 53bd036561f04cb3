import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { installBoardMerging } from '../../server/src/workbench/board-merging';
import { finishTask } from '../../server/src/workbench/finish-task';
import { handOff } from '../../server/src/workbench/handoff';
import { reviewPacket } from '../../server/src/workbench/review';
import {
  addTask,
  blockTask,
  noteState,
  removeTask,
  standing,
  startTask,
} from '../../server/src/workbench/tasks';
import { node } from '../support/projects';
import { LIBRARY, Repo } from '../support/repo';

async function open(files = {}) {
  const repo = new Repo({ 'a.txt': 'a', ...files });
  repo.git('branch', '-M', 'main');
  return { repo, gate: await Gate.open(repo.root) };
}

const RELEASED_BOARD = { schema_version: 1, tasks: [{ id: 'T-001', goal: 'Old', status: 'todo' }] };

test.each([
  ['no board', {}, []],
  ['a board in the released layout', { '.gatepost/tasks.json': RELEASED_BOARD }, ['Old']],
])('tasks that two branches add to %s both stay after a merge', async (_, files, old) => {
  const { repo, gate } = await open(files);
  const ids = [];
  for (const name of ['left', 'right']) {
    repo.git('checkout', '-qb', name, 'main');
    ids.push((await addTask(gate, name, {})).id);
    repo.commit();
  }
  repo.git('merge', '-q', '--no-edit', 'left');
  expect(new Set(ids).size).toBe(2);
  expect((await standing(gate)).tasks.map(({ goal }) => goal)).toEqual([...old, 'right', 'left']);
});

function onTwoBranches(repo, left, right) {
  for (const [name, commands] of Object.entries({ left, right })) {
    repo.git('checkout', '-qb', name, 'main');
    for (const args of commands) expect(repo.cli(['task', ...args]).status).toBe(0);
    repo.commit();
  }
  return () => repo.git('merge', '-q', '--no-edit', 'left');
}
const storedGoals = (repo) =>
  JSON.parse(repo.read('.gatepost/tasks.json')).tasks.map(({ goal }) => goal);

test('a board that both branches made is plain JSON after the merge', async () => {
  const { repo } = await open();
  onTwoBranches(repo, [['add', 'Left']], [['add', 'Right']])();
  expect(storedGoals(repo)).toEqual(['Right', 'Left']);
});

test('a removed task stays away, though the other branch changed the row beside it', async () => {
  const { repo, gate } = await open();
  for (const id of ['A', 'B', 'C']) await addTask(gate, id, { id });
  repo.commit();
  onTwoBranches(repo, [['remove', 'A']], [['block', 'B', '--reason', 'Waiting']])();
  expect(storedGoals(repo)).toEqual(['B', 'C']);
  expect((await standing(gate)).tasks[0].status).toBe('blocked');
});

test('boards still merge once Gatepost has moved, and after it is uninstalled', async () => {
  const { repo, gate } = await open();
  const merge = onTwoBranches(repo, [['add', 'Left']], [['add', 'Right']]);
  await installBoardMerging(gate, repo.path('gone 100%/gatepost.js'));
  merge();
  expect((await standing(gate)).tasks).toHaveLength(2);
  repo.git('reset', '-q', '--hard', 'HEAD^');
  repo.cli(['uninstall']);
  expect(repo.read('.git/config') + repo.read('.git/info/attributes')).not.toContain(
    'gatepost-tasks',
  );
  merge();
  expect((await standing(gate)).tasks).toHaveLength(2);
});

test('two clones that took the same id keep both tasks, and a status that moved on', async () => {
  const { repo, gate } = await open();
  await addTask(gate, 'Shared', {});
  repo.commit().git('checkout', '-qb', 'other');
  await addTask(gate, 'Theirs', { id: 'T-002' });
  await startTask(gate, 'T-001', {});
  repo.commit().git('checkout', '-q', 'main');
  await addTask(gate, 'Ours', {});
  repo.commit().git('merge', '-q', '--no-edit', 'other');
  const { tasks } = await standing(gate);
  expect(tasks.map(({ id }) => id)).toEqual(['T-001', 'T-002', expect.stringMatching(/^T-002-/)]);
  expect(tasks.map(({ goal }) => goal).sort()).toEqual(['Ours', 'Shared', 'Theirs']);
  expect(tasks[0].status).toBe('in_progress');
  await expect(removeTask(gate, 'T-001')).rejects.toThrow('in force');
  await removeTask(gate, 'T-002');
  expect((await removeTask(gate, 'T-002')).goal).toBe(tasks[2].goal);
});

test('starting again drops no limit that the gate has not seen', async () => {
  const { gate } = await open();
  await addTask(gate, 'Edit', {});
  await startTask(gate, 'T-001', { forbidden_files: ['secret'] });
  const again = await startTask(gate, 'T-001', { forbidden_files: ['other'] });
  expect(again.forbidden_files).toEqual(['secret', 'other']);
});

test.each(['rebase', 'merge'])(
  'done waits for its blockers, and leaves out what a %s brought in',
  async (verb) => {
    const { repo, gate } = await open();
    repo.git('checkout', '-qb', 'topic');
    await addTask(gate, 'Edit a', { allowed_files: ['a.txt'] });
    await startTask(gate, 'T-001', {});
    repo.commit({ 'a.txt': 'b' }).git('checkout', '-q', 'main');
    repo.commit({ 'theirs.txt': 'x' }).git('checkout', '-q', 'topic');
    repo.git(verb, '-q', 'main');
    await noteState(gate, { blockers: ['No access'] });
    await expect(finishTask(gate, undefined, {})).rejects.toThrow('No access');
    await noteState(gate, { resolved_blockers: ['No access'] });
    const { report } = (await finishTask(gate, undefined, {})).judgement;
    expect(report).toMatchObject({ passed: true, base: repo.git('rev-parse', 'main') });
  },
);

test('hand-off and review describe a finished task, until other work follows', async () => {
  const { repo, gate } = await open({
    ...LIBRARY,
    '.gatepost/config.json': { commands: [{ run: node('0') }] },
    'src/index.ts': 'export const one = 1;\nexport const two = 2;\n',
  });
  await addTask(gate, 'Drop two', {});
  await startTask(gate, 'T-001', {});
  repo.stage({ 'src/index.ts': 'export const one = 1;\n' });
  await finishTask(gate, undefined, { message: 'feat!: drop two' });
  const described = {
    task_id: 'T-001',
    api_changes: [expect.stringContaining('two')],
    verdict_pointer: { passed: true },
  };
  expect(await handOff(gate, 'Release')).toMatchObject(described);
  repo.commit(undefined, 'feat!: drop two');
  expect(await handOff(gate, 'Release')).toMatchObject(described);

  repo.stage({ 'a.txt': 'b' }).write({ 'saved.txt': 'x' });
  expect((await reviewPacket(gate)).packet).toMatchObject({
    goal: null,
    unstaged_files: ['saved.txt'],
  });
});

test('the last good commit is none that a run of the gate blocked', async () => {
  const failsOnB = node("process.exit(fs.readFileSync('a.txt', 'utf8') === 'b' ? 1 : 0)");
  const { repo, gate } = await open({
    '.gatepost/config.json': { coverage: { command: failsOnB } },
  });
  repo.stage({ 'a.txt': 'good' });
  await gate.check({ run: true, keep: true });
  const good = repo.commit().git('rev-parse', 'HEAD');
  repo.stage({ 'a.txt': 'b' });
  expect((await gate.check({ keep: true })).state).toBe('tests_not_run');
  expect((await gate.check({ run: true, keep: true })).state).toBe('blocked');
  repo.commit();
  expect((await handOff(gate, 'Mend it')).last_good_commit).toBe(good);
});

async function finishedOnBranch(files = {}) {
  const { repo, gate } = await open({ 'secret.txt': 'x', ...files });
  repo.git('checkout', '-qb', 'topic');
  await addTask(gate, 'Edit a', {
    id: 'A',
    allowed_files: ['a.txt'],
    forbidden_files: ['secret.txt'],
  });
  await startTask(gate, 'A', {});
  repo.commit({ 'a.txt': 'b' });
  await noteState(gate, { next_action: 'Ship it', assumptions: ['b is right'] });
  await finishTask(gate, undefined, {});
  const moveMain = () => {
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'theirs.txt': 'x' }).git('checkout', '-q', 'topic');
  };
  return { repo, gate, moveMain };
}

test('a finished task raises nothing after a rebase, or when the next starts in the same commit', async () => {
  const { repo, gate, moveMain } = await finishedOnBranch();
  await addTask(gate, 'Edit b', { id: 'B', allowed_files: ['b.txt'] });
  await startTask(gate, 'B', {});
  repo.commit({ 'b.txt': 'b' });
  await finishTask(gate, undefined, {});
  repo.commit();
  moveMain();
  repo.git('rebase', '-q', 'main');
  expect((await repo.check({ base: 'main', strict: true })).findings).toEqual([]);
});

test('a forbidden edit does not slip into the commit that retires the contract', async () => {
  const { repo } = await finishedOnBranch();
  repo.stage({ 'secret.txt': 'y' });
  const warning = { code: 'policy.weakened', detail: expect.stringContaining('secret.txt') };
  expect((await repo.check()).findings).toMatchObject([warning]);
  expect((await repo.commit().check({ base: 'main' })).findings).toMatchObject([warning]);
});

test('two branches that finish tasks with notes merge, and keep the notes', async () => {
  const { repo, gate } = await finishedOnBranch();
  expect((await handOff(gate)).open_risks).toContain('No commit records yet that task A is done.');
  expect((await reviewPacket(gate)).packet.diff).not.toContain('scope.json');
  repo.commit().git('checkout', '-qb', 'other', 'main');
  await addTask(gate, 'Add c', { id: 'C' });
  await startTask(gate, 'C', {});
  repo.commit({ 'c.txt': 'c' });
  await noteState(gate, { next_action: 'Tell the team', assumptions: ['c is wanted'] });
  await finishTask(gate, undefined, {});
  repo.commit().git('merge', '-q', '--no-edit', 'topic');
  expect(await handOff(gate)).toMatchObject({
    summary: expect.stringContaining('Add c; Edit a'),
    assumptions: ['c is wanted', 'b is right'],
    changed_files: ['a.txt', 'c.txt'],
  });
});

test('a hand-off still describes the work after the default branch is merged in', async () => {
  const { repo, gate, moveMain } = await finishedOnBranch();
  repo.commit();
  moveMain();
  repo.git('merge', '-q', '--no-edit', 'main');
  expect(await handOff(gate)).toMatchObject({ changed_files: ['a.txt'], next_action: 'Ship it' });
});

test('a hand-off never hides that its branch is blocked', async () => {
  const { repo, gate } = await open({ ...LIBRARY, 'src/index.ts': 'export const one = 1;\n' });
  repo.git('checkout', '-qb', 'topic');
  repo.commit({ 'src/index.ts': 'export {};\n' });
  const broken = {
    api_changes: [expect.stringContaining('one')],
    verdict_pointer: { passed: false },
  };
  expect(await handOff(gate, 'Mend it')).toMatchObject(broken);
  expect((await reviewPacket(gate)).packet.diff).toContain('-export const one');

  repo.stage({ 'a.txt': 'b' });
  expect((await handOff(gate, 'Mend it')).open_risks.join()).toContain('branch as a whole');
  const { stdout } = repo.cli(['handoff', '--next', 'x', '--base', 'main', '--format', 'json']);
  expect(JSON.parse(stdout)).toMatchObject(broken);
});

test('nor a break that was declared before the work that it describes', async () => {
  const { repo, gate } = await open({ ...LIBRARY, 'src/index.ts': 'export const one = 1;\n' });
  repo.git('checkout', '-qb', 'topic');
  repo.commit({ 'src/index.ts': 'export {};\n' }, 'feat!: drop one').stage({ 'a.txt': 'b' });
  expect((await handOff(gate, 'Ship')).open_risks.join()).toMatch(/breaks one.*handoff --base/);
  expect((await handOff(gate, 'Ship', 'main')).open_risks.join()).not.toContain('Earlier work');
});

test('nor that its branch cannot be judged', async () => {
  const { repo, gate } = await open({ ...LIBRARY, 'src/index.ts': 'export const one = 1;\n' });
  repo.git('checkout', '-qb', 'topic');
  repo.commit({ 'src/index.ts': `export const one = ${'['.repeat(50_000)};` });
  repo.stage({ 'a.txt': 'b' });
  expect((await handOff(gate, 'Mend it')).open_risks.join()).toContain(
    'The branch as a whole could not be judged',
  );
});

test('a second task is not blamed for the default branch, nor bound to the commits before it', async () => {
  const { repo, gate } = await open({
    '.gatepost/rules.md': '## no-todo\n- check: forbid_added\n- pattern: TODO\n',
  });
  repo.git('checkout', '-qb', 'topic');
  repo.commit({ 'earlier.txt': 'x' });
  await addTask(gate, 'Edit a', { allowed_files: ['a.txt'] });
  await startTask(gate, 'T-001', {});
  repo.commit({ 'a.txt': 'b' }).git('checkout', '-q', 'main');
  repo.commit({ 'theirs.txt': 'TODO' }).git('checkout', '-q', 'topic');
  repo.git('merge', '-q', '--no-edit', 'main');
  expect((await finishTask(gate, undefined, {})).judgement.report.findings).toEqual([]);
});

test('the notes of a task that is set aside come back with it', async () => {
  const { repo, gate } = await open();
  repo.git('checkout', '-qb', 'topic');
  for (const id of ['A', 'B']) await addTask(gate, id, { id });
  await noteState(gate, { assumptions: ['Early'] });
  await startTask(gate, 'A', {});
  await noteState(gate, { blockers: ['No key'], next_action: 'Ask' });
  await blockTask(gate, 'A', 'Waiting');
  await startTask(gate, 'B', {});
  expect((await standing(gate)).state).toMatchObject({ assumptions: [], blockers: [] });
  await finishTask(gate, undefined, {});
  repo.commit();
  expect((await handOff(gate, 'Go on', 'main')).open_risks).toContain('Task A is blocked: Waiting');
  await startTask(gate, 'A', {});
  expect((await standing(gate)).state).toMatchObject({
    assumptions: ['Early'],
    blockers: ['No key'],
    next_action: 'Ask',
  });
});

test('a hand-off of a branch gives the verdict of a check, and advice that works', async () => {
  const { repo, gate } = await finishedOnBranch({
    '.gatepost/config.json': { commands: [{ run: node('0') }] },
  });
  repo.commit();
  const [, advice] = /`gatepost (check .*?)`/.exec(
    (await handOff(gate, 'x', 'main')).open_risks.join(),
  );
  expect(repo.cli(['check', '--base', 'main']).stdout).toContain(advice);
  const { tree } = JSON.parse(repo.cli([...advice.split(' '), '--format', 'json']).stdout);
  expect((await handOff(gate, 'x', 'main')).verdict_pointer).toMatchObject({ passed: true, tree });

  repo.commit({ '.gatepost/rules.md': '## no-todo\n- check: forbid_added\n- pattern: TODO\n' });
  expect((await handOff(gate, 'x')).open_risks.join()).not.toContain('loosened');
});

test('a hand-off leaves out what failed on another branch', async () => {
  const { repo, gate } = await open();
  const fail = () => repo.cli(['run', '--', process.execPath, '-e', 'process.exit(1)']);
  fail();
  repo.git('checkout', '-qb', 'topic');
  expect((await handOff(gate, 'x')).failed_attempts).toEqual([]);
  fail();
  expect((await handOff(gate, 'x')).failed_attempts).toHaveLength(1);
});
