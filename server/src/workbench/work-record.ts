import { FeedbackLog, type FeedbackRecord, outputOf } from '../evidence/feedback-log';
import type { Gate } from '../gate/gate';
import type { Judgement } from '../gate/judgement';
import type { Change } from '../git/change';
import { selectChange } from '../git/select-change';
import type { Task, WorkState } from '../policy/schemas';
import { standing, taskAtHand } from './tasks';

/** What reviews and hand-offs are made from. */
export interface WorkRecord {
  task?: Task;
  goal?: string;
  state: WorkState;
  /** From the task's starting commit to the index; without a task, what is staged. */
  change: Change;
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
const OUTPUT_LINES = 15;

/** Runs nothing and writes nothing of the user's. */
export async function workRecord(gate: Gate): Promise<WorkRecord> {
  const { repository, comparisons } = gate;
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
  const task = taskAtHand(
    now,
    history.map(({ id }) => id),
  );
  const since = { base: task?.start_commit, target: 'staged' as const };
  const id = task?.id ?? now.contract?.task_id ?? null;
  return {
    task,
    goal: task?.goal ?? now.contract?.goal,
    state: now.state,
    change: await selectChange(repository, comparisons, since),
    // A finished task has passed; what remains to judge is what is staged now.
    judgement: await gate.check({ ...(task?.status === 'done' ? {} : since), keep: true }),
    records: new FeedbackLog(repository.evidenceDir)
      .read()
      .filter((record) => record.task_id === id),
    history,
  };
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
