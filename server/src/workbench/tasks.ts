import type { Gate } from '../gate/gate';
import type { CheckOptions, Judgement } from '../gate/judgement';
import { selectChange } from '../git/select-change';
import { loadPolicy } from '../policy/policy';
import {
  type Board,
  boardSchema,
  type Contract,
  contractSchema,
  POLICY_FILES,
  stateSchema,
  type Task,
  type WorkState,
} from '../policy/schemas';
import { scopeLoosenings } from '../policy/weakening';
import { GateError } from '../support/errors';
import { listSome } from '../support/text';
import { OwnFiles } from './own-files';

const { tasks: BOARD, state: STATE, contract: CONTRACT } = POLICY_FILES;

export type TaskTerms = Partial<
  Pick<Task, 'owner' | 'acceptance' | 'allowed_files' | 'forbidden_files' | 'rollback_plan'>
>;

export interface Note {
  touched_files?: string[];
  assumptions?: string[];
  blockers?: string[];
  /** Blockers that no longer hold, by their text. */
  resolved_blockers?: string[];
  next_action?: string;
}

export interface Standing {
  tasks: Task[];
  active?: Task;
  contract?: Contract;
  state: WorkState;
}

const boardOf = (files: OwnFiles): Board => files.read(BOARD, boardSchema) ?? { tasks: [] };
const stateOf = (files: OwnFiles): WorkState =>
  files.read(STATE, stateSchema) ?? stateSchema.parse({});
const activeIn = ({ tasks }: Board): Task | undefined =>
  tasks.find(({ status }) => status === 'in_progress');
const given = <T extends object>(value: T): Partial<T> =>
  Object.fromEntries(
    Object.entries(value).filter(([, field]) => field !== undefined),
  ) as Partial<T>;

function find(board: Board, id: string | undefined): Task {
  const task = id === undefined ? activeIn(board) : board.tasks.find((other) => other.id === id);
  if (task) return task;
  throw new GateError(
    id === undefined
      ? 'No task is in progress. Start one with `gatepost task start ID`.'
      : `There is no task "${id}". See \`gatepost task list\`.`,
  );
}

const contractFor = (task: Task): Contract =>
  contractSchema.parse({
    task_id: task.id,
    goal: task.goal,
    allowed_files: task.allowed_files ?? ['**'],
    forbidden_files: task.forbidden_files,
    acceptance_criteria: task.acceptance,
    rollback_plan: task.rollback_plan ?? "Revert the task's commits.",
  });

export async function standing(gate: Gate): Promise<Standing> {
  const files = await OwnFiles.open(gate);
  const board = boardOf(files);
  return {
    tasks: board.tasks,
    active: activeIn(board),
    contract: files.read(CONTRACT, contractSchema),
    state: stateOf(files),
  };
}

export function addTask(
  gate: Gate,
  goal: string,
  { id, ...terms }: TaskTerms & { id?: string },
): Promise<Task> {
  if (goal.trim() === '') throw new GateError('A task needs a goal. Say what it is to achieve.');
  return OwnFiles.update(gate, (files) => {
    const board = boardOf(files);
    if (board.tasks.some((task) => task.id === id))
      throw new GateError(`There already is a task "${id}". Choose another id, or leave it out.`);
    const highest = Math.max(
      0,
      ...board.tasks.map((task) => Number(/^T-(\d+)$/.exec(task.id)?.[1] ?? 0)),
    );
    const task: Task = {
      id: id ?? `T-${String(highest + 1).padStart(3, '0')}`,
      goal,
      owner: null,
      acceptance: [],
      status: 'todo',
      ...given(terms),
    };
    files.write(BOARD, boardSchema, { ...board, tasks: [...board.tasks, task] });
    return task;
  });
}

/** Starting a task again keeps its state and, without `from`, its starting commit. New terms apply. */
export function startTask(
  gate: Gate,
  id: string,
  terms: TaskTerms,
  from?: string,
): Promise<Contract> {
  return OwnFiles.update(gate, async (files) => {
    const board = boardOf(files);
    const [task, active] = [find(board, id), activeIn(board)];
    if (active && active !== task)
      throw new GateError(
        `Task ${active.id} is in progress. Finish it with \`gatepost task done\`, or set it aside with \`gatepost task block\`.`,
      );
    if (task.status === 'done')
      throw new GateError(`Task ${id} is done. Add a new one for further work.`);

    const earlier = files.read(CONTRACT, contractSchema);
    const state = stateOf(files);
    const blockers = state.blockers.filter((blocker) => blocker !== task.blocked_reason);
    Object.assign(task, given(terms), { status: 'in_progress', blocked_reason: undefined });
    const start = await gate.repository.commit(from ?? 'HEAD');
    if (from !== undefined && !start)
      throw new GateError(`"${from}" is not a commit here. Check the ref given to --from.`);
    if (from !== undefined || task.start_commit === undefined)
      task.start_commit = start?.id ?? null;
    // Budgets and approvals that were written into this task's contract by hand stay.
    const { allowed_files, forbidden_files, acceptance_criteria, rollback_plan } =
      contractFor(task);
    const changed = given({
      allowed_files: terms.allowed_files && allowed_files,
      forbidden_files: terms.forbidden_files && forbidden_files,
      acceptance_criteria: terms.acceptance && acceptance_criteria,
      rollback_plan: terms.rollback_plan && rollback_plan,
    });
    const contract = earlier?.task_id === id ? { ...earlier, ...changed } : contractFor(task);
    files.write(BOARD, boardSchema, board);
    files.write(CONTRACT, contractSchema, contract);
    files.write(
      STATE,
      stateSchema,
      state.active_task_id === id
        ? { ...state, blockers }
        : stateSchema.parse({ active_task_id: id }),
    );
    return contract;
  });
}

export function noteState(gate: Gate, note: Note): Promise<WorkState> {
  return OwnFiles.update(gate, async (files) => {
    const state = stateOf(files);
    const active = activeIn(boardOf(files));
    const resolved = note.resolved_blockers ?? [];
    const unknown = resolved.find((blocker) => !state.blockers.includes(blocker));
    if (unknown !== undefined)
      throw new GateError(
        `"${unknown}" is not a blocker. The blockers are: ${listSome(state.blockers, 10) || 'none'}.`,
      );

    const edited = active
      ? (
          await selectChange(gate.repository, gate.comparisons, {
            base: active.start_commit,
            target: 'worktree',
          })
        ).files
      : [];
    const touched = edited.map(({ path }) => path).filter((path) => !path.startsWith('.gatepost/'));
    const union = (...lists: (string[] | undefined)[]): string[] => [
      ...new Set(lists.flatMap((list) => list ?? [])),
    ];
    const next: WorkState = {
      ...state,
      active_task_id: active?.id ?? state.active_task_id,
      touched_files: union(state.touched_files, touched, note.touched_files).sort(),
      assumptions: union(state.assumptions, note.assumptions),
      blockers: union(state.blockers, note.blockers).filter(
        (blocker) => !resolved.includes(blocker),
      ),
      next_action: note.next_action ?? state.next_action,
    };
    files.write(STATE, stateSchema, next);
    return next;
  });
}

export function blockTask(gate: Gate, id: string | undefined, reason: string): Promise<Task> {
  if (reason.trim() === '') throw new GateError('Say what blocks the task with --reason.');
  return OwnFiles.update(gate, (files) => {
    const board = boardOf(files);
    const task = find(board, id);
    if (task.status === 'done')
      throw new GateError(`Task ${task.id} is done, so nothing can block it.`);
    Object.assign(task, { status: 'blocked', blocked_reason: reason.trim() });
    files.write(BOARD, boardSchema, board);
    const state = stateOf(files);
    if (state.active_task_id === task.id)
      files.write(STATE, stateSchema, {
        ...state,
        blockers: [...new Set([...state.blockers, reason.trim()])],
      });
    return task;
  });
}

/** Marks the task done only if the returned judgement passed. */
export async function finishTask(
  gate: Gate,
  id: string | undefined,
  options: CheckOptions,
): Promise<{ task: Task; judgement: Judgement }> {
  const task = find(boardOf(await OwnFiles.open(gate)), id);
  if (task.status !== 'in_progress' || task.start_commit === undefined)
    throw new GateError(
      `Task ${task.id} is not in progress from a known commit. Run \`gatepost task start ${task.id}\` first.`,
    );

  const since = { ...options, base: task.start_commit, run: true };
  const head = await gate.repository.commit('HEAD');
  const judgement = await gate.check({ ...since, target: 'staged', keep: true });
  const tree = judgement.report.tree!;
  if (!judgement.report.passed) return { task, judgement };
  requireContract(task, judgement);
  // Work that was merely left unstaged is part of what happened since the start.
  if ((await gate.comparisons.withWorktree(tree)).files.length > 0) {
    const onDisk = await gate.check({ ...since, target: 'worktree' });
    if (!onDisk.report.passed) return { task, judgement: onDisk };
  }

  return OwnFiles.update(gate, async (files) => {
    if ((await gate.repository.indexTree()) !== tree)
      throw new GateError(
        'The index changed while the gate ran, so the task is not done. Run it again.',
      );
    const board = boardOf(files);
    Object.assign(find(board, task.id), { status: 'done', done_commit: head?.id ?? null });
    files.write(BOARD, boardSchema, board);
    files.write(STATE, stateSchema, { ...stateOf(files), active_task_id: null });
    files.delete(CONTRACT);
    return { task, judgement };
  });
}

/** The starting commit had no contract, so the gate itself cannot see this one being loosened. */
function requireContract(task: Task, { change }: Judgement): void {
  const { contract } = loadPolicy(change.target);
  if (contract?.task_id !== task.id)
    throw new GateError(
      `The contract of task ${task.id} is not staged. Run \`gatepost task start ${task.id}\` to write it again.`,
    );
  const [loosening] = scopeLoosenings(
    contractFor(task),
    { ...contract, violation_budget: undefined, docs_paths_soft: undefined },
    change.target.list(),
  );
  if (loosening)
    throw new GateError(
      `${CONTRACT} asks less than task ${task.id} does: ${loosening.detail}. Restore it, or change the task's terms with \`gatepost task start\`.`,
    );
}

/** The task in progress, or else the one last worked on. `history` is commit ids, newest first. */
export const taskAtHand = (
  { tasks, active, state }: Standing,
  history: string[],
): Task | undefined =>
  active ??
  tasks.find(({ id }) => id === state.active_task_id) ??
  history
    .map((commit) => tasks.findLast(({ done_commit }) => done_commit === commit))
    .find(Boolean);
