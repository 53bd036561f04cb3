import type { OverrideRow } from '../evidence/override-log';
import { CATALOGUE, type Severity } from '../findings/catalogue';
import type { Fact, Finding } from '../findings/finding';
import { blocks, type TestsState } from '../findings/report';
import type { Rule } from '../policy/rules';
import type { Config } from '../policy/schemas';
import { compareText, digest } from '../support/text';

export interface Standards {
  severity: Config['severity'];
  rules: readonly Rule[];
  strict: boolean;
  /** See `CheckOptions`. */
  isUnseen?: boolean;
  /** The valid overrides that the change adds. */
  signed: readonly OverrideRow[];
}

/**
 * Nothing blocks in `tests_not_run` and `tests_failed`. In the first no run vouches for this content,
 * and in the second the failures are old, or overridden.
 */
export type GateState = 'blocked' | 'tests_not_run' | 'tests_failed' | 'passed' | 'could_not_judge';

export interface Verdict {
  findings: Finding[];
  /** What each finding was made from, by its id. */
  facts: Map<string, Fact>;
  /** The overrides that lift each finding, by its id. */
  overrides: Map<string, OverrideRow[]>;
  passed: boolean;
  state: GateState;
}

const RANK: Record<Severity, number> = { block: 0, warn: 1, info: 2 };

/** Decides each fact's id and severity, and the verdict. Pure: equal inputs, equal bytes. */
export function verify(
  facts: readonly Fact[],
  standards: Standards,
  { tests, isWhole }: { tests: TestsState; isWhole: boolean },
): Verdict {
  const findings: Finding[] = [];
  const factsById = new Map<string, Fact>();
  const overrides = new Map<string, OverrideRow[]>();
  const seen = new Map<string, number>();
  for (const fact of facts.toSorted(byPlace)) {
    const { code, detail, identity, formerIdentity, lines, ...rest } = fact;
    delete rest.fixes;
    delete rest.isAnnounced;
    delete rest.isPressing;
    delete rest.isAboutChange;
    const severity = severityOf(fact, standards);
    if (severity === 'off') continue;
    // Identical facts are numbered, so that one override never lifts two.
    const path = fact.isAboutChange ? '' : (fact.path ?? '');
    const keyOf = (text: string): string => digest(code, path, text);
    const earlier = seen.get(keyOf(identity)) ?? 0;
    seen.set(keyOf(identity), earlier + 1);
    const idOf = (text: string): string => digest(keyOf(text), String(earlier)).slice(0, 12);
    const id = idOf(identity);
    const ids = formerIdentity === undefined ? [id] : [id, idOf(formerIdentity)];
    const rows = standards.signed.filter((row) => row.code === code);
    const own = rows.filter((row) => ids.includes(row.finding_id));
    const overridden = own.length > 0 || areSigned(lines, rows);
    if (overridden) overrides.set(id, own.length > 0 ? own : rows);
    const end = rest.line === undefined ? {} : { end_line: rest.end_line ?? rest.line };
    findings.push({ id, code, severity, detail, ...rest, ...end, overridden });
    factsById.set(id, fact);
  }
  findings.sort((a, b) => RANK[a.severity] - RANK[b.severity]);
  const isBlocked = findings.some(blocks);
  const isUnchecked = tests === 'not_run' || findings.some(({ code }) => code === 'types.not_run');
  const unblocked = tests === 'failed' ? 'tests_failed' : isUnchecked ? 'tests_not_run' : 'passed';
  return {
    findings,
    facts: factsById,
    overrides,
    passed: isWhole && !isBlocked,
    state: !isWhole ? 'could_not_judge' : isBlocked ? 'blocked' : unblocked,
  };
}

function areSigned(lines: Fact['lines'], rows: OverrideRow[]): boolean {
  if (!lines || rows.length === 0) return false;
  const signed = new Map<string, number>();
  const count = (line: string, by: number): number =>
    signed.set(line, (signed.get(line) ?? 0) + by).get(line)!;
  for (const line of rows.flatMap((row) => row.lines ?? [])) count(line, 1);
  return lines.digests.filter((line) => count(line, -1) < 0).length <= lines.spare;
}

function severityOf(
  { code, isAnnounced, isPressing, rule }: Fact,
  { severity, rules, strict, isUnseen }: Standards,
): Severity | 'off' {
  const configured = code === 'policy.weakened' ? undefined : severity[code];
  const isUnmeasured = isUnseen && (code === 'tests.not_run' || code === 'types.not_run');
  const general =
    configured ?? (isUnmeasured ? 'block' : isPressing ? 'warn' : CATALOGUE[code].severity);
  if (general === 'off') return 'off';
  const ceiling = isAnnounced ? 'warn' : rules.find(({ name }) => name === rule)?.severity;
  const level = ceiling && RANK[ceiling] > RANK[general] ? ceiling : general;
  return strict && level === 'warn' ? 'block' : level;
}

const byPlace = (a: Fact, b: Fact): number =>
  compareText(a.path ?? '', b.path ?? '') ||
  (a.line ?? 0) - (b.line ?? 0) ||
  (a.column ?? 0) - (b.column ?? 0) ||
  compareText(a.code, b.code) ||
  compareText(a.identity, b.identity);
