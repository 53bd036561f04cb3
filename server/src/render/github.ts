import type { Finding } from '../findings/finding';
import type { Judgement } from '../gate/judgement';
import { printable } from './escape';
import { levelOf } from './summary';
import { renderText } from './text';

const COMMANDS = { block: 'error', warn: 'warning', info: 'notice', overridden: 'notice' };

const data = (text: string): string =>
  text.replaceAll('%', '%25').split(/\r?\n/).map(printable).join('%0A');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** Annotations for GitHub Actions. It keeps only ten of a level, so the whole report follows. */
export const renderGithub = (judgement: Judgement): string =>
  [...judgement.report.findings.map(annotation), renderText(judgement, false)].join('\n');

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
