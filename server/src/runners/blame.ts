import type { Blame } from '../evidence/test-runs';
import type { TestFailure } from '../findings/finding';
import type { Change } from '../git/change';
import type { Tree } from '../sandbox/contents';
import { isManifest } from '../support/file-kinds';
import { unique } from '../support/maps';
import { readLoosely } from '../workspace/manifests';
import { type Manifest, runtimeDependencies } from '../workspace/packages';
import { isLack, type Suite } from './adapter';
import { keyOf } from './events';
import { isNamed, type Selection, type SuiteResult } from './run-suite';
import { touchesTest } from './test-lines';
import type { Tried, Trials } from './trials';

const PINS_VERSIONS = /(^|\/)(.*[.-]lock(\.\w+)?|requirements.*\.txt)$/;
const TIMED_OUT = /\btimed out\b|\btimeout of \d|^Timeout >/i;

/** The base runs with the packages that are installed now, so it cannot vouch for other versions. */
export function changesVersions({ base, target, parents }: Change): boolean {
  const versionsIn = (manifest: Partial<Manifest>): Record<string, string> => ({
    ...runtimeDependencies(manifest),
    ...manifest.devDependencies,
  });
  return parents[0]!.files.some((file) => {
    const { status, path, oldPath } = file;
    if (status === 'added' || status === 'deleted') return false;
    if (isManifest(path)) {
      const now = versionsIn(readLoosely<Manifest>(target, path));
      const before = Object.entries(versionsIn(readLoosely<Manifest>(base, oldPath)));
      return before.some(([name, version]) => now[name] !== version);
    }
    const lines = PINS_VERSIONS.test(path) ? (base.read(oldPath) ?? '').trimEnd().split('\n') : [];
    // A package's own version stands in npm's lock file too, with no digest.
    return lines.some(
      (line, at) => !file.lineMap().forward(at + 1) && /integrity|checksum|hash|==/.test(line),
    );
  });
}

/**
 * Tells whose the failures of a run are: their files run again on the target, and then on the base.
 * `again` is that second run on the target.
 */
export async function blame(
  trials: Trials,
  change: Change,
  suite: Suite,
  { failures, tests, testFiles }: SuiteResult,
  coverage: Selection['coverage'],
): Promise<{ blame: Blame; again?: Tried<SuiteResult> }> {
  const { files, target } = change.parents[0]!;
  const fileOf = (path?: string): (typeof files)[number] | undefined =>
    files.find((file) => file.path === path);
  const isTouched = (failure: TestFailure): boolean => {
    const file = fileOf(failure.path);
    const test = tests.find((one) => keyOf(one) === keyOf(failure)) ?? { name: failure.name };
    return !!file && (touchesTest(file, target.read(file.path) ?? '', test) ?? true);
  };
  const suspects = failures.filter((failure) => !isTouched(failure));
  const base = await trials.places.base();
  if (suspects.length === 0) return { blame: { own: failures, old: [], flaky: [] } };

  /** Undefined where they cannot be run, or fail without naming a test. */
  const repeat = async (
    some: TestFailure[],
    tree?: Tree,
    isWhole = false,
  ): Promise<Tried<SuiteResult> | undefined> => {
    const paths = unique(some.map(({ path }) => (tree && fileOf(path)?.oldPath) || path!));
    const result = await trials.suite(suite, {
      command: `${suite.name}: the failing tests ${tree ? 'on the base' : 'again'}`,
      only: isWhole || some.some(({ path }) => !testFiles.includes(path!)) ? undefined : paths,
      ...(tree ? { tree } : { coverage }),
    });
    return !isLack(result) && isNamed(result) ? result : undefined;
  };
  const passesIn = (result: SuiteResult | undefined, failure: TestFailure): boolean =>
    !!result &&
    !result.failures.some((other) => keyOf(other) === keyOf(failure)) &&
    // A failure outside any test, or on loading, has no result of its own.
    (result.tests.find((one) => keyOf(one) === keyOf(failure))?.status === 'passed' ||
      (!tests.some((one) => keyOf(one) === keyOf(failure)) && result.testFiles.length > 0));

  let again = await repeat(suspects);
  // Alone it may pass because another file spoils it, which the change may well have caused.
  const isOrdered = !!suite.adapter.sharesProcess && suspects.some((one) => passesIn(again, one));
  if (isOrdered) again = await repeat(suspects, undefined, true);
  const flaky = suspects.filter((failure) => passesIn(again, failure));
  const steady = suspects.filter((failure) => !flaky.includes(failure));
  const isInDoubt = steady.length > 0 && changesVersions(change);
  const before =
    base && steady.length > 0 && !isInDoubt ? await repeat(steady, base, isOrdered) : undefined;

  const old = steady.filter((failure) => {
    const second = again?.failures.find((other) => keyOf(other) === keyOf(failure));
    // A message that differs from run to run holds a time or a port, say.
    const varies = !!second && wayOf(second, false) !== wayOf(failure, false);
    const former = keyOf({ ...failure, path: fileOf(failure.path)?.oldPath ?? failure.path });
    return before?.failures.some(
      (other) =>
        (keyOf(other) === former ||
          (other.name === other.path &&
            former.startsWith(other.path) &&
            failure.name === failure.path)) &&
        wayOf(other, varies) === wayOf(failure, varies),
    );
  });
  // A busy machine may have eased just as the base ran, so a time-out gets one more try after it.
  const slow = steady.filter((one) => TIMED_OUT.test(one.message) && passesIn(before, one));
  const last = slow[0] && (await repeat(suspects, undefined, isOrdered));
  flaky.push(...slow.filter((failure) => passesIn(last, failure)));
  const own = failures.filter((failure) => !old.includes(failure) && !flaky.includes(failure));
  const remark = isInDoubt
    ? 'The change moves dependencies to other versions, so the base cannot show whether they failed before.'
    : undefined;
  return { blame: { own, old, flaky, remark }, again: last ?? again };
}

/** How a test fails, without the lines and columns that any edit moves. */
function wayOf({ message, expected, received }: TestFailure, varies: boolean): string {
  const way = [message.replace(/:\d+(:\d+)?|^\s*>?\s*\d+ \|.*/gm, ''), expected, received].join(
    '\n',
  );
  return varies ? way.replace(/[\w-]*\d[\w-]*|\/\S+/g, '') : way;
}
