import { checkCoverage, measurableFiles } from '../checks/coverage';
import { withUnstagedTests } from '../checks/coverage/floor';
import { findNewCode, type NewCode } from '../checks/coverage/new-code';
import { contentOf } from '../checks/whole-change';
import { earlierTexts, revertedBy } from '../git/earlier-texts';
import { isCode } from '../support/file-kinds';
import { workspaceOf } from '../workspace/workspace';
import type { Case } from './case';
import { coverageInputs, keptResult } from './kept-results';

export async function judgeCoverage(
  subject: Case,
  checkpoint: () => void,
): ReturnType<typeof checkCoverage> {
  const { repository, change, policy } = subject;
  const evidence = await subject.evidence.coverage();
  const { facts, coverage } = await keptResult(
    subject,
    'coverage',
    async () => [await coverageInputs(subject, evidence), revertedBy(repository, change)],
    () =>
      checkCoverage({
        change,
        fingerprint: contentOf(change),
        policy: policy.config.coverage,
        evidence,
        // With nothing measured no line can block, and a plain check need not wait for history.
        earlierTexts: earlierTexts(
          repository,
          change,
          !!evidence.ownRun || evidence.reports.length > 0,
        ),
        checkpoint,
      }),
  );
  return { coverage, facts: await withUnstagedTests(facts, () => unstagedTests(subject)) };
}

/** The changed lines of measured files, without the code that is not new. */
export function newCodeOf({ repository, change, policy }: Case): Promise<NewCode> {
  const { coverage } = policy.config;
  return findNewCode({
    change,
    files: measurableFiles(change, coverage),
    exclude: coverage.exclude,
    earlierTexts: earlierTexts(repository, change),
  });
}

async function unstagedTests({ comparisons, change }: Case): Promise<string[]> {
  if (change.kind !== 'staged') return [];
  const { target, files } = await comparisons.withWorktree(change.tree!);
  return files
    .filter(({ status, path }) => status !== 'deleted' && isCode(path))
    .map(({ path }) => path)
    .filter((path) => workspaceOf(target).roleOf(path) === 'test');
}
