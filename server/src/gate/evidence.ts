import type { CommandEvidence } from '../checks/commands';
import type { CoverageEvidence } from '../checks/coverage';
import { FeedbackLog, type FeedbackRecord } from '../evidence/feedback-log';
import { lastFailure, Results } from '../evidence/results';
import type { Report, TestsState } from '../findings/report';
import { suitesIn } from '../runners/suites';
import { MeasuredTexts } from '../evidence/measured-texts';
import { redact } from '../support/redact';
import { findReports, namedReports, type ReportFile } from '../reports/report-files';
import { commandKey } from '../support/shell-words';
import type { FailedRun, GateRun, TestRunPart } from '../evidence/test-runs';
import { Trials } from '../runners/trials';
import { Places } from '../sandbox/places';
import { assertWritable } from '../support/files';
import type { Change } from '../git/change';
import type { Comparisons } from '../git/comparisons';
import { packageFolders } from '../workspace/manifests';
import type { Repository } from '../git/repository';
import { identify, textUnchangedSince } from '../git/working-tree';
import type { Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { isCode } from '../support/file-kinds';
import { once } from '../support/once';
import { commandsFor, gatherEvidence, recordKey, runKey } from './evidence-run';
import type { CheckOptions } from './judgement';

/** The evidence about one target: what ran on it, and which reports describe it. */
export class Evidence {
  private readonly log: FeedbackLog;
  private readonly places: Places;
  private readonly failed = new AbortController();
  private running?: Promise<void>;
  private onStart?: () => void;

  constructor(
    private readonly repository: Repository,
    private readonly comparisons: Comparisons,
    private readonly change: Change,
    private readonly policy: Policy,
    private readonly options: CheckOptions,
  ) {
    this.log = new FeedbackLog(repository.evidenceDir);
    this.places = new Places(repository, change, policy.config.carry);
  }

  private readonly content = once(() => identify(this.repository, this.change.tree, BOOKKEEPING));

  readonly results = once(async () =>
    new Results(this.repository.evidenceDir, (await this.content()).contentId).load(
      async () => (await this.places.surroundings()).stamp,
    ),
  );

  /** Only within `runWhile`. */
  readonly trials = once(async () => {
    const { repository, change, policy, options, places, log, failed } = this;
    return new Trials({
      ...{ repository, places, log, target: change.target, content: await this.content() },
      timeoutSeconds: policy.config.coverage.timeout_s,
      taskId: policy.contract?.task_id,
      signal: AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]),
      onStart: (pid) => {
        if (pid) options.onSpawn?.(pid);
        this.onStart?.();
      },
      onProgress: options.onProgress,
    });
  });

  /**
   * Runs the required commands and the tests that have not passed on this content, and does `work`
   * meanwhile. Whatever it asks about them waits for their end.
   */
  async runWhile<T>(work: () => Promise<T>): Promise<T> {
    const { repository, change, policy, options } = this;
    assertWritable(repository.evidenceDir);
    const [trials, results] = await Promise.all([this.trials(), this.results()]);
    // The compiler holds this thread, so it must not begin before the first command has.
    await new Promise<void>((onStart) => {
      this.onStart = onStart;
      this.running = gatherEvidence({ trials, results, change, policy, rerun: options.rerun });
      this.running.then(onStart, () => onStart());
    });
    try {
      const result = await work();
      await this.running;
      return result;
    } finally {
      this.failed.abort();
      await this.running?.catch(() => undefined);
      this.places.release();
    }
  }

  /** A result for this content and its surroundings. Finding one means hashing a working tree. */
  async stored<Value>(key: string): Promise<Value | undefined> {
    await this.running;
    return Results.existIn(this.repository.evidenceDir)
      ? (await this.results()).get(key)
      : undefined;
  }

  /** What `--run` found, where it has run all that this change needs. */
  readonly gateRun = once(() => this.stored<GateRun>(runKey(this.change, this.policy)));

  async ownRun(): Promise<TestRunPart[] | undefined> {
    return (await this.gateRun())?.parts;
  }

  async commands(): Promise<CommandEvidence[]> {
    const required = commandsFor(this.change, this.policy);
    const isRequired = ({ command_key }: FeedbackRecord): boolean =>
      required.some(({ run }) => commandKey(run) === command_key);
    const commands = required.map(async ({ name, run }) => ({
      name: redact(name),
      command: redact(run),
      isRequired: true,
      record: await this.stored<FeedbackRecord>(recordKey(run)),
    }));
    return [
      ...(await Promise.all(commands)),
      ...((await this.ownRun()) ?? []).flatMap(
        ({ name, record, blame, ...obstacle }): CommandEvidence[] => {
          if (!record) return [{ name, command: name, obstacle }];
          return isRequired(record) ? [] : [{ name, command: record.command, record, blame }];
        },
      ),
    ];
  }

  async testsState(): Promise<TestsState> {
    const { coverage, tests } = this.policy.config;
    const [commands, run] = [await this.commands(), await this.gateRun()];
    const types = run?.types.filter(({ isInTests }) => isInTests) ?? [];
    const hasFailed = ({ record, blame }: CommandEvidence): boolean =>
      blame ? blame.own.length + blame.old.length > 0 : !!record && record.exit_code !== 0;
    if (commands.some(hasFailed) || types.some(({ added, oldCount }) => added[0] ?? oldCount))
      return 'failed';
    if (commands.some(({ record }) => !record) || types.some(({ problem }) => problem))
      return 'not_run';
    if (run?.parts[0] ?? types[0]) return 'passed';
    if (!coverage.command && suitesIn(this.change.target, tests.scripts).length === 0)
      return commands.length > 0 ? 'passed' : 'none';
    return run ? 'passed' : 'not_run';
  }

  async testFiles(): Promise<Report['test_files']> {
    const parts = (await this.ownRun()) ?? [];
    const total = parts.reduce((sum, { fileCount = 0 }) => sum + fileCount, 0);
    return total > 0
      ? { ran: parts.flatMap(({ testFiles = [] }) => testFiles).length, total }
      : null;
  }

  lastFailure(): FailedRun | undefined {
    return lastFailure(this.repository.evidenceDir);
  }

  /** The task's records; without a task, those of the target. */
  async taskRecords(): Promise<FeedbackRecord[]> {
    await this.running;
    const task = this.policy.contract?.task_id;
    return task === undefined
      ? this.log.about((await this.content()).contentId)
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

  private async baseReports(): Promise<ReportFile[]> {
    const { repository, change, options } = this;
    if (options.baseCoverage !== undefined)
      return namedReports(repository.root, [options.baseCoverage]);
    if (!change.baseCommit || !Results.existIn(repository.evidenceDir)) return [];
    const { contentId } = await identify(repository, change.baseCommit.id, BOOKKEEPING);
    // A total is worth comparing with, whatever has been installed since.
    const [run] = new Results(repository.evidenceDir, contentId).everLike<GateRun>('run ');
    return (run?.parts ?? []).flatMap((part) =>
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
