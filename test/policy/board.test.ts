import { expect, test } from 'vitest';
import { markedId, mergeBoards, readBoard } from '../../server/src/policy/board';

const task = (goal, fields = {}) => ({ id: 'T-001', goal, ...fields });
const marked = (goal, fields = {}) => task(goal, { id: markedId('T-001', goal), ...fields });
const board = (tasks) => readBoard(JSON.stringify({ tasks }));
const STARTED = { status: 'in_progress', start_commit: 'abc' };

test.each([
  ['two tasks with one id', [], [task('M')], [task('X')], [task('M'), marked('X')]],
  [
    'a start of a task that an earlier merge marked',
    [task('X')],
    [task('M'), marked('X')],
    [task('X', STARTED)],
    [marked('M'), task('X', STARTED)],
  ],
  ['a removal of such a task', [task('X')], [task('M'), marked('X')], [], [task('M')]],
  ['a removal against a start', [task('X')], [], [task('X', STARTED)], [task('X', STARTED)]],
  [
    'edits of different fields',
    [task('X')],
    [task('X', { ...STARTED, owner: 'ann' })],
    [task('X', { status: 'blocked', blocked_reason: 'Later' })],
    [task('X', { ...STARTED, owner: 'ann', status: 'blocked', blocked_reason: 'Later' })],
  ],
])('boards merge after %s', (_, base, ours, theirs, merged) => {
  expect(mergeBoards(board(base), board(ours), board(theirs))).toEqual(board(merged));
});
