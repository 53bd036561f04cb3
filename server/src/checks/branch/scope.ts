import type { Fact } from '../../findings/finding';
import { pathsOf, preloadFiles } from '../../git/change';
import { LineMap } from '../../git/line-map';
import { withoutLayout } from '../../git/loose-line-map';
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
  const lastPath = lastPathOf(step, path, steps.slice(steps.indexOf(step) + 1));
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

/** Where the later steps leave what `fault` wrote in a file. */
function lastPathOf(fault: Step, path: string, later: Step[]): string {
  let name = path;
  for (const [at, { parents }] of later.entries()) {
    const file = parents[0]!.files.find(({ oldPath }) => oldPath === name);
    if (file?.status !== 'deleted') name = file?.path ?? name;
    else name = heirOf(fault, path, later.slice(0, at + 1)) ?? name;
  }
  return name;
}

/**
 * Git sees a file that is renamed and much edited, or copied and then deleted, as a delete and an add.
 * Its heir is the file, added by the time that the last of `later` deletes it, with most of what `fault` wrote.
 */
function heirOf({ base, target }: Step, path: string, later: Step[]): string | undefined {
  const gains = lineGains({ snapshot: base, path }, { snapshot: target, path }, withoutLayout);
  const written = [...gains].flatMap(([line, gain]) =>
    gain > 0 && /\p{L}/u.test(line) ? line : [],
  );
  const deletion = later.at(-1)!;
  let best: { path: string; held: number } | undefined;
  for (const step of later) {
    const added = step.files.filter(({ status }) => status === 'added');
    preloadFiles(step, added);
    for (const { path: heir } of added.filter(({ path }) => deletion.target.blobId(path))) {
      if (step.target.blobId(heir) === target.blobId(path)) return heir;
      const lines = new Set(splitLines(step.target.read(heir) ?? '').map(withoutLayout));
      const held = written.filter((line) => lines.has(line)).length;
      // A file that came in another commit is more likely to share a line by chance.
      const isEnough = step === deletion || 2 * held > written.length;
      if (isEnough && held > (best?.held ?? 0)) best = { path: heir, held };
    }
  }
  return best?.path;
}

interface Version {
  snapshot: Snapshot;
  path: string;
}

/** Whether no line that the step added is left at `tip`, and each that it removed is back. */
function isUndone({ base, target }: Step, before: Version, tip: Version): boolean {
  const { path } = before;
  if (before.snapshot.blobId(path) === tip.snapshot.blobId(tip.path))
    return base.blobId(path) !== target.blobId(path);
  // A file that is moved is often formatted anew.
  const keyOf = tip.path === path ? (line: string): string => line : withoutLayout;
  const made = lineGains({ snapshot: base, path }, { snapshot: target, path }, keyOf);
  const left = lineGains(before, tip, keyOf);
  // A binary file, or lines that only moved, cannot be followed.
  return made.size > 0 && [...made].every(([line, gain]) => gain * (left.get(line) ?? 0) <= 0);
}

/** For each text of a line, how many more of it `after` holds. */
function lineGains(
  before: Version,
  after: Version,
  keyOf: (line: string) => string,
): Map<string, number> {
  const gains = new Map<string, number>();
  const count = ({ snapshot, path }: Version, sign: number): void => {
    for (const line of splitLines(snapshot.read(path) ?? '').map(keyOf))
      gains.set(line, (gains.get(line) ?? 0) + sign);
  };
  count(before, -1);
  count(after, 1);
  return new Map([...gains].filter(([, gain]) => gain !== 0));
}
