import { percentText } from '../checks/coverage/facts';
import type { Finding, Place } from '../findings/finding';
import { blocks, type Report } from '../findings/report';
import type { CommandStatus, Judgement } from '../gate/judgement';
import { listSome, plural } from '../support/text';

export const placeText = ({ path, line }: Partial<Place>): string =>
  path ? `${path}${line ? `:${line}` : ''}` : '';

export const levelOf = (finding: Finding): Finding['severity'] | 'overridden' =>
  finding.overridden ? 'overridden' : finding.severity;

/** "2 blocking findings, 1 warning" */
export function tally({ findings }: Report): string {
  const count = (level: string): number =>
    findings.filter((finding) => levelOf(finding) === level).length;
  const parts = [
    count('block') && plural(count('block'), 'blocking finding'),
    count('warn') && plural(count('warn'), 'warning'),
    count('info') && plural(count('info'), 'note'),
    count('overridden') && `${count('overridden')} overridden`,
  ];
  return parts.filter(Boolean).join(', ') || 'no findings';
}

/** "passed", "blocked", "tests not run" */
export const stateText = ({ state }: Judgement): string => state.replaceAll('_', ' ');

/** The findings that list failing tests: those of this change, those from before it, the flaky ones. */
export const FAILURE_CODES = ['acceptance.failed', 'tests.already_failing', 'tests.flaky'] as const;

/** The whole verdict in one line, since an editor's dialog shows no more of a hook's output. */
export function headline(judgement: Judgement, isHook = false): string {
  const { report, change, state } = judgement;
  if (change.isEmpty)
    return `Gatepost has nothing to judge: ${change.kind === 'staged' ? 'nothing is staged' : 'nothing changed'}.`;
  if (state === 'passed') return `Gatepost passed: ${tally(report)}.`;
  const blocking = report.findings.filter(blocks);
  // Code that does not compile is the cause of much else.
  const typeError = blocking.find(({ code }) => code === 'source.type_error');
  const first = typeError ?? blocking.find(({ path }) => path) ?? blocking[0];
  if (!first) return `Gatepost: ${stateText(judgement)}. Nothing else blocks (${tally(report)}).`;
  const at = (place: Partial<Place>): string => (place.path ? ` at ${placeText(place)}` : '');
  const failed = typeError ? undefined : blocking.find(({ code }) => code === 'acceptance.failed');
  const [failure] = failed?.failures ?? [];
  const cause = failure
    ? `the test "${failure.name}" failed${at(failure)}`
    : `${first.code}${at(first)}: ${first.detail}`;
  return `Gatepost ${isHook ? 'refused the commit' : 'blocked'} (${tally(report)}): ${cause}`;
}

/** What is known of tests that have not run on this content. `run` says how to run them. */
export function untestedNotes({ report, change, lastFailure }: Judgement, run: string): string[] {
  if (report.tests !== 'not_run' || change.isEmpty) return [];
  const couldNotStart = report.findings.some(({ code }) => code === 'tests.not_run');
  const failed = lastFailure && listSome(lastFailure.failures.map(({ name }) => `"${name}"`));
  return [
    `The tests have not run on this content.${couldNotStart ? '' : ` ${run}`}`.trim(),
    ...(lastFailure
      ? [
          `Out of date: on earlier content, ${lastFailure.name} failed${failed ? ` in ${failed}` : ''}.`,
        ]
      : []),
  ];
}

/** On a branch, a plain `check --run` would judge only what is staged. */
export function withOwnBase(
  advice: string,
  { report, change }: Judgement,
  isCommitted = change.kind === 'commits',
): string {
  if (!change.branchTip || !report.base) return advice;
  const flags = `--base ${report.base.slice(0, 12)}${isCommitted ? '' : ' --worktree'}`;
  return advice.replaceAll('`gatepost check --run`', `\`gatepost check ${flags} --run\``);
}

const provedText = (tests: { name: string }[]): string =>
  `Proved: ${listSome(tests.map(({ name }) => `\`${name}\``))} ${tests.length === 1 ? 'fails' : 'fail'} without this change.`;

/** The figures that follow the findings. */
export function figures({ test_files, proof, coverage, mutation, bumps }: Report): string[] {
  const proving = proof?.tests.filter(({ on_base }) => on_base === 'failed') ?? [];
  const ran =
    coverage?.files.reduce((sum, file) => sum + file.covered.length + file.partial.length, 0) ?? 0;
  const rest =
    coverage?.files.reduce((sum, file) => sum + file.uncovered.length + file.unknown.length, 0) ??
    0;
  const old = coverage?.files.reduce((sum, file) => sum + file.inherited.length, 0);
  const debt = old ? `; old debt, which the floor leaves out: ${old}` : '';
  return [
    ...(test_files ? [`Test files run: ${test_files.ran} of ${test_files.total}`] : []),
    ...(proving[0] ? [provedText(proving)] : []),
    ...(typeof coverage?.percent === 'number'
      ? [`Changed lines covered: ${ran} of ${ran + rest} (${percentText(coverage.percent)})${debt}`]
      : []),
    ...(mutation
      ? [
          `Wrong versions that the tests noticed: ${mutation.killed} of ${mutation.mutants.length}${mutation.unjudged ? ` (${mutation.unjudged} not judged)` : ''}`,
        ]
      : []),
    ...bumps
      .filter(({ bump }) => bump !== 'none')
      .map(({ package: name, bump }) => `Release needed: ${bump} for ${name}`),
  ];
}

export function outcomeText({ result }: CommandStatus): string {
  if (!result) return 'not run';
  const ending =
    result.exitCode === 0 ? 'passed' : (result.error ?? `failed with exit code ${result.exitCode}`);
  return `${ending} (${(result.durationMs / 1000).toFixed(1)} s)`;
}

/** The end of what a command printed, if it did not pass. */
export const failureOutput = ({ result }: CommandStatus): string =>
  result && result.exitCode !== 0 ? result.output.split('\n').slice(-40).join('\n') : '';
