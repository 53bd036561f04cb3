import type { CommandEvidence } from '../checks/commands';
import { type CoverageEvidence, measurableFiles } from '../checks/coverage';
import { FeedbackLog, type FeedbackRecord } from '../evidence/feedback-log';
import { type FailedRun, LastFailure } from '../evidence/last-failure';
import type { TestsState } from '../findings/report';
import { hasTests } from '../runners/test-plan';
import { MeasuredTexts } from '../evidence/measured-texts';
import { redact } from '../support/redact';
import { findReports, namedReports, type ReportFile } from '../reports/report-files';
import { type TestJob, testJobs } from '../runners/run-tests';
import { commandKey } from '../support/shell-words';
import { TargetRunner } from '../runners/target-runner';
import { type TestRunPart, TestRuns } from '../evidence/test-runs';
import type { Change } from '../git/change';
import type { Comparisons } from '../git/comparisons';
import { packageFolders } from '../workspace/manifests';
import type { Repository } from '../git/repository';
import { identify, textUnchangedSince, type TreeContent } from '../git/working-tree';
import { requiredCommands } from '../policy/least-privilege';
import type { Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { isCode } from '../support/file-kinds';
import { once } from '../support/once';
import type { CheckOptions } from './judgement';

/** The evidence about one target: what ran on it, and which reports describe it. */
export class Evidence {
  private readonly log: FeedbackLog;
  private readonly runs: TestRuns;
  private readonly content: () => Promise<TreeContent>;
  private readonly jobs: () => TestJob[];

  constructor(
    private readonly repository: Repository,
    private readonly comparisons: Comparisons,
    private readonly change: Change,
    private readonly policy: Policy,
    private readonly options: CheckOptions,
  ) {
    const { coverage } = policy.config;
    this.log = new FeedbackLog(repository.evidenceDir);
    this.runs = new TestRuns(repository.evidenceDir);
    this.content = once(() => identify(repository, change.tree, BOOKKEEPING));
    this.jobs = once(() =>
      testJobs(
        repository.root,
        change,
        coverage,
        measurableFiles(change, coverage).map(({ path }) => path),
      ),
    );
  }

  /** Runs the required commands and the tests, unless they have passed on this content. */
  async run(): Promise<void> {
    const { repository, log, change, policy, options } = this;
    const content = await this.content();
    const runner = new TargetRunner({
      ...options,
      repository,
      log,
      change,
      content,
      carry: policy.config.carry,
      taskId: policy.contract?.task_id,
    });
    const isSettled = (name: string, record?: FeedbackRecord): boolean =>
      record?.exit_code === 0 && !options.rerun?.includes(name);
    try {
      // The tests go first: where a required command is the same line, their record serves for it.
      const ranNow = new Set<string>();
      const parts = this.runs.load(content.contentId) ?? [];
      // That there was nothing to run is a result too.
      if (this.jobs().length === 0) this.runs.save(content.contentId, parts);
      for (const job of this.jobs()) {
        const earlier = parts.find(({ key }) => key === job.key);
        if (earlier && !earlier.problem && isSettled(job.name, earlier.record)) continue;
        const part = {
          name: job.name,
          key: job.key,
          ...(await job.run(runner, this.runs.newReportFolder(content.contentId))),
        };
        ranNow.add(job.command);
        if (part.record?.content_id === null) continue;
        parts.splice(earlier ? parts.indexOf(earlier) : parts.length, 1, part);
        this.runs.save(content.contentId, parts);
      }
      for (const { name, run, timeoutSeconds } of requiredCommands(policy))
        if (!ranNow.has(run) && !isSettled(redact(name), latest(await this.records(), run)))
          await runner.run({ name: redact(name), command: run, folder: '', timeoutSeconds });
    } finally {
      runner.dispose();
    }
  }

  async commands(): Promise<CommandEvidence[]> {
    const required = requiredCommands(this.policy);
    const records = required.length > 0 ? await this.records() : [];
    const tests = (await this.ownRun()) ?? [];
    return [
      ...required.map(({ name, run }) => ({
        name: redact(name),
        command: redact(run),
        isRequired: true,
        record: latest(records, run),
      })),
      ...tests.flatMap(({ name, record, problem }): CommandEvidence[] =>
        !record
          ? [{ name, command: name, isRequired: false, obstacle: problem }]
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
    if (!this.policy.config.coverage.command && !hasTests(this.change.target))
      return commands.length > 0 ? 'passed' : 'none';
    return (await this.ownRun()) ? 'passed' : 'not_run';
  }

  lastFailure(): FailedRun | undefined {
    return new LastFailure(this.repository.evidenceDir).read();
  }

  /** The task's records; without a task, those of the target. */
  async taskRecords(): Promise<FeedbackRecord[]> {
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
        ownRun?.find(({ measures }) => measures?.includes(path) ?? true)?.problem ??
        (options.run && !areNamed ? NO_RUNNER : undefined),
    };
  }

  /** The gate's own test run on the target, where it has run all that this change needs. */
  private async ownRun(): Promise<TestRunPart[] | undefined> {
    if (this.runs.isEmpty()) return undefined;
    const stored = this.runs.load((await this.content()).contentId);
    if (!stored) return undefined;
    const parts = this.jobs().map((job) => stored.find(({ key }) => key === job.key));
    return parts.every((part) => part !== undefined) ? parts : undefined;
  }

  private async records(): Promise<FeedbackRecord[]> {
    const { contentId } = await this.content();
    return this.log.read(contentId).filter((record) => record.content_id === contentId);
  }

  private async baseReports(): Promise<ReportFile[]> {
    const { repository, change, options } = this;
    if (options.baseCoverage !== undefined)
      return namedReports(repository.root, [options.baseCoverage]);
    if (!change.baseCommit || this.runs.isEmpty()) return [];
    const { contentId } = await identify(repository, change.baseCommit.id, BOOKKEEPING);
    return (this.runs.load(contentId) ?? []).flatMap((part) =>
      !part.measures && part.record?.exit_code === 0 ? part.reports : [],
    );
  }

  private async editedFiles(): Promise<string[]> {
    const { change } = this;
    const unstaged = change.tree ? (await this.comparisons.withWorktree(change.tree)).files : [];
    return [...new Set([...change.files, ...unstaged].map(({ path }) => path).filter(isCode))];
  }
}

const NO_RUNNER =
  'Neither Vitest nor Jest measures it. Set `coverage.command` in .gatepost/config.json, or pass a report with --coverage.';

const latest = (records: FeedbackRecord[], command: string): FeedbackRecord | undefined =>
  records.findLast((record) => record.command_key === commandKey(command) && record.cwd === '.');
