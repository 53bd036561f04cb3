import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { finishTask } from '../../server/src/workbench/finish-task';
import { handOff } from '../../server/src/workbench/handoff';
import { reviewPacket } from '../../server/src/workbench/review';
import {
  addTask,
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
