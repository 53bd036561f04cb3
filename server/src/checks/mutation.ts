import type { MutationRun } from '../evidence/mutation-runs';
import type { Fact } from '../findings/finding';
import type { MutantResult, Mutation } from '../findings/report';
import { append } from '../support/maps';
import { plural } from '../support/text';
import { percentText } from './coverage/facts';

const LONGEST_CODE = 80;

export function checkMutation(
  { mutants, obstacles }: MutationRun,
  floor: number | null,
): { facts: Fact[]; mutation: Mutation } {
  const withStatus = (wanted: MutantResult['status']): MutantResult[] =>
    mutants.filter(({ status }) => status === wanted);
  const byLine = new Map<string, MutantResult[]>();
  for (const mutant of withStatus('survived'))
    append(byLine, `${mutant.path}:${mutant.line}`, mutant);
  const facts = [
    ...[...byLine.values()].map(survivorFact),
    ...obstacles.map(({ problem, ...place }): Fact => {
      const detail = `It is not known whether the tests would notice a wrong line here. ${problem}`;
      return { code: 'mutation.unjudged', detail, identity: problem, ...place };
    }),
  ];

  const killed = withStatus('killed').length;
  const percent = (100 * killed) / mutants.length;
  if (percent < (floor ?? 0))
    facts.push({
      code: 'mutation.below_floor',
      detail: `The tests noticed ${killed} of ${plural(mutants.length, 'wrong version')} of the changed lines (${percentText(percent)}), under the floor of ${floor}%.`,
      identity: mutants
        .filter(({ status }) => status !== 'killed')
        .map((mutant) => `${mutant.path} ${identityOf(mutant)}`)
        .join(),
    });
  const [survived, unjudged] = [withStatus('survived').length, withStatus('unjudged').length];
  return { facts, mutation: { killed, survived, unjudged, mutants } };
}

const identityOf = ({ original, replacement }: MutantResult): string =>
  `${original} → ${replacement}`;

/** A line shows one survivor: the first that a test ran, since they come in order of worth. */
function survivorFact(survivors: MutantResult[]): Fact {
  const shown = survivors.find(({ covered_by }) => covered_by.length > 0) ?? survivors[0]!;
  const { path, line, column, end_line, end_column, original, replacement } = shown;
  const [was, is] = differingParts(original, replacement);
  const detail =
    replacement === ''
      ? `The tests still pass without ${quoted(original)}`
      : original.includes('\n') && original.startsWith(replacement)
        ? `The tests still pass without ${quoted(was)}`
        : `The tests still pass if this is ${quoted(replacement.includes('\n') ? is : replacement)}`;
  return {
    code: 'mutation.survived',
    detail: `${detail}.`,
    identity: identityOf(shown),
    path,
    line,
    column,
    // A statement of many lines is marked on its first.
    ...(end_line === line && { end_line, end_column }),
    mutant: { original, replacement, covered_by: shown.covered_by },
  };
}

/** Both texts from the line on which they part. */
function differingParts(original: string, replacement: string): [string, string] {
  let same = 0;
  while (same < replacement.length && original[same] === replacement[same]) same++;
  const from = same === replacement.length ? same : original.lastIndexOf('\n', same) + 1;
  return [original.slice(from), replacement.slice(from)];
}

function quoted(code: string): string {
  const line = code.trim().replace(/\s*\n\s*/g, ' ');
  return `\`${line.length > LONGEST_CODE ? `${line.slice(0, LONGEST_CODE - 1)}…` : line}\``;
}
