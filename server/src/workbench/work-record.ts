import { FeedbackLog, type FeedbackRecord, outputOf } from '../evidence/feedback-log';
import type { Gate } from '../gate/gate';
import type { CheckOptions, Judgement } from '../gate/judgement';
import type { Task, WorkState } from '../policy/schemas';
import { lastEnding } from './finish-task';
import { contractCommits, taskStart } from './task-history';
import { type Standing, standing } from './tasks';

/** What reviews and hand-offs are made from. */
export interface WorkRecord {
  task?: Task;
  goal?: string;
  state: WorkState;
  /** From the task's starting commit to the index; without a task, what is staged. */
  judgement: Judgement;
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

/** Runs nothing and writes nothing of the user's. */
export async function workRecord(gate: Gate): Promise<WorkRecord> {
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
  const { task, ...ending } = await taskAtHand(gate, now);
  const base = task && (await taskStart(repository, task));
  const id = task?.id ?? now.contract?.task_id ?? null;
  return {
    task,
    goal: task?.goal ?? now.contract?.goal,
    state: now.state,
    judgement: await gate.check({ ...ending, base, target: 'staged', keep: true }),
    records: new FeedbackLog(repository.evidenceDir)
      .read()
      .filter((record) => record.task_id === id),
    history,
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
  const isLatestWork = async (tree: string): Promise<boolean> =>
    comparisons.withTree(tree, index).then(
      ({ files }) => files.every(({ path }) => path.startsWith('.gatepost/')),
      // Git prunes a tree that no commit holds.
      () => false,
    );

  const done = tasks.filter(({ status }) => status === 'done').reverse();
  const ending = lastEnding(gate);
  const ended = done.find(({ id }) => id === ending?.task);
  if (ending && ended && (await isLatestWork(ending.tree))) return { ...ending, task: ended };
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
      output: outputOf(record).split('\n').slice(-OUTPUT_LINES).join('\n'),
    }));
