import type { MutationRun } from '../evidence/test-runs';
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
  return {
    code: 'mutation.survived',
    detail: `The tests still pass ${change(shown)}.`,
    identity: identityOf(shown),
    path,
    line,
    column,
    // A statement of many lines is marked on its first.
    ...(end_line === line && { end_line, end_column }),
    mutant: { original, replacement, covered_by: shown.covered_by },
  };
}

function change({ kind, original, replacement }: MutantResult): string {
  const dropsPart = /^(statement|logic|fallback|call)$/.test(kind);
  if (dropsPart && original.startsWith(replacement))
    return `without ${quoted(original.slice(replacement.length))}`;
  if (dropsPart && original.endsWith(replacement))
    return `without ${quoted(original.slice(0, -replacement.length))}`;
  if (!replacement.includes('\n')) return `if this is ${quoted(replacement)}`;
  const lines = original.split('\n');
  return `if this is ${quoted(replacement.split('\n').find((line, at) => line !== lines[at])!)}`;
}

function quoted(code: string): string {
  const line = code.trim().replace(/\s*\n\s*/g, ' ');
  return `\`${line.length > LONGEST_CODE ? `${line.slice(0, LONGEST_CODE - 1)}…` : line}\``;
}
