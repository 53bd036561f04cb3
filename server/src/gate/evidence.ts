import type { CommandEvidence } from '../checks/commands';
import type { CoverageEvidence } from '../checks/coverage';
import { FeedbackLog, type FeedbackRecord } from '../evidence/feedback-log';
import { type FailedRun, LastFailure } from '../evidence/last-failure';
import type { TestsState } from '../findings/report';
import { suitesIn } from '../runners/suites';
import { MeasuredTexts } from '../evidence/measured-texts';
import { redact } from '../support/redact';
import { findReports, namedReports, type ReportFile } from '../reports/report-files';
import { commandKey } from '../support/shell-words';
import { type TestRun, type TestRunPart, TestRuns } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Comparisons } from '../git/comparisons';
import { packageFolders } from '../workspace/manifests';
import type { Repository } from '../git/repository';
import { identify, textUnchangedSince, type TreeContent } from '../git/working-tree';
import type { Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { isCode } from '../support/file-kinds';
import { once } from '../support/once';
import { commandsFor, gatherEvidence, latest, planKey } from './evidence-run';
import type { CheckOptions } from './judgement';

/** The evidence about one target: what ran on it, and which reports describe it. */
export class Evidence {
  private readonly log: FeedbackLog;
  private readonly runs: TestRuns;
  readonly content: () => Promise<TreeContent>;
  private running?: Promise<void>;
  private stored?: TestRun;

  constructor(
    private readonly repository: Repository,
    private readonly comparisons: Comparisons,
    private readonly change: Change,
    private readonly policy: Policy,
    private readonly options: CheckOptions,
  ) {
    this.log = new FeedbackLog(repository.evidenceDir);
    this.runs = new TestRuns(repository.evidenceDir);
    this.content = once(() => identify(repository, change.tree, BOOKKEEPING));
  }

  /**
   * Runs the required commands and the tests that have not passed on this content, and does `work`
   * meanwhile. Whatever it asks about them waits for their end.
   */
  async runWhile<T>(work: () => Promise<T>): Promise<T> {
    const { repository, change, policy, options, log, runs } = this;
    const failed = new AbortController();
    const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]);
    const context = { ...options, repository, change, log, signal, content: await this.content() };
    // The compiler holds this thread, so it must not begin before the first command has.
    await new Promise<void>((onStart) => {
      this.running = gatherEvidence({ ...context, onStart }, policy, runs, options.rerun);
      this.running.then(onStart, () => onStart());
    });
    try {
      const result = await work();
      await this.running;
      return result;
    } finally {
      failed.abort();
      await this.running?.catch(() => undefined);
    }
  }

  async commands(): Promise<CommandEvidence[]> {
    const required = commandsFor(this.change, this.policy);
    const records = required.length > 0 ? await this.records() : [];
    const tests = (await this.ownRun()) ?? [];
    return [
      ...required.map(({ name, run }) => ({
        name: redact(name),
        command: redact(run),
        isRequired: true,
        record: latest(records, run),
      })),
      ...tests.flatMap(({ name, record, problem, install }): CommandEvidence[] =>
        !record
          ? [{ name, command: name, isRequired: false, obstacle: problem, install }]
          : !required.some(({ run }) => commandKey(run) === record.command_key)
            ? [{ name, command: record.command, isRequired: false, record }]
            : [],
      ),
    ];
  }

  async testsState(): Promise<TestsState> {
    const commands = await this.commands();
    if (commands.some(({ record }) => record && record.exit_code !== 0)) return 'failed';
    if (commands.some(({ record }) => !record)) return 'not_run';
    if ((await this.ownRun())?.length) return 'passed';
    if (!this.policy.config.coverage.command && suitesIn(this.change.target).length === 0)
      return commands.length > 0 ? 'passed' : 'none';
    return (await this.ownRun()) ? 'passed' : 'not_run';
  }

  lastFailure(): FailedRun | undefined {
    return new LastFailure(this.repository.evidenceDir).read();
  }

  /** The task's records; without a task, those of the target. */
  async taskRecords(): Promise<FeedbackRecord[]> {
    await this.running;
    const task = this.policy.contract?.task_id;
    return task === undefined
      ? this.records()
      : this.log.read(JSON.stringify(task)).filter((record) => record.task_id === task);
  }

  async coverage(): Promise<CoverageEvidence> {
    const { repository, change, options } = this;
    const { root } = repository;
    const { reports: configured } = this.policy.config.coverage;
    const common = {
      baseReports: () => this.baseReports(),
      isBaseNamed: options.baseCoverage !== undefined,
    };

    const areNamed = (options.coverage?.length ?? 0) > 0;
    const ownRun = areNamed ? undefined : await this.ownRun();
    const measuresSomething = ownRun?.some(({ problem }) => !problem);
    if (ownRun && measuresSomething) {
      const reports = ownRun.flatMap((part) => part.reports);
      return {
        ...common,
        reports,
        ownRun,
        mayBeEmpty: true,
        measuredText: (_, path) => change.target.read(path),
        whyNoRun: () => NO_RUNNER,
      };
    }

    const reports = areNamed
      ? namedReports(root, options.coverage!)
      : await findReports(root, packageFolders(change.target), configured);
    const texts = new MeasuredTexts(root, repository.evidenceDir);
    await texts.greet(reports, () => this.editedFiles());
    return {
      ...common,
      reports,
      areNamed: areNamed && reports.length === options.coverage!.length,
      forgottenBefore:
        areNamed || configured.length > 0 || options.assumeFresh || !change.baseCommit
          ? undefined
          : change.baseCommit.time * 1000,
      measuredText: (report, path) =>
        texts.textOf(report, path) ??
        (options.assumeFresh
          ? (textUnchangedSince(root, path, Infinity) ?? change.target.read(path))
          : undefined),
      whyNoRun: (path) =>
        ownRun?.find(({ measures, problem }) => problem && (measures?.includes(path) ?? true)) ??
        (ownRun ? NO_RUNNER : undefined),
    };
  }

  /** The gate's own test run on the target, where it has run all that this change needs. */
  async ownRun(): Promise<TestRunPart[] | undefined> {
    await this.running;
    if (this.runs.isEmpty()) return undefined;
    const { parts, plans } = (this.stored ??= this.runs.load((await this.content()).contentId));
    const needed = plans[planKey(this.change)]?.map((key) =>
      parts.find((part) => part.key === key),
    );
    return needed?.every((part) => part !== undefined) ? needed : undefined;
  }

  private async records(): Promise<FeedbackRecord[]> {
    await this.running;
    return this.log.about((await this.content()).contentId);
  }

  private async baseReports(): Promise<ReportFile[]> {
    const { repository, change, options } = this;
    if (options.baseCoverage !== undefined)
      return namedReports(repository.root, [options.baseCoverage]);
    if (!change.baseCommit || this.runs.isEmpty()) return [];
    const { contentId } = await identify(repository, change.baseCommit.id, BOOKKEEPING);
    return this.runs
      .load(contentId)
      .parts.flatMap((part) =>
        !part.measures && part.record?.exit_code === 0 ? part.reports : [],
      );
  }

  private async editedFiles(): Promise<string[]> {
    const { change } = this;
    const unstaged = change.tree ? (await this.comparisons.withWorktree(change.tree)).files : [];
    return [...new Set([...change.files, ...unstaged].map(({ path }) => path).filter(isCode))];
  }
}

const NO_RUNNER = {
  problem:
    'No test runner that the gate knows measures it. Set `coverage.command` in .gatepost/config.json, or pass a report with --coverage.',
};
