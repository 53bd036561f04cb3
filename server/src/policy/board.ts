import { isDeepStrictEqual } from 'node:util';
import { GateError } from '../support/errors';
import { digest } from '../support/text';
import { PolicyErrors } from './errors';
import { readJson } from './read-json';
import { type Board, boardSchema, POLICY_FILES, type Task } from './schemas';

// Without Gatepost, git merges the board by keeping the lines of both sides. So each task is one
// line, and its comma comes first: adding a task then changes no other line.

const PROGRESS: Task['status'][] = ['todo', 'in_progress', 'blocked', 'done'];
const progressOf = (task?: Task): number => PROGRESS.indexOf(task?.status ?? 'todo');

export function boardText({ tasks, ...header }: Board): string {
  const opening = JSON.stringify({ schema_version: 1, ...header, tasks: [] }).slice(0, -2);
  const rows = tasks.map(
    ({ id, ...rest }, index) => `${index > 0 ? ',' : ' '}${JSON.stringify({ id, ...rest })}\n\n`,
  );
  return `${opening}\n\n${rows.join('')}]}\n`;
}

/** Tells apart tasks that got the same number on two branches. */
export const markedId = (id: string, seed: string): string => `${id}-${digest(seed).slice(0, 4)}`;

/** Reads a board in any layout, and as a merge leaves it. */
export function readBoard(text: string): Board {
  // Two branches that each added the first task leave two rows with no comma between them.
  const mended = text.replace(/(\}\s*\n) (?=\{"id":")/g, '$1,').replace(/("tasks":\[\s*),/, '$1 ');
  if (/^\s+"id": .*\n(?:(?!\s*[{}]).*\n)*?\s+"id": /m.test(text))
    throw new PolicyErrors([
      new GateError(
        `${POLICY_FILES.tasks}: a merge has run two tasks together, because a formatter had spread them over several lines. Part them with \`}, {\`, and keep formatters off this file.`,
        { path: POLICY_FILES.tasks, line: 1 },
      ),
    ]);
  return withUniqueIds(readJson(boardSchema, mended, POLICY_FILES.tasks));
}

/** Keeps what either side added or changed. A task goes if one side removed it and the other left it alone. */
export function mergeBoards(base: Board, ours: Board, theirs: Board): Board {
  const tasks = [...ours.tasks, ...theirs.tasks.filter((task) => !twinOf(task, ours))].flatMap(
    (task) => {
      const [old, mine, other] = [base, ours, theirs].map((board) => twinOf(task, board));
      if (mine && other) return [mergeTasks(old, mine, other)];
      return old && isDeepStrictEqual({ ...old, id: task.id }, task) ? [] : [task];
    },
  );
  return withUniqueIds({ ...ours, tasks });
}

/** The same task on another board, where an earlier merge may have marked its id. */
const twinOf = ({ id, goal }: Task, { tasks }: Board): Task | undefined =>
  tasks.find(
    (other) =>
      other.goal === goal &&
      (other.id === id || other.id === markedId(id, goal) || markedId(other.id, goal) === id),
  );

/** Field by field. Where both sides changed one, the side that got further counts. */
function mergeTasks(old: Task | undefined, ours: Task, theirs: Task): Task {
  const [ahead, behind] = progressOf(theirs) > progressOf(ours) ? [theirs, ours] : [ours, theirs];
  const fields = Object.keys({ ...ahead, ...behind }) as (keyof Task)[];
  const changedBehind = fields
    .filter((field) => isDeepStrictEqual(ahead[field], old?.[field]))
    // A contract may name the id under which the task got further.
    .filter((field) => field !== 'id' || ahead.status === behind.status)
    .map((field) => [field, behind[field]] as const);
  return { ...ahead, ...Object.fromEntries(changedBehind) };
}

function withUniqueIds(board: Board): Board {
  const tasks = new Map<string, Task>();
  for (const task of board.tasks) {
    // Of two tasks with one id, the one in progress keeps it, since the contract names it.
    const namesakes = board.tasks.filter(({ id }) => id === task.id);
    const keeper = namesakes.find(({ status }) => status === 'in_progress') ?? namesakes[0]!;
    const id = keeper.goal === task.goal ? task.id : markedId(task.id, task.goal);
    // Where both branches changed a task, the one that got further counts.
    if (progressOf(task) >= progressOf(tasks.get(id))) tasks.set(id, { ...task, id });
  }
  return { ...board, tasks: [...tasks.values()] };
}
