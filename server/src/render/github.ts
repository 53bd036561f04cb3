import type { Finding } from '../findings/finding';
import type { Judgement } from '../gate/judgement';
import { inertInLogs, printable } from './escape';
import { headline, levelOf } from './summary';

const COMMANDS = { block: 'error', warn: 'warning', info: 'notice', overridden: 'notice' };

const data = (text: string): string =>
  text.replaceAll('%', '%25').split(/\r?\n/).map(printable).join('%0A');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** Workflow commands, which GitHub Actions shows as annotations. */
export function renderGithub(judgement: Judgement): string {
  return [
    ...judgement.report.findings.map(annotation),
    inertInLogs(printable(headline(judgement))),
    '',
  ].join('\n');
}

function annotation(finding: Finding): string {
  const { path, line, end_line, column, end_column, code, id, overridden } = finding;
  // GitHub takes columns only within one line.
  const columns = line === end_line ? { col: column, endColumn: end_column } : {};
  const title = `${code}${overridden ? ' (overridden)' : ''} [${id}]`;
  const properties = Object.entries({ file: path, line, endLine: end_line, ...columns, title })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${property(String(value))}`);
  return `::${COMMANDS[levelOf(finding)]} ${properties.join(',')}::${data(finding.detail)}`;
}
