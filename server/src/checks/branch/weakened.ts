import type { Fact } from '../../findings/finding';
import type { Comparison } from '../../git/change';
import type { Snapshot } from '../../git/snapshot';
import { loadPolicy } from '../../policy/policy';
import { POLICY_FILES } from '../../policy/schemas';
import { checkWeakening, subjectOf } from '../weakened';
import { againstEveryParent } from '../whole-change';
import { type Branch, inCommit } from './terms';

/** Each commit against its parent. A loosening stands until a later commit takes it back. */
export async function checkBranchWeakening({ change, steps }: Branch): Promise<Fact[]> {
  const facts = new Map<string, Fact>();
  for (const [index, step] of steps.entries()) {
    const found = await againstEveryParent(step, checkWeakening);
    if (found.length === 0) continue;
    const leftAt = (target: Snapshot): Fact[] => checkWeakening({ ...step, target });
    // A contract is retired with its task, so its last version tells whether it was put right.
    const task = loadPolicy(step.base).contract?.task_id;
    const isOfTask = ({ target }: Comparison): boolean =>
      loadPolicy(target).contract?.task_id === task;
    const lastOfTask = steps.slice(index).findLast(isOfTask) ?? step;
    for (const fact of found) {
      const isContract = fact.path === POLICY_FILES.contract;
      // The file is as the branch found it, as after a tightening that was reverted.
      if (!isContract && change.base.blobId(fact.path!) === change.target.blobId(fact.path!))
        continue;
      const left = leftAt(isContract ? lastOfTask.target : change.target).find(
        (other) => subjectOf(other) === subjectOf(fact),
      );
      const key = `${fact.path} ${fact.identity} ${fact.isAnnounced}`;
      const line = isContract && !isOfTask(change) ? undefined : left?.line;
      if (left) facts.set(key, inCommit({ ...fact, line, formerIdentity: left.identity }, step));
    }
  }

  // Breaking a file in one commit and mending it loosely in the next shows only in the whole.
  const blocking = new Set([...facts.values()].filter((fact) => !fact.isAnnounced).map(subjectOf));
  const unseen = checkWeakening(change).filter(
    (fact) =>
      fact.path !== POLICY_FILES.contract && !fact.isAnnounced && !blocking.has(subjectOf(fact)),
  );
  return [...facts.values(), ...unseen];
}
