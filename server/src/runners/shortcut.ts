import { namedReports } from '../reports/report-files';
import { readReport } from '../reports/read-report';
import { folderOf, nameOf } from '../workspace/paths';
import type { Workspace } from '../workspace/workspace';
import { pathIn } from './events';
import type { SuiteResult } from './run-suite';
import type { PlannedRun } from './test-plan';

const RUNNER_CONFIG = /^(vite|vitest|jest|babel)\b.*\.(config|workspace)\b.*\.[cm]?[jt]s$/;

/** Whether the related tests were all that the change can reach, going by what their run showed. */
export function shortcutHeld(
  workspace: Workspace,
  root: string,
  { suite, relatedTo = [] }: PlannedRun,
  { events, reports, testFiles }: SuiteResult,
): boolean {
  if (events.some(({ isBlind }) => isBlind)) return false;

  // What a set-up file or the runner's config imports is loaded for every test.
  const everywhere = workspace.imports.closureOf([
    ...events.flatMap(({ setup }) => pathIn(root, setup ?? '') ?? []),
    ...workspace
      .files()
      .filter((file) => RUNNER_CONFIG.test(nameOf(file)) && folderOf(file) === suite.folder),
  ]);
  if (relatedTo.some((file) => everywhere.has(file))) return false;

  const entries = namedReports(root, reports).flatMap(readReport);
  const hasRun = (file: string): boolean =>
    entries.some(
      (entry) =>
        pathIn(root, entry.path) === file && entry.measure().statements.some(({ ran }) => ran),
    );
  // A file of types or re-exports has no statement to show that it was loaded.
  const unproven = relatedTo.filter((file) => !testFiles.includes(file) && !hasRun(file));
  if (unproven.length === 0) return true;
  const imported = workspace.imports.closureOf(testFiles);
  return unproven.every((file) => imported.has(file));
}
