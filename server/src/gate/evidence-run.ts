import type { FeedbackRecord } from '../evidence/feedback-log';
import type { Results } from '../evidence/results';
import { type GateRun, isExcused, type TestRunPart, type TypeCheck } from '../evidence/test-runs';
import { type Change, fingerprintOf } from '../git/change';
import { type RequiredCommand, requiredCommands } from '../policy/least-privilege';
import type { Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { prove } from '../proof/prove';
import { mayBeMeasurableIn } from '../reports/measurable';
import { checkTypes } from '../runners/check-types';
import { testJobs } from '../runners/run-tests';
import type { Trials } from '../runners/trials';
import { typeCheckersFor } from '../runners/type-checkers';
import { execute } from '../sandbox/execute';
import { globMatcher } from '../support/globs';
import { redact } from '../support/redact';
import { commandKey } from '../support/shell-words';
import { digest } from '../support/text';
import type { CheckOptions } from './judgement';

/** Among the results for one content: equal for changes and policies that need the same runs. */
export function runKey(change: Change, { config }: Policy): string {
  const files = change.parents[0]!.files.filter(({ path }) => !BOOKKEEPING.includes(path));
  const { command, exclude } = config.coverage;
  return `run ${digest(fingerprintOf(files), JSON.stringify([config.tests, command, exclude]))}`;
}

export const recordKey = (command: string | readonly string[]): string =>
  `command ${commandKey(command)}`;

/** The required commands, without those whose `paths` the change leaves alone. */
export function commandsFor(change: Change, policy: Policy): RequiredCommand[] {
  const changed = change.parents.flatMap(({ files }) =>
    files.flatMap(({ path, oldPath }) => [path, oldPath]),
  );
  return requiredCommands(policy).filter(({ paths }) => !paths || changed.some(globMatcher(paths)));
}

// Long enough for the hook that follows a run. Tests may also depend on the time, or on a service.
const REUSED_FOR_MS = 10 * 60_000;

/** Whether a result of this time may stand in for running `name` again. */
export const isReusable = (rerun: CheckOptions['rerun'], name: string, time = 0): boolean =>
  rerun !== true && !rerun?.includes(name) && Date.now() - time < REUSED_FOR_MS;

const endOf = (record?: FeedbackRecord): number | undefined =>
  record && Date.parse(record.started_at) + record.duration_ms;

interface Gathering {
  trials: Trials;
  results: Results;
  change: Change;
  policy: Policy;
  rerun: CheckOptions['rerun'];
}

/** Runs the tests, type checks, proof and required commands that have not just passed, and stores the results. */
export async function gatherEvidence(gathering: Gathering): Promise<void> {
  const { trials, results, change, policy, rerun } = gathering;
  const put = async (key: string, value: unknown, files?: string[]): Promise<void> =>
    results.put(key, value, (await trials.places.surroundings()).stamp, files);
  const key = runKey(change, policy);
  const earlier = results.get<GateRun>(key);
  const run = await runFor(gathering, earlier);
  if (run !== earlier)
    await put(
      key,
      run,
      run.parts.flatMap(({ reports }) => reports.map(({ file }) => file)),
    );

  for (const { name, run: command, timeoutSeconds } of commandsFor(change, policy)) {
    const known = results.get<FeedbackRecord>(recordKey(command));
    if (known?.exit_code === 0 && isReusable(rerun, redact(name), endOf(known))) continue;
    const trial = { name: redact(name), command, folder: '' };
    const ranAsTests =
      command === policy.config.coverage.command ? run.parts[0]?.record : undefined;
    const record =
      ranAsTests ??
      (await trials.record(
        trial,
        await trials.perform(trial, async (place) => ({
          outcome: await execute({ ...place, command, timeoutSeconds, cwd: place.root }),
        })),
      ));
    await put(recordKey(command), record);
  }
}

/** `earlier` itself, where all of it holds. */
async function runFor(
  { trials, results, change, policy, rerun }: Gathering,
  earlier?: GateRun,
): Promise<GateRun> {
  const { config } = policy;
  const holds = (name: string): boolean => isReusable(rerun, name, earlier?.time);
  const hasPassed = (part: TestRunPart): boolean => isExcused(part) && holds(part.name);
  const isClean = ({ name, added, problem }: TypeCheck): boolean =>
    holds(name) && !added[0] && !problem;
  const isMeasured = (part: TestRunPart): boolean => hasPassed(part) && !part.problem;
  if (holds('proof') && earlier?.parts.every(isMeasured) && earlier.types.every(isClean))
    return earlier;

  const runTests = async (): Promise<TestRunPart[]> => {
    const measurable = change.files
      .map(({ path }) => path)
      .filter((path) => change.target.blobId(path))
      .filter(mayBeMeasurableIn(change.target, config.coverage.exclude));
    const parts: TestRunPart[] = [];
    for (const job of testJobs(change, config, measurable)) {
      const known = earlier?.parts.find(({ name }) => name === job.name);
      // A run that could not measure is worth repeating once what it lacked has been installed.
      const isKept =
        known &&
        hasPassed(known) &&
        (!known.problem || known.problem === (await job.lack())?.problem);
      parts.push(
        isKept ? known : { name: job.name, ...(await job.run(trials, results.newReportFolder())) },
      );
    }
    return parts;
  };
  const runCheckers = async (): Promise<TypeCheck[]> => {
    const checks: TypeCheck[] = [];
    for (const checker of typeCheckersFor(change, config.tests.scripts)) {
      const known = earlier?.types.find(({ name }) => name === checker.name);
      checks.push(known && isClean(known) ? known : await checkTypes(trials, change, checker));
    }
    return checks;
  };
  // Side by side where the tests run in place. Neither may outlive the other's failure.
  const both = [runTests(), runCheckers()] as const;
  await Promise.allSettled(both);
  const [parts, types] = await Promise.all(both);

  const proof = await prove(trials, change, config.tests.scripts, parts);
  const isAllNew = ![...parts, ...types].some((one) =>
    [earlier?.parts, earlier?.types].flat().includes(one),
  );
  return { parts, types, proof, time: isAllNew ? Date.now() : earlier!.time };
}
