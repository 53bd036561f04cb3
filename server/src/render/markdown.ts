import type { Finding } from '../findings/finding';
import { behaviourChanges } from '../findings/report';
import type { Judgement } from '../gate/judgement';
import { listSome } from '../support/text';
import { markdownBlock, markdownCode, markdownText } from './escape';
import {
  failureOutput,
  figures,
  levelOf,
  outcomeText,
  placeText,
  stateText,
  tally,
  untestedNotes,
} from './summary';

// GitHub refuses a comment of over 65,536 characters.
const MOST_CHARS = 40_000;
const MOST_CHANGES = 50;

const changeLine = (finding: Finding): string =>
  `- ${markdownText(finding.detail)} (${markdownCode(placeText(finding))}, \`${finding.id}\`)`;

export function renderMarkdown(judgement: Judgement): string {
  const { report, commands } = judgement;
  const items: string[] = [];
  let length = 0;
  const changes = behaviourChanges(report);
  for (const finding of report.findings.filter((finding) => !changes.includes(finding))) {
    const item = describe(finding);
    if ((length += item.length) > MOST_CHARS) break;
    items.push(item);
  }
  const left = report.findings.length - Math.min(changes.length, MOST_CHANGES) - items.length;
  const parts = [
    `## Gatepost${report.passed && judgement.state !== 'passed' ? ',' : ''} ${stateText(judgement)}: ${tally(report)}`,
    ...[...figures(report), ...untestedNotes(judgement, '')].map(markdownText),
    ...(changes[0]
      ? ['### Behaviour changes', changes.slice(0, MOST_CHANGES).map(changeLine).join('\n')]
      : []),
    ...(changes[0] && items[0] ? ['### Other findings'] : []),
    ...items,
    ...(left > 0 ? [`${left} more findings are in the JSON report.`] : []),
    ...commands.flatMap((command) => [
      `Command ${markdownCode(command.name)}: ${markdownText(outcomeText(command))}`,
      ...(failureOutput(command) ? [markdownBlock(failureOutput(command), 'text')] : []),
    ]),
  ];
  return `${parts.join('\n\n')}\n`;
}

function describe(finding: Finding): string {
  const { code, id, detail, old_signature: before, new_signature: after, witness } = finding;
  const where = finding.path ? ` at ${markdownCode(placeText(finding))}` : '';
  const marked = (sign: string, text?: string): string[] =>
    text?.split('\n').map((line) => `${sign} ${line}`) ?? [];
  return [
    `**${levelOf(finding)}** \`${code}\`${where} (\`${id}\`): ${markdownText(detail)}`,
    ...(finding.failures ?? []).map(
      (failure) =>
        `- ${markdownText(failure.name)}${failure.path ? ` at ${markdownCode(placeText(failure))}` : ''}: ${markdownText(failure.message.split('\n')[0]!)}`,
    ),
    ...(finding.mutant?.covered_by.length
      ? [`Run by ${markdownText(listSome(finding.mutant.covered_by))}.`]
      : []),
    ...(before || after
      ? [markdownBlock([...marked('-', before), ...marked('+', after)].join('\n'), 'diff')]
      : []),
    ...(witness ? ['This compiled before, and no longer does:', markdownBlock(witness, 'ts')] : []),
  ].join('\n\n');
}
