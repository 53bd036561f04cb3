import { FeedbackLog, type FeedbackRecord, outputOf } from '../evidence/feedback-log';
import type { Gate } from '../gate/gate';
import type { CheckOptions, Judgement } from '../gate/judgement';
import { readBoard } from '../policy/board';
import { readPolicyText } from '../policy/policy';
import { POLICY_FILES, type Task, type WorkState } from '../policy/schemas';
import { placeText } from '../render/summary';
import { unique } from '../support/maps';
import { splitLines } from '../support/text';
import { lastEnding } from './finish-task';
import { branchStart, contractCommits, taskStart } from './task-history';
import { type Standing, standing } from './tasks';

/** What reviews and hand-offs are made from. */
export interface WorkRecord {
  task?: Task;
  /** That one, or those that were worked on. */
  tasks: Task[];
  goal?: string;
  state: WorkState;
  /** Up to the index: from the task's start or, without a task, as `workRecord` says. */
  judgement: Judgement;
  /** Judges the whole branch, where that is more than `judgement` covers. */
  judgeBranch: () => Promise<Judgement | undefined>;
  records: FeedbackRecord[];
  /** Newest first. */
  history: { id: string; tree: string }[];
}

export interface Attempt {
  command_id: string;
  command: string;
  started_at: string;
  exit_code: number | null;
  error?: string;
  note: string | null;
}

const HISTORY_DEPTH = 200;
const RECENT_TASKS = 5;
const OUTPUT_LINES = 15;
const WRITTEN_BY_DONE = /^\.gatepost\/(scope|tasks|state)\.json$/;

/**
 * The work since `since`, or else the task at hand, or else what is staged, or else the branch.
 * Runs nothing and writes nothing of the user's.
 */
export async function workRecord(gate: Gate, since?: string): Promise<WorkRecord> {
  const { repository } = gate;
  const log = await repository.git.run([
    'log',
    '--ignore-missing',
    '--no-show-signature',
    `-${HISTORY_DEPTH}`,
    '--format=%H %T',
    'HEAD',
    '--',
  ]);
  const history = [...log.matchAll(/^(\w+) (\w+)$/gm)].map(([, id = '', tree = '']) => ({
    id,
    tree,
  }));
  const now = await standing(gate);
  const { task: atHand, tree, message } = await taskAtHand(gate, now);
  const task = since === undefined ? atHand : undefined;
  const staged = { message, target: 'staged' } as const;
  const fork = await branchStart(repository);
  const isClean = history[0]?.tree === (await repository.indexTree());
  const base = task
    ? (await taskStart(repository, task)).base
    : (since ?? (isClean ? fork : undefined));
  const judgement = await gate.check({ ...staged, base, tree: task && tree, keep: true });

  const tasks = task ? [task] : base ? workedOnIn(judgement, now.tasks) : [];
  const ids = task ? [task.id] : [now.contract?.task_id ?? null, ...tasks.map(({ id }) => id)];
  const branch = await repository.branch();
  return {
    task,
    tasks,
    goal: tasks.map(({ goal }) => goal).join('; ') || now.contract?.goal,
    state: withNotesOf(tasks, now.state),
    judgement,
    judgeBranch: async () =>
      fork && since === undefined && fork !== judgement.report.base
        ? gate.check({ ...staged, base: fork, witnesses: false })
        : undefined,
    records: new FeedbackLog(repository.evidenceDir)
      .read()
      .filter((record) => ids.includes(record.task_id))
      .filter((record) => record.task_id !== null || (record.branch ?? branch) === branch),
    history,
  };
}

function workedOnIn({ change }: Judgement, tasks: Task[]): Task[] {
  const before = readBoard(readPolicyText(change.base, POLICY_FILES.tasks) ?? '').tasks;
  return tasks.filter(
    ({ id, status }) => status !== (before.find((task) => task.id === id)?.status ?? 'todo'),
  );
}

/** A task that is done, or set aside, has taken its notes from the state to the board. */
function withNotesOf(tasks: Task[], state: WorkState): WorkState {
  const all = [...tasks.flatMap(({ notes }) => notes ?? []), state];
  return {
    ...state,
    touched_files: unique(all.flatMap(({ touched_files }) => touched_files)),
    assumptions: unique(all.flatMap(({ assumptions }) => assumptions)),
    next_action: all.findLast(({ next_action }) => next_action !== null)?.next_action ?? null,
  };
}

/** The task in progress, or else one that is done and that no other work has followed. */
async function taskAtHand(
  gate: Gate,
  { tasks, active, state }: Standing,
): Promise<{ task?: Task } & Pick<CheckOptions, 'tree' | 'message'>> {
  const current = active ?? tasks.find(({ id }) => id === state.active_task_id);
  if (current) return { task: current };
  const { repository, comparisons } = gate;
  const index = await repository.indexTree();
  const isLatestWork = async (tree: string, but = /^\.gatepost\//): Promise<boolean> =>
    comparisons.withTree(tree, index).then(
      ({ files }) => files.every(({ path }) => but.test(path)),
      // Git prunes a tree that no commit holds.
      () => false,
    );

  const done = tasks.filter(({ status }) => status === 'done').reverse();
  const ending = lastEnding(gate);
  const ended = done.find(({ id }) => id === ending?.task);
  if (ending && ended && (await isLatestWork(ending.tree))) {
    // The tested tree stands in for the index only while no override or policy has changed.
    const isSame = await isLatestWork(ending.tree, WRITTEN_BY_DONE);
    return { task: ended, message: ending.message, tree: isSame ? ending.tree : undefined };
  }
  for (const task of done.slice(0, RECENT_TASKS)) {
    const [retiring] = await contractCommits(repository, task);
    if (retiring && (await isLatestWork(retiring))) return { task };
  }
  return {};
}

export const toAttempt = ({
  command_id,
  command,
  started_at,
  exit_code,
  error,
  agent_note,
}: FeedbackRecord): Attempt => ({
  command_id,
  command,
  started_at,
  exit_code,
  error,
  note: agent_note,
});

export const failedAttempts = (records: FeedbackRecord[]): (Attempt & { output: string })[] =>
  records
    .filter((record) => record.exit_code !== 0)
    .map((record) => ({
      ...toAttempt(record),
      output: record.failures?.length
        ? record.failures
            .slice(0, OUTPUT_LINES)
            .map(
              (failure) =>
                `${failure.name} ${placeText(failure)}: ${splitLines(failure.message)[0]}`,
            )
            .join('\n')
        : outputOf(record).split('\n').slice(-OUTPUT_LINES).join('\n'),
    }));
