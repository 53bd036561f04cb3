import type { TestRunPart } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Measurement } from '../reports/formats/model';
import { readReport } from '../reports/read-report';
import { namedReports } from '../reports/report-files';
import { unique } from '../support/maps';
import { isInside } from '../workspace/paths';
import { workspaceOf } from '../workspace/workspace';
import { isLack, type Suite } from './adapter';
import type { blame } from './blame';
import { buildsIn } from './builds';
import { leftOutByWrapper } from './coverage-settings';
import { pathIn, type RunEvent } from './events';
import type { Selection, SuiteResult } from './run-suite';
import type { PlannedRun } from './test-plan';
import type { Tried, Trials } from './trials';

/** What the runs of a suite measured, and what they could not see. */
export function measurementOf(
  { target }: Change,
  { suite, measures, alsoMeasures }: PlannedRun,
  runs: Tried<SuiteResult>[],
): Pick<TestRunPart, 'reports' | 'excluded' | 'unseen' | 'doubted'> {
  const [{ root, events, unmapped }] = runs as [Tried<SuiteResult>];
  const paths = (pick: (event: RunEvent) => string | undefined): string[] =>
    events.flatMap((event) => pathIn(root, pick(event) ?? '') ?? []);
  const workspace = workspaceOf(target);
  const builds = buildsIn(workspace);
  const built = builds.reachedFrom(suite.folder);
  const builtWith = (file: string): (typeof built)[number] | undefined =>
    built.find((one) => one === workspace.packages.owning(file));

  const doubted: Record<string, string> = {};
  for (const file of [...measures, ...alsoMeasures]) {
    const owner = builtWith(file);
    const hidesSource = (output: string): boolean =>
      unmapped?.some((ran) => isInside(output, `${ran}/`)) ?? true;
    if (owner && owner.folder !== suite.folder && builds.outputsOf(owner).some(hidesSource))
      doubted[file] =
        `${suite.name} may run it through its package's build, which coverage cannot trace back. Have the build write source maps, or test it in its own package.`;
  }
  for (const file of paths(({ untraced }) => untraced))
    doubted[file] =
      'A child process may run it through a build that coverage cannot trace back. Have the build write source maps.';
  const ended = new Set(events.map(({ counted }) => counted));
  for (const file of paths(({ loaded }) =>
    loaded && !ended.has(loaded.pid) ? loaded.file : undefined,
  ))
    doubted[file] =
      'A process that loaded it was killed before it could tell what ran. Have it exit on SIGTERM.';

  // Tests that follow a build may load its output, so their silence about the source proves nothing.
  const roots = suite.before?.some(({ isBuild }) => isBuild)
    ? []
    : paths((event) => event.measuredRoot);
  const unseen = paths((event) => event.unseen);
  return {
    reports: runs
      .flatMap((run) => namedReports(run.root, run.reports))
      .map((report) => ({ ...report, folder: suite.folder })),
    excluded: [
      ...paths((event) => event.excluded),
      ...measures.filter(leftOutByWrapper(target, suite)),
    ],
    unseen: measures.filter(
      (file) =>
        unseen.includes(file) || builtWith(file) || !roots.some((folder) => isInside(folder, file)),
    ),
    doubted,
  };
}

const ranIn = ({ statements, blocks, lines }: Measurement): boolean =>
  [...statements, ...blocks].some(({ ran }) => ran) || [...lines.values()].includes(true);

/** The runs whose coverage counts. A test that was red anyway vouches for no line. */
export async function withoutOldFailures(
  trials: Trials,
  suite: Suite,
  first: Tried<SuiteResult>,
  { blame: { old }, again }: Awaited<ReturnType<typeof blame>>,
  coverage: Selection['coverage'],
): Promise<{ runs: Tried<SuiteResult>[]; doubted?: TestRunPart['doubted'] }> {
  if (old.length === 0 || !coverage) return { runs: again ? [first, again] : [first] };
  const hasRun = (file: string): boolean =>
    namedReports(again!.root, again!.reports)
      .flatMap(readReport)
      .some(
        (entry) =>
          entry.path.replaceAll('\\', '/').endsWith(file.replace(/.*\//, '')) &&
          ranIn(entry.measure()),
      );
  const tainted = again?.reports[0] ? coverage.files.filter(hasRun) : coverage.files;
  if (tainted.length === 0) return { runs: [first] };

  const red = unique(old.map(({ path }) => path));
  const only = first.testFiles.filter((file) => !red.includes(file));
  const rest = only[0]
    ? await trials.suite(suite, { command: `${suite.name}: the other tests`, only, coverage })
    : undefined;
  const isApart = rest && !isLack(rest) && !rest.testFiles.some((file) => red.includes(file));
  const isMixed = first.tests.some(({ path, status }) => status === 'passed' && red.includes(path));
  const why =
    'It runs in a test file that has a failing test, which vouches for no line. Mend that test.';
  return {
    runs: [isApart ? rest : { ...first, reports: [] }],
    doubted:
      isMixed || (rest && !isApart) ? Object.fromEntries(tainted.map((file) => [file, why])) : {},
  };
}
