import type { Gate } from '../gate/gate';
import { selectChange } from '../git/select-change';
import { loadPolicy } from '../policy/policy';
import {
  type Board,
  type Contract,
  contractSchema,
  POLICY_FILES,
  stateSchema,
  type Task,
  type WorkState,
} from '../policy/schemas';
import { GateError } from '../support/errors';
import { unique } from '../support/maps';
import { listSome } from '../support/text';
import { OwnFiles } from './own-files';
import { newTaskId, taskStart } from './task-history';

const { state: STATE, contract: CONTRACT } = POLICY_FILES;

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

export const stateOf = (files: OwnFiles): WorkState =>
  files.read(STATE, stateSchema) ?? stateSchema.parse({});

/** Undefined where nothing is noted. */
export function notesIn({
  touched_files,
  assumptions,
  blockers,
  next_action,
}: WorkState): Task['notes'] {
  const isEmpty = [...touched_files, ...assumptions, ...blockers].length === 0 && !next_action;
  return isEmpty ? undefined : { touched_files, assumptions, blockers, next_action };
}

const activeIn = ({ tasks }: Board): Task | undefined =>
  tasks.find(({ status }) => status === 'in_progress');
const given = <T extends object>(value: T): Partial<T> =>
  Object.fromEntries(
    Object.entries(value).filter(([, field]) => field !== undefined),
  ) as Partial<T>;

/** `T-002` will do for `T-002-3f9c`, as long as it fits one task alone. */
export function find(board: Board, id: string | undefined): Task {
  const marked = board.tasks.filter((other) => other.id.startsWith(`${id}-`));
  const task =
    id === undefined
      ? activeIn(board)
      : (board.tasks.find((other) => other.id === id) ??
        (marked.length === 1 ? marked[0] : undefined));
  if (task) return task;
  throw new GateError(
    id === undefined
      ? 'No task is in progress. Start one with `gatepost task start ID`.'
      : `There is no task "${id}". See \`gatepost task list\`.`,
  );
}

export const contractFor = (task: Task): Contract =>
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
  const board = files.board();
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
  return OwnFiles.update(gate, async (files) => {
    const board = files.board();
    if (board.tasks.some((task) => task.id === id))
      throw new GateError(`There already is a task "${id}". Choose another id, or leave it out.`);
    const task: Task = {
      id: id ?? (await newTaskId(gate.repository, board, goal)),
      goal,
      owner: null,
      acceptance: [],
      status: 'todo',
      ...given(terms),
    };
    files.writeBoard({ ...board, tasks: [...board.tasks, task] });
    return task;
  });
}

/** Starting a task again keeps its state and, without `from`, its starting commit. New terms apply. */
export function startTask(
  gate: Gate,
  wanted: string,
  asked: TaskTerms,
  from?: string,
): Promise<Contract> {
  return OwnFiles.update(gate, async (files) => {
    const board = files.board();
    const [task, active] = [find(board, wanted), activeIn(board)];
    const { id } = task;
    if (active && active !== task)
      throw new GateError(
        `Task ${active.id} is in progress. Finish it with \`gatepost task done\`, or set it aside with \`gatepost task block\`.`,
      );
    if (task.status === 'done')
      throw new GateError(`Task ${id} is done. Add a new one for further work.`);

    const earlier = files.read(CONTRACT, contractSchema);
    const terms = (await isCommitted(gate, id))
      ? asked
      : keepingLimits(asked, earlier?.task_id === id ? earlier : contractFor(task));
    const state = stateFor(task, stateOf(files), board);
    const blockers = state.blockers.filter((blocker) => blocker !== task.blocked_reason);
    Object.assign(task, given(terms), {
      status: 'in_progress',
      blocked_reason: undefined,
      notes: undefined,
    });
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
    files.writeBoard(board);
    files.write(CONTRACT, contractSchema, contract);
    files.write(STATE, stateSchema, { ...state, blockers });
    return contract;
  });
}

/** The state to go on with. The notes of another task wait on the board until it is resumed. */
function stateFor({ id, notes }: Task, state: WorkState, { tasks }: Board): WorkState {
  if (state.active_task_id === id) return state;
  const owner = tasks.find((other) => other.id === state.active_task_id);
  if (owner) owner.notes = notesIn(state);
  const { assumptions = [], blockers = [] } = state.active_task_id === null ? state : {};
  return stateSchema.parse({
    ...notes,
    active_task_id: id,
    assumptions: unique([...(notes?.assumptions ?? []), ...assumptions]),
    blockers: unique([...(notes?.blockers ?? []), ...blockers]),
  });
}

async function isCommitted({ repository, comparisons }: Gate, taskId: string): Promise<boolean> {
  const head = await repository.commit('HEAD');
  return !!head && loadPolicy(await comparisons.snapshot(head.id)).contract?.task_id === taskId;
}

/** The gate cannot see a limit go that no commit holds, so until then limits are only added to. */
const keepingLimits = (terms: TaskTerms, earlier: Contract): TaskTerms => ({
  ...terms,
  forbidden_files:
    terms.forbidden_files && unique([...earlier.forbidden_files, ...terms.forbidden_files]),
  acceptance: terms.acceptance && unique([...earlier.acceptance_criteria, ...terms.acceptance]),
});

export function noteState(gate: Gate, note: Note): Promise<WorkState> {
  return OwnFiles.update(gate, async (files) => {
    const state = stateOf(files);
    const active = activeIn(files.board());
    const resolved = note.resolved_blockers ?? [];
    const unknown = resolved.find((blocker) => !state.blockers.includes(blocker));
    if (unknown !== undefined)
      throw new GateError(
        `"${unknown}" is not a blocker. The blockers are: ${listSome(state.blockers, 10) || 'none'}.`,
      );

    const edited = active
      ? (
          await selectChange(gate.repository, gate.comparisons, {
            base: (await taskStart(gate.repository, active)).base,
            target: 'worktree',
          })
        ).files
      : [];
    const touched = edited.map(({ path }) => path).filter((path) => !path.startsWith('.gatepost/'));
    const union = (...lists: (string[] | undefined)[]): string[] =>
      unique(lists.flatMap((list) => list ?? []));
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
    const board = files.board();
    const task = find(board, id);
    if (task.status === 'done')
      throw new GateError(`Task ${task.id} is done, so nothing can block it.`);
    Object.assign(task, { status: 'blocked', blocked_reason: reason.trim() });
    files.writeBoard(board);
    const state = stateOf(files);
    if (state.active_task_id === task.id)
      files.write(STATE, stateSchema, {
        ...state,
        blockers: [...new Set([...state.blockers, reason.trim()])],
      });
    return task;
  });
}

/** The contract of a started task stays: dropping it is a loosening, which the gate must see. */
export function removeTask(gate: Gate, id: string): Promise<Task> {
  return OwnFiles.update(gate, (files) => {
    const board = files.board();
    const task = find(board, id);
    if (files.read(CONTRACT, contractSchema)?.task_id === task.id)
      throw new GateError(
        `The contract of task ${task.id} is in force. Finish the task, or block it and start another, before you remove it. To give it up, delete ${CONTRACT}: committing that needs an override.`,
      );
    files.writeBoard({ ...board, tasks: board.tasks.filter((other) => other !== task) });
    return task;
  });
}
