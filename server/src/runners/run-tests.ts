import fs from 'node:fs';
import path from 'node:path';
import type { Change } from '../git/change';
import { packageFolders } from '../workspace/manifests';
import type { Config } from '../policy/schemas';
import { digest } from '../support/text';
import { findReports, namedReports, type ReportFile } from '../reports/report-files';
import type { TargetRunner } from './target-runner';
import { type PlannedRun, planTests } from './test-plan';
import { missingPart, runnerArguments, runnerScript, vitestProviders } from './test-runners';
import type { TestRunPart } from '../evidence/test-runs';

export interface TestJob {
  name: string;
  key: string;
  command: string;
  run(runner: TargetRunner, reportFolder: string): Promise<Omit<TestRunPart, 'name' | 'key'>>;
}

// Windows takes 32,000 characters on a command line, and each file is named twice.
const LONGEST_FILE_LIST = 8000;

/** `coverage.command`, or else Vitest or Jest in each package that the change can affect. */
export function testJobs(
  root: string,
  change: Change,
  coverage: Config['coverage'],
  measurable: string[],
): TestJob[] {
  return coverage.command
    ? [configuredJob(root, change, coverage, coverage.command)]
    : planTests(change, measurable).map((planned) => relatedJob(root, planned, coverage.timeout_s));
}

function configuredJob(
  repositoryRoot: string,
  change: Change,
  coverage: Config['coverage'],
  command: string,
): TestJob {
  const name = 'coverage';
  const find = (root: string): Promise<ReportFile[]> =>
    findReports(root, packageFolders(change.target), coverage.reports);
  return {
    name,
    key: digest(command),
    command,
    async run(runner, reportFolder) {
      // An older report that lies there, or is carried or committed, is not this run's.
      const before = new Map(
        (await find(repositoryRoot)).map(({ file, modified }) => [file, modified]),
      );
      const { record, root } = await runner.run({
        name,
        command,
        folder: '',
        timeoutSeconds: coverage.timeout_s,
      });
      const started = Date.parse(record.started_at) - CLOCK_TICK_MS;
      const reports = (await find(root))
        .filter(({ file, modified }) => modified !== before.get(file) && modified >= started)
        .map((report, index) => {
          const file = path.join(reportFolder, `${index}-${path.basename(report.file)}`);
          fs.copyFileSync(report.file, file);
          return { ...report, file };
        });
      const problem =
        '`coverage.command` wrote no report. Make it write one to coverage/, or name the place in `coverage.reports`.';
      return { record, reports, problem: reports.length === 0 ? problem : undefined };
    },
  };
}

// File times come from a coarser clock than `Date`, on some file systems by whole seconds.
const CLOCK_TICK_MS = 2000;

function relatedJob(repositoryRoot: string, planned: PlannedRun, timeoutSeconds: number): TestJob {
  const { folder, measures, alsoMeasures, settings } = planned;
  const name = folder ? `${planned.name} (${folder})` : planned.name;
  const fits = (files?: string[]): string[] | undefined =>
    files && files.join(' ').length <= LONGEST_FILE_LIST ? files : undefined;
  const relatedTo = fits(planned.relatedTo);
  const measure = fits(measures.map((file) => path.posix.relative(`/${folder}`, `/${file}`)));
  const recordedAs = [planned.name, ...(relatedTo ? ['related', ...relatedTo] : ['run'])];
  return {
    name,
    key: digest(JSON.stringify(planned)),
    command: recordedAs.join(' '),
    async run(runner, reportFolder) {
      const problem = missingPart(repositoryRoot, planned);
      const script = runnerScript(repositoryRoot, planned);
      if (!script) return { reports: [], measures, problem };

      const providers = vitestProviders(repositoryRoot, folder);
      const args = runnerArguments(planned.name, {
        flags: settings.flags,
        relatedTo,
        measure,
        measureOutside: measure && fits(alsoMeasures),
        reportFolder:
          problem || measures.length + alsoMeasures.length === 0 ? undefined : reportFolder,
        provider: providers.length === 1 ? providers[0] : undefined,
      });
      const node = await findNode();
      const { record, root } = await runner.run({
        name,
        folder,
        command: [node.program, ...settings.nodeFlags, script, ...args],
        recordedAs,
        timeoutSeconds,
        // Under CI a runner writes no snapshots, so it leaves the user's files alone.
        env: { ...settings.env, CI: 'true', NO_COLOR: '1', ...node.env },
      });
      const file = path.join(reportFolder, 'coverage-final.json');
      const reports = fs.existsSync(file)
        ? namedReports(root, [file]).map((report) => ({ ...report, folder }))
        : [];
      const failure = `${name} failed before it wrote a report. Mend the test run first.`;
      const isLost = reports.length === 0 && record.exit_code !== 0;
      return { record, reports, measures, problem: problem ?? (isLost ? failure : undefined) };
    },
  };
}

/** The project's own Node where there is one: native modules are built for it, not for an editor's. */
async function findNode(): Promise<{ program: string; env?: NodeJS.ProcessEnv }> {
  const { default: which } = await import('which');
  const program = await which('node', { nothrow: true });
  return program ? { program } : { program: process.execPath, env: { ELECTRON_RUN_AS_NODE: '1' } };
}
