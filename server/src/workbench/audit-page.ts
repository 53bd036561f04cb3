import type { History, HistoryCommit } from '../protocol';
import { markdownCode, markdownText, printable } from '../render/escape';
import { levelOf, placeText } from '../render/summary';
import { plural } from '../support/text';
import type { Audit, AuditedCommit } from './audit';

interface Style {
  title: (level: number, text: string) => string;
  text: (text: string) => string;
  code: (text: string) => string;
}

const MOST_FINDINGS = 10;

export const auditText = (audit: Audit): string =>
  page(audit, { title: (_, text) => text, text: printable, code: printable });

export const auditMarkdown = (audit: Audit): string =>
  page(audit, {
    title: (level, text) => `${'#'.repeat(level)} ${text}`,
    text: markdownText,
    code: markdownCode,
  });

export const historyOf = (commits: AuditedCommit[]): HistoryCommit[] =>
  commits.map(({ commit: id, subject, date, passed, error, findings }) => {
    const shown = findings
      .filter(({ severity }) => severity !== 'info')
      .map((finding) => {
        const { code, detail, path, line } = finding;
        return { code, level: levelOf(finding), detail, path, line };
      });
    const state = error ? 'unjudged' : !passed ? 'blocked' : shown.length > 0 ? 'warned' : 'passed';
    return { id, subject, date, state, error, findings: shown };
  });

export function tablesOf({ commits, codes, rules }: Audit): History['tables'] {
  const ruleRows = (holds: (rule: Audit['rules'][0]) => boolean): History['tables'][0]['rows'] =>
    rules.filter(holds).map(({ name, commits, last_fired, owner, origin, retire_when }) => {
      const notes = [
        last_fired && `${plural(commits, 'commit')}, last ${last_fired.slice(0, 8)}`,
        owner && `owner: ${owner}`,
        origin && `origin: ${origin}`,
        retire_when && `retire when: ${retire_when}`,
      ];
      return { name, text: notes.filter(Boolean).join('; ') };
    });
  const isAnyJudged = commits.some(({ error }) => !error);
  return Object.entries({
    'Findings, the most overridden first': codes.map((row) => ({
      name: row.code,
      text: `${plural(row.commits, 'commit')}, ${plural(row.overrides, 'override')}`,
    })),
    'Rules that fired': ruleRows((rule) => rule.commits > 0),
    'Rules that never fired': ruleRows((rule) => rule.judged && rule.commits === 0 && isAnyJudged),
    'Rules that history cannot answer': ruleRows((rule) => !rule.judged),
  }).flatMap(([title, rows]) => (rows.length > 0 ? { title, rows } : []));
}

function page(audit: Audit, style: Style): string {
  const { commits } = audit;
  const { title, text, code } = style;
  const section = (heading: string, rows: string[]): string[] =>
    rows.length > 0 ? [title(2, heading), rows.join('\n')] : [];
  const commitRows = (list: AuditedCommit[]): string[] =>
    list.flatMap((commit) => describe(commit, style));
  const unjudged = commits.filter(({ error }) => error);
  const blocked = commits.filter(({ passed, error }) => !passed && !error);
  const passed = commits.filter(({ passed }) => passed);
  const rest = unjudged.length > 0 ? `, and ${unjudged.length} could not be judged` : '';
  const parts = [
    title(1, `Gatepost audit of ${plural(commits.length, 'commit')}`),
    `Under today's policy, ${blocked.length} would have been blocked and ${passed.length} passed${rest}. Tests, coverage and task contracts are left out.`,
    ...section('Blocked', commitRows(blocked)),
    ...section('Could not be judged', commitRows(unjudged)),
    ...tablesOf(audit).flatMap((table) =>
      section(
        table.title,
        table.rows.map(({ name, text: note }) =>
          table.title.startsWith('Rules')
            ? `- ${code(name)}${note && ` (${text(note)})`}`
            : `- ${code(name)}: ${note}`,
        ),
      ),
    ),
    ...section('Passed', commitRows(passed)),
  ];
  return `${parts.join('\n\n')}\n`;
}

function describe(
  { commit, subject, date, findings, error }: AuditedCommit,
  { text, code }: Style,
): string[] {
  const shown = findings.filter(({ severity }) => severity !== 'info');
  const rows = shown
    .slice(0, MOST_FINDINGS)
    .map(
      (finding) =>
        `${levelOf(finding)} ${code(finding.code)}${finding.path ? ` at ${code(placeText(finding))}` : ''}: ${text(finding.detail)}`,
    );
  if (shown.length > MOST_FINDINGS) rows.push(`and ${shown.length - MOST_FINDINGS} more`);
  if (error) rows.push(text(error));
  return [
    `- ${code(commit.slice(0, 8))} ${date} ${text(subject)}`,
    ...rows.map((row) => `  - ${row}`),
  ];
}
