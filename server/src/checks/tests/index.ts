import type { Fact } from '../../findings/finding';
import { type ChangedFile, type Comparison, preloadFiles } from '../../git/change';
import { suitesIn } from '../../runners/suites';
import { ownersOf } from '../../runners/test-plan';
import { isCode, isFixture, isScript, isTest } from '../../support/file-kinds';
import { checkSuppressions } from './suppressions';
import { checkSwitchedOff } from './switched-off';

const NAMES_A_RUNNER = /['"](vitest|@jest\/globals|mocha|node:test|bun:test|@playwright\/test)['"]/;
// Vitest and Jest go by the name, even in a folder of tests.
const FOUND_BY_NAME = /\.(test|spec)(-d)?\.[^/]+$|(^|\/)__tests__\//;
const OTHER_TEST_PATH =
  /(^|\/)(e2e|specs?|cypress)\/|[.-](cy|e2e|e2e-spec)\.[^/]+$|(^|\/)test\.[^/]+$/;

/** Focused, disabled, weakened and deleted tests, and new suppression comments. */
export async function checkTests(comparison: Comparison): Promise<Fact[]> {
  const { base, target } = comparison;
  const code = comparison.files.filter(
    ({ path, oldPath }) =>
      (isCode(path) && !isFixture(path)) ||
      (isScript(oldPath) && isCode(oldPath) && !isFixture(oldPath)),
  );
  preloadFiles(comparison, code);
  const holdsTests = (snapshot: Comparison['base'], path: string): boolean =>
    isScript(path) &&
    !isFixture(path) &&
    snapshot.blobId(path) !== undefined &&
    (isTest(path) || OTHER_TEST_PATH.test(path) || NAMES_A_RUNNER.test(snapshot.read(path) ?? ''));
  const before = code.filter(({ oldPath }) => holdsTests(base, oldPath));
  // A runner no longer finds a test file that was renamed out of its patterns.
  const isHidden = ({ path, oldPath }: ChangedFile): boolean =>
    (isTest(oldPath) && !isTest(path) && !OTHER_TEST_PATH.test(path)) ||
    (FOUND_BY_NAME.test(oldPath) &&
      !FOUND_BY_NAME.test(path) &&
      ownersOf(suitesIn(target), path).some(({ adapter }) => /^(vitest|jest)$/.test(adapter.name)));
  const after = code.filter((file) => holdsTests(target, file.path) && !isHidden(file));

  const facts = [
    ...(await checkSuppressions(comparison, code)),
    ...(await checkSwitchedOff(comparison)),
  ];
  if (before.length + after.length === 0) return facts;
  const { checkIntegrity } = await import('./integrity');
  return [...facts, ...checkIntegrity(comparison, before, after)];
}
