import path from 'node:path';
import type { Gate } from '../gate/gate';
import type { CheckOptions, Judgement } from '../gate/judgement';
import { doneSealOf } from '../policy/done-seal';
import { loadPolicy } from '../policy/policy';
import { contractSchema, POLICY_FILES, stateSchema, type Task } from '../policy/schemas';
import { scopeLoosenings } from '../policy/weakening';
import { GateError } from '../support/errors';
import { attempt, readOwnJson, writeAtomically } from '../support/files';
import { listSome } from '../support/text';
import { OwnFiles } from './own-files';
import { taskStart } from './task-history';
import { contractFor, find, notesIn, stateOf } from './tasks';

const CONTRACT = POLICY_FILES.contract;

/** What the last `task done` judged. Retiring the contract changes the tree that was tested. */
export interface Ending {
  task: string;
  tree: string;
  message?: string;
}

const endingFile = ({ repository }: Gate): string =>
  path.join(repository.evidenceDir, 'task-done.json');

export const lastEnding = (gate: Gate): Ending | undefined =>
  readOwnJson<Ending>(endingFile(gate), ({ tree }) => /^[\da-f]+$/.test(tree));

/** Marks the task done only if the returned judgement passed. */
export async function finishTask(
  gate: Gate,
  id: string | undefined,
  options: CheckOptions,
): Promise<{ task: Task; judgement: Judgement }> {
  const files = await OwnFiles.open(gate);
  // A task that is marked done while its contract stands was only half finished.
  const bound = files.read(CONTRACT, contractSchema)?.task_id;
  const isOpen = (task: Task): boolean =>
    task.status === 'in_progress' || (task.status === 'done' && task.id === bound);
  const task = find(files.board(), id ?? files.board().tasks.find(isOpen)?.id);
  if (!isOpen(task) || task.start_commit === undefined)
    throw new GateError(
      `Task ${task.id} is not in progress from a known commit. Run \`gatepost task start ${task.id}\` first.`,
    );

  const { blockers } = stateOf(files);
  if (blockers.length > 0)
    throw new GateError(
      `Task ${task.id} has an open blocker: ${listSome(blockers)}. Clear it with \`gatepost task note --resolve TEXT\`.`,
    );

  const { start, base } = await taskStart(gate.repository, task);
  const binding = { contract: contractFor(task), after: start };
  const since = { ...options, base, binding, run: true };
  const head = await gate.repository.commit('HEAD');
  const judgement = await gate.check({ ...since, target: 'staged', keep: true });
  const tree = judgement.report.tree!;
  if (!judgement.report.passed) return { task, judgement };
  requireContract(task, judgement);
  // Work that was merely left unstaged is part of what happened since the start.
  if ((await gate.unstagedFiles()).length > 0) {
    const onDisk = await gate.check({ ...since, target: 'worktree' });
    if (!onDisk.report.passed) return { task, judgement: onDisk };
  }

  return OwnFiles.update(gate, async (files) => {
    if ((await gate.repository.indexTree()) !== tree)
      throw new GateError(
        'The index changed while the gate ran, so the task is not done. Run it again.',
      );
    const board = files.board();
    const done = Object.assign(find(board, task.id), {
      status: 'done',
      done_commit: head?.id ?? null,
      notes: notesIn(stateOf(files)) ?? task.notes,
    });
    done.done_seal = doneSealOf(done);
    files.writeBoard(board);
    // Every finished task leaves the same state, so that two branches do not conflict in it.
    files.write(POLICY_FILES.state, stateSchema, stateSchema.parse({}));
    files.delete(CONTRACT);
    const ending: Ending = { task: task.id, tree, message: options.message };
    attempt(() => writeAtomically(endingFile(gate), JSON.stringify(ending)));
    return { task, judgement };
  });
}

/** The gate cannot see a contract being loosened before any commit holds it. */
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
