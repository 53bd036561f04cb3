import type { FeedbackRecord } from '../evidence/feedback-log';
import { isExcused, type TestRunPart } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Config } from '../policy/schemas';
import { execute } from '../sandbox/execute';
import { unique } from '../support/maps';
import { workspaceOf } from '../workspace/workspace';
import { isLack, type Lack, type Suite } from './adapter';
import { script } from './adapters/script';
import { blame } from './blame';
import { buildsIn } from './builds';
import { judgesCoverage } from './coverage-settings';
import { dryLaunch } from './describe';
import { pathIn } from './events';
import { measurementOf, withoutOldFailures } from './measurement';
import { shortcutFor } from './shortcut';
import { type PlannedRun, planTests } from './test-plan';
import { wholeScript } from './test-script';
import type { Trials } from './trials';
import { watchReports } from './written-reports';

interface TestJob {
  name: string;
  /** What is not installed now. An earlier run that lacked something else is out of date. */
  lack(): Promise<Lack | undefined>;
  run(trials: Trials, reportFolder: string): Promise<Omit<TestRunPart, 'name'>>;
}

/** `coverage.command`, or else each suite that the change can affect. */
export function testJobs(
  change: Change,
  { coverage, tests }: Config,
  measurable: string[],
): TestJob[] {
  if (coverage.command) return [configuredJob(change, coverage, coverage.command)];
  return planTests(change, measurable, tests.scripts).map((planned) => {
    const { suite, measures, alsoMeasures } = planned;
    const tryLaunch = (): ReturnType<typeof dryLaunch> =>
      dryLaunch(suite, change.target.root, [...measures, ...alsoMeasures]);
    return {
      name: suite.name,
      lack: () => tryLaunch().then((launch) => (isLack(launch) ? launch : launch.lack)),
      async run(trials, reportFolder) {
        const launch = await tryLaunch();
        const part = isLack(launch)
          ? launch
          : await runPlanned(trials, change, planned, reportFolder);
        return { reports: [], measures, ...part };
      },
    };
  });
}

function configuredJob(change: Change, coverage: Config['coverage'], command: string): TestJob {
  const trial = { name: 'coverage', command, folder: '' };
  return {
    name: trial.name,
    lack: () => Promise.resolve(undefined),
    async run(trials, reportFolder) {
      const result = await trials.perform(trial, async (place) => {
        const collect = await watchReports(change.target, place.root, coverage.reports);
        const outcome = await execute({ ...place, command, cwd: place.root });
        return { outcome, reports: await collect(reportFolder) };
      });
      const { reports } = result;
      const problem =
        '`coverage.command` wrote no report. Make it write one to coverage/, or name the place in `coverage.reports`.';
      return {
        record: await trials.record(trial, result),
        reports,
        problem: reports[0] ? undefined : problem,
      };
    },
  };
}

/** For the log. It is no shell line, since a run of related tests must not stand for a required command. */
const labelOf = ({ adapter, args, line }: Suite): string =>
  `${line ?? args[0] ?? adapter.name} (as the gate runs it)`;

async function runPlanned(
  trials: Trials,
  change: Change,
  planned: PlannedRun,
  reportFolder: string,
): Promise<Omit<TestRunPart, 'name'> | Lack> {
  const { suite, measures, alsoMeasures, relatedTo } = planned;
  const workspace = workspaceOf(change.target);
  const trial = { name: suite.name, folder: suite.folder, command: labelOf(suite) };
  const files = [...measures, ...alsoMeasures];
  const coverage = files.length > 0 ? { files, folder: reportFolder } : undefined;

  // Imports do not tell what the output of a build reaches.
  const isTraceable =
    suite.adapter.findsRelated &&
    !suite.before?.length &&
    !buildsIn(workspace).reachedFrom(suite.folder)[0];
  const shortcut =
    isTraceable && relatedTo ? shortcutFor(workspace, suite.folder, relatedTo) : undefined;
  let result = await trials.suite(suite, { ...trial, coverage, relatedTo: shortcut?.relatedTo });
  if (!isLack(result) && result.isShortcut && !shortcut!.held(result.root, result))
    result = await trials.suite(suite, { ...trial, coverage });
  if (isLack(result)) return { problem: result.problem, install: result.install };

  let record: FeedbackRecord = await trials.record(trial, result);
  const { failures, outcome, testFiles, tests, events } = result;
  const blamed =
    failures.length > 0 && outcome.exitCode !== null
      ? await blame(trials, change, suite, result, coverage)
      : undefined;
  // The gate measures in its own way, so the project's thresholds are asked of its own line.
  if (outcome.exitCode === 0 && judgesCoverage(change.target, suite)) {
    const { scripts = {} } = workspace.packages.manifestIn(suite.folder);
    // c8 may stand in front of a call to another script.
    const line =
      suite.coverageFlags && !/\b(c8|nyc)\s/.test(suite.line!)
        ? wholeScript(scripts, suite.script!)
        : suite.line!;
    const own = { ...suite, adapter: script, args: [line], globs: [] };
    const judged = await trials.suite(own, trial);
    if (!isLack(judged) && judged.outcome.exitCode !== 0)
      record = await trials.record(trial, judged);
  }

  const part = { record, testFiles, tests, blame: blamed?.blame };
  const counted =
    blamed && isExcused(part)
      ? await withoutOldFailures(trials, suite, result, blamed, coverage)
      : undefined;
  const measured = measurementOf(change, planned, counted?.runs ?? [result]);
  const isLost = files.length > 0 && measured.reports.length === 0 && !isExcused(part);
  return {
    ...part,
    ...measured,
    doubted: { ...measured.doubted, ...counted?.doubted },
    fileCount: unique([
      ...testFiles,
      ...events.flatMap(({ listed = [] }) => listed.map((file) => pathIn(result.root, file))),
    ]).length,
    ...(result.lack ??
      (isLost && {
        problem: `${suite.name} failed before it wrote a report. Mend the test run first.`,
      })),
  };
}
