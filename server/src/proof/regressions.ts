import type { Regression, TestResult } from '../evidence/test-runs';
import type { TestFailure } from '../findings/finding';
import type { ProvingTest } from '../findings/report';
import type { Snapshot } from '../git/snapshot';
import { keyOf } from '../runners/events';
import { extentOf, lineOfTitle } from '../runners/test-lines';
import { splitLines } from '../support/text';
import type { Removals } from './removals';
import type { Parted } from './sides';
import { lineOf } from './touched-tests';

const ASSERTS = /\b(expect|assert|should|require\.)|\bt\.(?!test|Run|Parallel)\w+\(/g;
const isAssertion = ({ expected, message }: TestFailure): boolean =>
  expected !== undefined || /assert|expect|snapshot/i.test(message);

/** The tests of the target, and which of them fail on the old code. */
export interface NewTests {
  all: TestResult[];
  changed: ProvingTest[];
}

/** What became of an old test that fails on the new code. Undefined where it left with what it tested. */
export function regressionOf(
  failure: TestFailure,
  { base, target, files }: Parted,
  tests: NewTests,
  removals: Removals,
): Regression | undefined {
  const oldPath = failure.path!;
  const file = files.find((one) => one.oldPath === oldPath);
  const path = file?.path ?? oldPath;
  const oldLine = lineOfTitle(base.read(oldPath), failure.name) ?? failure.line;
  const oldLines = oldLine ? extentOf(base.read(oldPath) ?? '', oldLine) : [];
  const isInBase = ({ name }: { name: string }): boolean =>
    lineOfTitle(base.read(oldPath), name) !== undefined;

  // It may have moved to another file, or have a new title above the same lines.
  const kept = oldLines.slice(0, -1).map((line) => file?.lineMap().forward(line));
  const isRetitled = (test: TestResult): boolean => {
    const line = test.path === path && !isInBase(test) && lineOf(target, test);
    return !!line && extentOf(target.read(path) ?? '', line).some((at) => kept.includes(at));
  };
  const isTouched = (test: TestResult): boolean => files.some((one) => one.path === test.path);
  const successor =
    tests.all.find((test) => keyOf(test) === keyOf({ ...failure, path })) ??
    tests.all.find((test) => test.name === failure.name && isTouched(test)) ??
    tests.all.find(isRetitled);

  const proving = tests.changed.filter(({ on_base }) => on_base === 'failed');
  const isAdded = (test: ProvingTest): boolean =>
    files.some((one) => one.path === test.path && one.status === 'added');
  const pinning =
    proving.find((test) => successor && keyOf(test) === keyOf(successor)) ??
    proving.find((test) => test.path === path && (!successor || !isInBase(test))) ??
    proving.find((test) => !successor && isAdded(test));
  const isStillThere = lineOfTitle(target.read(path), failure.name) !== undefined;
  const at = (test: Pick<TestResult, 'name' | 'path' | 'line'>): Regression['place'] => ({
    path: test.path,
    line: lineOf(target, test),
  });

  if (
    !successor &&
    !isStillThere &&
    removals.isUsedBy(
      codeAt(base, oldPath, oldLines).replace(failure.name.split(' > ').at(-1)!, ''),
    )
  )
    return undefined;
  if (pinning) return { failure, place: at(pinning), fate: 'replaced' };
  if (successor?.status === 'skipped') return { failure, place: at(successor), fate: 'skipped' };
  if (successor) {
    const line = lineOf(target, successor);
    const code = codeAt(
      target,
      successor.path,
      line ? extentOf(target.read(successor.path) ?? '', line) : [],
    );
    const count = (text: string): number => text.match(ASSERTS)?.length ?? 0;
    // The new code needs more set up, such as a mock, and the test checks as much as it did.
    const isRefitted =
      !isAssertion(failure) && count(code) >= count(codeAt(base, oldPath, oldLines));
    return { failure, place: at(successor), fate: isRefitted ? 'replaced' : 'loosened' };
  }
  if (isStillThere || (!file && failure.name === oldPath))
    return { failure, place: at({ name: failure.name, path }), fate: 'not run' };
  const line = file?.status === 'deleted' ? undefined : file?.lineMap().nearest(oldLine ?? 1);
  return { failure, place: { path, line }, fate: 'deleted' };
}

function codeAt(side: Snapshot, path: string, lines: number[]): string {
  const all = splitLines(side.read(path) ?? '');
  return lines.map((line) => all[line - 1]).join('\n');
}
