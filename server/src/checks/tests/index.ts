import type { Fact } from '../../findings/finding';
import { type ChangedFile, type Comparison, preloadFiles } from '../../git/change';
import { suitesIn } from '../../runners/suites';
import { ownersOf } from '../../runners/test-plan';
import { isCode, isScript } from '../../support/file-kinds';
import { workspaceOf } from '../../workspace/workspace';
import { checkIntegrity } from './integrity';
import { checkSuppressions } from './suppressions';
import { checkSwitchedOff } from './switched-off';

// Vitest and Jest go by the name, even in a folder of tests.
const FOUND_BY_NAME = /\.(test|spec)(-d)?\.[^/]+$|(^|\/)__tests__\//;

/** Focused, disabled, weakened and deleted tests, and new suppression comments. */
export async function checkTests(comparison: Comparison): Promise<Fact[]> {
  const { base, target } = comparison;
  const [was, is] = [workspaceOf(base), workspaceOf(target)];
  const code = comparison.files.filter(
    ({ path, oldPath }) =>
      (isCode(path) && !is.isFixture(path)) || (isScript(oldPath) && !was.isFixture(oldPath)),
  );
  preloadFiles(comparison, code);
  const before = code.filter(({ oldPath }) => was.mayHoldTests(oldPath));
  // A runner no longer finds a test file that was renamed out of its patterns.
  const isHidden = ({ path, oldPath }: ChangedFile): boolean =>
    (was.roleOf(oldPath) === 'test' && is.roleOf(path) !== 'test') ||
    (FOUND_BY_NAME.test(oldPath) &&
      !FOUND_BY_NAME.test(path) &&
      ownersOf(suitesIn(target), path).some(({ adapter }) => adapter.findsRelated));
  const after = code.filter((file) => is.mayHoldTests(file.path) && !isHidden(file));

  return [
    ...(await checkSuppressions(comparison, code)),
    ...(await checkSwitchedOff(comparison)),
    ...(await checkIntegrity(comparison, before, after)),
  ];
}
