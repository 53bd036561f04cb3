import { FeedbackLog, type FeedbackRecord } from '../evidence/feedback-log';
import { Results } from '../evidence/results';
import { isSubmodule, listWorkingTree } from '../git/listing';
import type { Repository } from '../git/repository';
import { identify } from '../git/working-tree';
import type { Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { execute } from '../sandbox/execute';
import { learnEnvFiles, surroundingsOf } from '../sandbox/surroundings';
import { relativeInside } from '../support/files';
import { recordKey } from './evidence-run';

/** `gatepost run`: a program on the working tree as it is. Its record counts once that is staged. */
export async function recordedRun(
  repository: Repository,
  { config, contract }: Policy,
  command: string[],
  options: { cwd: string; note?: string; signal?: AbortSignal },
): Promise<FeedbackRecord> {
  const [before, { files, uncertain }, ignored] = await Promise.all([
    identify(repository, undefined, BOOKKEEPING),
    listWorkingTree(repository),
    surroundingsOf(repository, config.carry),
  ]);
  await learnEnvFiles(repository, ignored);
  const outcome = await execute({ ...options, command, attached: true });
  const after = await identify(repository, undefined, BOOKKEEPING);
  // No tree holds what is uncommitted in a submodule.
  const isTree = ![...uncertain].some((file) => isSubmodule(files.get(file)!));
  const record = await new FeedbackLog(repository.evidenceDir).append(outcome, {
    command,
    cwd: relativeInside(repository.root, options.cwd) || '.',
    content: isTree && after.contentId === before.contentId ? before : undefined,
    taskId: contract?.task_id,
    branch: await repository.branch(),
    note: options.note,
  });
  if (record.content_id && record.cwd === '.') {
    const { stamp } = await surroundingsOf(repository, config.carry);
    new Results(repository.evidenceDir, record.content_id).put(recordKey(command), record, stamp);
  }
  return record;
}
