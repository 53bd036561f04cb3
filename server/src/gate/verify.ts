import { CATALOGUE, type Severity } from '../findings/catalogue';
import type { Fact, Finding, Fix } from '../findings/finding';
import type { Rule } from '../policy/rules';
import type { Config } from '../policy/schemas';
import { compareText, digest } from '../support/text';

export interface Standards {
  severity: Config['severity'];
  rules: readonly Rule[];
  strict: boolean;
  /** The finding ids that valid overrides name. */
  lifted: ReadonlySet<string>;
}

const RANK: Record<Severity, number> = { block: 0, warn: 1, info: 2 };

/** Gives each fact its id, severity and place in the report. Pure: equal inputs, equal bytes. */
export function verify(
  facts: readonly Fact[],
  standards: Standards,
): { findings: Finding[]; fixes: Map<string, Fix[]> } {
  const findings: Finding[] = [];
  const fixesById = new Map<string, Fix[]>();
  const seen = new Map<string, number>();
  for (const fact of facts.toSorted(byPlace)) {
    const { code, detail, identity, isAnnounced, fixes, ...rest } = fact;
    const severity = severityOf({ code, isAnnounced, rule: fact.rule }, standards);
    if (severity === 'off') continue;
    // Identical facts are numbered, so that one override never lifts two.
    const key = digest(code, fact.path ?? '', identity);
    const earlier = seen.get(key) ?? 0;
    seen.set(key, earlier + 1);
    const id = digest(key, String(earlier)).slice(0, 12);
    const end = rest.line === undefined ? {} : { end_line: rest.end_line ?? rest.line };
    findings.push({
      id,
      code,
      severity,
      detail,
      ...rest,
      ...end,
      overridden: standards.lifted.has(id),
    });
    if (fixes?.length) fixesById.set(id, fixes);
  }
  findings.sort((a, b) => RANK[a.severity] - RANK[b.severity]);
  return { findings, fixes: fixesById };
}

function severityOf(
  { code, isAnnounced, rule }: Pick<Fact, 'code' | 'isAnnounced' | 'rule'>,
  { severity, rules, strict }: Standards,
): Severity | 'off' {
  const configured = code === 'policy.weakened' ? undefined : severity[code];
  const general = configured ?? CATALOGUE[code].severity;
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
