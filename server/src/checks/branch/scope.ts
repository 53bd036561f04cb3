import type { Fact } from '../../findings/finding';
import { pathsOf } from '../../git/change';
import { LineMap } from '../../git/line-map';
import type { Snapshot } from '../../git/snapshot';
import type { Step } from '../../git/steps';
import { mergeScopes } from '../../policy/least-privilege';
import { remember } from '../../support/maps';
import { splitLines } from '../../support/text';
import { newDependencies } from '../dependencies';
import { checkBudget, checkScope } from '../scope';
import { contentOf } from '../whole-change';
import { type Branch, inCommit, scopesAt } from './terms';

/** Each commit under the scope that stood at it. What a later commit undid no longer counts. */
export async function checkBranchScope(branch: Branch): Promise<Fact[]> {
  const { change, steps } = branch;
  const beforeFirstFault = new Map<string, Snapshot>();
  const facts: Fact[] = [];
  for (const step of steps) {
    const scope = mergeScopes(scopesAt(branch, step));
    const standing = (await checkScope(step, scope)).flatMap((fact) =>
      carriedToTip(fact, step, branch, (path) => remember(beforeFirstFault, path, () => step.base)),
    );
    const overBudget = checkBudget(standing, step, scope).map((fact) => ({
      ...fact,
      formerIdentity: contentOf(change),
    }));
    facts.push(...[...standing, ...overBudget].map((fact) => inCommit(fact, step)));
  }
  return facts;
}

/** The fact as it is placed in the branch's last state; none where its cause is gone. */
function carriedToTip(
  fact: Fact,
  step: Step,
  { change, steps }: Branch,
  beforeFirstFault: (path: string) => Snapshot,
): Fact[] {
  const path = fact.path!;
  const lastPath = renamedBy(steps.slice(steps.indexOf(step) + 1), path);
  const file = change.files.find((other) => pathsOf(other).includes(lastPath));
  if (!file) return [];
  if (fact.code === 'network.unallowed_host') {
    const [then = '', now = ''] = [step.target.read(path), change.target.read(file.path)];
    const line = new LineMap(then, now).forward(fact.line!);
    return line ? [{ ...fact, path: file.path, line }] : [];
  }
  if (
    fact.code === 'approval.required' &&
    newDependencies(step).some(({ name }) => name === fact.identity)
  )
    return newDependencies(change)
      .filter(({ name, path }) => name === fact.identity && path === file.path)
      .map(({ path, line }) => ({ ...fact, path, line }));
  return isUndone(
    step,
    { snapshot: beforeFirstFault(path), path },
    { snapshot: change.target, path: lastPath },
  )
    ? []
    : [{ ...fact, formerIdentity: file.fingerprint }];
}

/** What a file is called after these steps. */
const renamedBy = (steps: Step[], path: string): string =>
  steps.reduce(
    (name, { parents }) => parents[0]!.files.find(({ oldPath }) => oldPath === name)?.path ?? name,
    path,
  );

interface Version {
  snapshot: Snapshot;
  path: string;
}

/** Whether no line that the step added is left at `tip`, and each that it removed is back. */
function isUndone({ base, target }: Step, before: Version, tip: Version): boolean {
  const { path } = before;
  if (before.snapshot.blobId(path) === tip.snapshot.blobId(tip.path))
    return base.blobId(path) !== target.blobId(path);
  const made = lineGains({ snapshot: base, path }, { snapshot: target, path });
  const left = lineGains(before, tip);
  // A binary file, or lines that only moved, cannot be followed.
  return made.size > 0 && [...made].every(([line, gain]) => gain * (left.get(line) ?? 0) <= 0);
}

/** For each text of a line, how many more of it `after` holds. */
function lineGains(before: Version, after: Version): Map<string, number> {
  const gains = new Map<string, number>();
  const count = ({ snapshot, path }: Version, sign: number): void => {
    for (const line of splitLines(snapshot.read(path) ?? ''))
      gains.set(line, (gains.get(line) ?? 0) + sign);
  };
  count(before, -1);
  count(after, 1);
  return new Map([...gains].filter(([, gain]) => gain !== 0));
}
