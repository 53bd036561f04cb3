import type { FeedbackRecord } from '../evidence/feedback-log';
import type { TestRunPart, TestRuns } from '../evidence/test-runs';
import { type Change, fingerprintOf } from '../git/change';
import { type RequiredCommand, requiredCommands } from '../policy/least-privilege';
import type { Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { mayBeMeasurableIn } from '../reports/measurable';
import { type TestJob, testJobs } from '../runners/run-tests';
import { type RunContext, TargetRunner } from '../runners/target-runner';
import { assertWritable } from '../support/files';
import { globMatcher } from '../support/globs';
import { redact } from '../support/redact';
import { commandKey } from '../support/shell-words';

/** Equal for changes that need the same tests, so that a later check need not plan them again. */
export const planKey = (change: Change): string =>
  fingerprintOf(change.parents[0]!.files.filter(({ path }) => !BOOKKEEPING.includes(path)));

/** The required commands, without those whose `paths` the change leaves alone. */
export function commandsFor(change: Change, policy: Policy): RequiredCommand[] {
  const changed = change.parents.flatMap(({ files }) =>
    files.flatMap(({ path, oldPath }) => [path, oldPath]),
  );
  return requiredCommands(policy).filter(({ paths }) => !paths || changed.some(globMatcher(paths)));
}

export const latest = (records: FeedbackRecord[], command: string): FeedbackRecord | undefined =>
  records.findLast((record) => record.command_key === commandKey(command) && record.cwd === '.');

/** Runs the tests and the required commands that have not passed on the target, and stores the results. */
export async function gatherEvidence(
  context: Omit<RunContext, 'carry' | 'taskId'>,
  policy: Policy,
  runs: TestRuns,
  rerun: string[] = [],
): Promise<void> {
  const { change, log, repository } = context;
  const { contentId } = context.content;
  const { carry, coverage } = policy.config;
  assertWritable(repository.evidenceDir);
  const isSettled = (name: string, record?: FeedbackRecord): boolean =>
    record?.exit_code === 0 && !rerun.includes(name);
  // A run that could not measure is worth repeating once what it lacked has been installed.
  const stillHolds = async (job: TestJob, part: TestRunPart): Promise<boolean> =>
    isSettled(job.name, part.record) &&
    (!part.problem || part.problem === (await job.lack())?.problem);

  const runner = new TargetRunner({ ...context, carry, taskId: policy.contract?.task_id });
  try {
    const run = runs.load(contentId);
    const plan = (): TestJob[] => {
      const measurable = change.files
        .map(({ path }) => path)
        .filter((path) => change.target.blobId(path))
        .filter(mayBeMeasurableIn(change.target, coverage.exclude));
      const jobs = testJobs(change, coverage, measurable);
      // That there is nothing to run is a result too.
      run.plans[planKey(change)] = jobs.map(({ key }) => key);
      runs.save(contentId, run);
      return jobs;
    };
    const hasPassed = (key: string): boolean =>
      run.parts.some(
        (part) => part.key === key && !part.problem && isSettled(part.name, part.record),
      );
    const jobs = run.plans[planKey(change)]?.every(hasPassed) ? [] : plan();

    // The tests go first: where a required command is the same line, their record serves for it.
    const ranNow = new Set<string>();
    for (const job of jobs) {
      const { name, key } = job;
      const earlier = run.parts.find((part) => part.key === key);
      if (earlier && (await stillHolds(job, earlier))) continue;
      const part = { name, key, ...(await job.run(runner, runs.newReportFolder(contentId))) };
      if (part.record?.cwd === '.') ranNow.add(job.command);
      if (part.record?.content_id === null) continue;
      run.parts = [...run.parts.filter((other) => other !== earlier), part];
      runs.save(contentId, run);
    }
    for (const { name, run: command, timeoutSeconds } of commandsFor(change, policy))
      if (!ranNow.has(command) && !isSettled(redact(name), latest(log.about(contentId), command)))
        await runner.run({ name: redact(name), command, folder: '', timeoutSeconds });
  } finally {
    runner.dispose();
  }
}
