import fs from 'node:fs';
import path from 'node:path';
import type { TestRunPart } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Config } from '../policy/schemas';
import { findReports, namedReports, type ReportFile } from '../reports/report-files';
import { GateError } from '../support/errors';
import { digest } from '../support/text';
import { packageFolders } from '../workspace/manifests';
import { isInside } from '../workspace/paths';
import { workspaceOf } from '../workspace/workspace';
import { isLack, type Lack, type Suite } from './adapter';
import { script } from './adapters/script';
import { callsIn } from './calls';
import { leftOutByWrapper } from './coverage-settings';
import { dryLaunch } from './describe';
import { pathIn, type RunEvent } from './events';
import { testsOnHiddenRoutes } from './hidden-routes';
import { runSuite, type SuiteResult } from './run-suite';
import { shortcutHeld } from './shortcut';
import type { TargetRunner } from './target-runner';
import { type PlannedRun, planTests } from './test-plan';
import { testReach } from './test-reach';

export interface TestJob {
  name: string;
  key: string;
  command: string;
  /** What is not installed now. An earlier run that lacked something else is out of date. */
  lack(): Promise<Lack | undefined>;
  run(runner: TargetRunner, reportFolder: string): Promise<Omit<TestRunPart, 'name' | 'key'>>;
}

/** `coverage.command`, or else each suite that the change can affect. */
export function testJobs(
  change: Change,
  coverage: Config['coverage'],
  measurable: string[],
): TestJob[] {
  return coverage.command
    ? [configuredJob(change, coverage, coverage.command)]
    : planTests(change, measurable).map((planned) => suiteJob(change, planned, coverage.timeout_s));
}

// File times come from a coarser clock than `Date`, on some file systems by whole seconds.
const CLOCK_TICK_MS = 2000;

/** Call before a command. What it returns copies the reports that the command wrote into a folder. */
async function watchReports(
  { target }: Change,
  configured: string[],
): Promise<(root: string, folder: string) => Promise<ReportFile[]>> {
  const find = (root: string): Promise<ReportFile[]> =>
    findReports(root, packageFolders(target), configured);
  // An older report that lies there, or is committed, is not this run's.
  const before = new Map((await find(target.root)).map(({ file, modified }) => [file, modified]));
  const started = Date.now() - CLOCK_TICK_MS;
  const isTracked = (root: string, file: string): boolean =>
    root !== target.root && target.blobId(pathIn(root, file) ?? '') !== undefined;
  return async (root, folder) =>
    (await find(root))
      .filter(({ file, modified }) => modified !== before.get(file) && modified >= started)
      .filter(({ file }) => !isTracked(root, file))
      .map((report, index) => {
        const file = path.join(folder, `${index}-${path.basename(report.file)}`);
        fs.copyFileSync(report.file, file);
        return { ...report, file };
      });
}

function configuredJob(change: Change, coverage: Config['coverage'], command: string): TestJob {
  const name = 'coverage';
  return {
    name,
    key: digest(command),
    command,
    lack: () => Promise.resolve(undefined),
    async run(runner, reportFolder) {
      await runner.root();
      const collect = await watchReports(change, coverage.reports);
      const job = { name, command, folder: '', timeoutSeconds: coverage.timeout_s };
      const { record, root } = await runner.run(job);
      const reports = await collect(root, reportFolder);
      const problem =
        '`coverage.command` wrote no report. Make it write one to coverage/, or name the place in `coverage.reports`.';
      return { record, reports, problem: reports.length === 0 ? problem : undefined };
    },
  };
}

/** For the log. It is no shell line, since a run of related tests must not stand for a required command. */
const labelOf = ({ adapter, args, line }: Suite): string =>
  `${line ?? args[0] ?? adapter.name} (as the gate runs it)`;

const usedSpareCore = ({ events }: SuiteResult): boolean =>
  events.some(({ usesSpareCore }) => usesSpareCore);

function suiteJob(change: Change, planned: PlannedRun, timeoutSeconds: number): TestJob {
  const { suite, measures, alsoMeasures, relatedTo } = planned;
  const { name, folder } = suite;
  const home = change.target.root;
  const files = [...measures, ...alsoMeasures];
  const command = labelOf(suite);
  const searches = relatedTo && {
    findReach: () => testReach(change, folder, relatedTo),
    findHiddenTests: () => testsOnHiddenRoutes(workspaceOf(change.target), folder, relatedTo),
  };
  return {
    name,
    key: digest(JSON.stringify({ ...planned, suite: { ...suite, adapter: suite.adapter.name } })),
    command,
    async lack() {
      const launch = await dryLaunch(suite, home, files);
      return isLack(launch) ? launch : launch.lack;
    },
    async run(runner, reportFolder) {
      const obstacle = await dryLaunch(suite, home, files);
      if (isLack(obstacle)) return { reports: [], measures, ...obstacle };

      const collect = suite.adapter === script && (await watchReports(change, []));
      const { record, root, result } = await runner.perform(
        { name, folder, command, mustCopy: suite.mayRewrite },
        async (place) => {
          const coverage = files.length > 0 ? { files, folder: reportFolder } : undefined;
          const attempt = async (
            relatedTo?: string[],
            mayUseSpareCore = true,
          ): Promise<SuiteResult> => {
            const result = await runSuite(
              { ...suite, mayUseSpareCore },
              {
                ...place,
                home,
                timeoutSeconds,
                coverage,
                relatedTo,
                ...searches,
              },
            );
            if ('problem' in result) throw new GateError(result.problem);
            // Test files that share a port or a database pass only one at a time.
            const mayHaveClashed =
              usedSpareCore(result) && !!result.outcome.exitCode && result.testFiles.length > 1;
            return mayHaveClashed ? attempt(relatedTo, false) : result;
          };
          const first = await attempt(relatedTo);
          const isEnough =
            !first.isShortcut ||
            first.outcome.exitCode !== 0 ||
            shortcutHeld(workspaceOf(change.target), place.root, planned, first);
          return isEnough ? first : attempt();
        },
      );

      const reports = [
        ...namedReports(root, result.reports).map((report) => ({ ...report, folder })),
        ...(collect ? await collect(root, reportFolder) : []),
      ];
      const paths = (pick: (event: RunEvent) => string | undefined): string[] =>
        result.events.flatMap((event) => pathIn(root, pick(event) ?? '') ?? []);
      // Tests that follow a build may load its output, so their silence about the source proves nothing.
      const roots = suite.before?.length ? [] : paths((event) => event.measuredRoot);
      const unseen = paths((event) => event.unseen);
      const isLeftOut = leftOutByWrapper(change.target, suite);
      const isLost = files.length > 0 && reports.length === 0 && record.exit_code !== 0;
      const failure = `${name} failed before it wrote a report. Mend the test run first.`;
      return {
        record,
        reports,
        measures,
        testFiles: result.testFiles,
        calls: callsIn(root, result.events),
        usedSpareCore: usedSpareCore(result),
        excluded: [...paths((event) => event.excluded), ...measures.filter(isLeftOut)],
        unseen: measures.filter(
          (file) => unseen.includes(file) || !roots.some((folder) => isInside(folder, file)),
        ),
        ...(result.lack ?? (isLost && { problem: failure })),
      };
    },
  };
}
