import { LINE_STATES } from '../findings/report';
import { failureOf, type Judgement } from '../gate/judgement';
import { failureOutput, figures, headline, outcomeText, untestedNotes } from '../render/summary';
import { GateError } from '../support/errors';
import { listSome } from '../support/text';
import { agentRemedy, inToolTerms } from './remedies';

const MOST_ITEMS = 50;

const beyond = (list: unknown[]): number => Math.max(0, list.length - MOST_ITEMS);

/** The report, cut to what a model's context can bear. "Could not judge" is an error; "blocked" is not. */
export function verdictReply(judgement: Judgement, unstaged: string[]): object {
  const failure = failureOf(judgement);
  if (failure) throw new GateError(failure.message);
  const { report, change } = judgement;
  const { findings, coverage } = report;
  const files = coverage?.files.slice(0, MOST_ITEMS) ?? [];
  // An agent that forgot to stage must not take the empty change's pass for its own.
  const isForgotten = change.isEmpty && unstaged.length > 0;
  const summary = [
    inToolTerms(headline(judgement)),
    ...figures(judgement.report),
    ...untestedNotes(judgement, 'Call run_commands.'),
    unstaged.length > 0 &&
      `Not staged, and so not judged: ${listSome(unstaged, 10)}. Stage your work with \`git add\` and ask again, or pass target "worktree".`,
  ];
  return {
    summary: summary.filter(Boolean).join('\n'),
    state: isForgotten ? 'could_not_judge' : judgement.state,
    ...report,
    passed: report.passed && judgement.state !== 'tests_not_run' && !isForgotten,
    unstaged_files: unstaged.slice(0, MOST_ITEMS),
    findings: findings
      .toSorted((a, b) => Number(a.overridden) - Number(b.overridden))
      .slice(0, MOST_ITEMS)
      .map((finding) => ({
        ...finding,
        detail: inToolTerms(finding.detail),
        failures: finding.failures?.slice(0, MOST_ITEMS),
        remedy: finding.overridden ? 'Nothing: it is overridden.' : agentRemedy(finding.code),
      })),
    coverage: coverage && {
      ...coverage,
      files: files.map((file) => ({
        ...file,
        ...Object.fromEntries(
          LINE_STATES.map((state) => [state, file[state].slice(0, MOST_ITEMS)]),
        ),
      })),
    },
    mutation: report.mutation && {
      ...report.mutation,
      mutants: report.mutation.mutants
        .filter(({ status }) => status !== 'killed')
        .slice(0, MOST_ITEMS),
    },
    commands: judgement.commands.map((command) => ({
      name: command.name,
      outcome: outcomeText(command),
      output: failureOutput(command) || undefined,
    })),
    omitted: {
      findings: beyond(findings),
      unstaged_files: beyond(unstaged),
      coverage_files: beyond(coverage?.files ?? []),
      coverage_lines: files
        .flatMap((file) => LINE_STATES.map((state) => beyond(file[state])))
        .reduce((sum, count) => sum + count, 0),
    },
  };
}
