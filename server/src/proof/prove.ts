import { isExcused, type ProofRun, type TestRunPart } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Suite } from '../runners/adapter';
import { suitesIn } from '../runners/suites';
import type { Trials } from '../runners/trials';
import { Crosswise } from './crosswise';
import { crossed, part } from './sides';
import { followingRenames } from './stand-ins';

/**
 * Runs the old tests on the new code, and the new tests on the old. Undefined unless the change
 * touches both what is tested and how, and its own tests have passed.
 */
export async function prove(
  trials: Trials,
  change: Change,
  scripts: readonly string[],
  runs: TestRunPart[],
): Promise<ProofRun | undefined> {
  // A merge brings tests that were proved on their branch.
  if (change.parents.length > 1 || !change.baseCommit || !runs.every(isExcused)) return undefined;
  const [oldSuites, newSuites] = [change.base, change.target].map((side) =>
    suitesIn(side, scripts),
  ) as [Suite[], Suite[]];
  if (oldSuites.length + newSuites.length === 0 || change.files.length < 2) return undefined;
  const parted = part(change, runs);
  const hasOtherCall = (suite: Suite): boolean =>
    !newSuites.some((other) => callOf(other) === callOf(suite));
  if (!parted.code[0] || !(parted.tests[0] ?? parted.settings[0] ?? oldSuites.some(hasOtherCall)))
    return undefined;

  const old = { tree: (await trials.places.base())!, snapshot: change.base };
  const now = { tree: await trials.places.target(), snapshot: change.target };
  const crosswise = new Crosswise(trials, parted, runs, {
    base: old.tree,
    oldTests: crossed(parted, now, old, followingRenames(parted, 'old')),
    newTests: crossed(parted, old, now, followingRenames(parted, 'new')),
  });
  for (const suite of oldSuites) await crosswise.tryOldTests(suite, hasOtherCall(suite));
  for (const suite of newSuites) await crosswise.tryNewTests(suite);
  return crosswise.result();
}

const callOf = ({ folder, adapter, args, env }: Suite): string =>
  JSON.stringify([folder, adapter.name, args, env]);
