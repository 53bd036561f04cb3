import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { CATALOGUE } from '../findings/catalogue';
import type { Finding } from '../findings/finding';
import { markdownBlock, markdownCode } from '../render/escape';
import { listSome } from '../support/text';
import { canBeOverridden } from './diagnostics';
import type { View } from './view';

export function hoverAt(view: View, name: string, at: Position, hasPanel: boolean): Hover | null {
  const hits = view
    .squigglesOn(name, { start: at, end: at })
    .filter(({ range: { start } }) => start.line < at.line || start.character <= at.character)
    .filter(({ range: { end } }) => end.line > at.line || end.character >= at.character);
  if (!hits[0]) return null;
  const texts = hits.map((squiggle) => {
    const { finding } = squiggle;
    // With the panel this is a quick fix. Without it, the id is shown nowhere else.
    const command = `To let it through: \`gatepost override ${finding.id} --reason TEXT\``;
    return explain(finding) + (!hasPanel && canBeOverridden(squiggle) ? `\n\n${command}` : '');
  });
  const value = view.advice([...new Set(texts)].join('\n\n---\n\n'));
  return { contents: { kind: MarkupKind.Markdown, value }, range: hits[0].range };
}

/** Markdown, in which the user's text stays text. */
export function explain(finding: Finding): string {
  const { code, old_signature, new_signature, witness, reaches, mutant } = finding;
  const { explanation, remedy } = CATALOGUE[code];
  const marked = (sign: string, text?: string): string[] =>
    text ? text.split('\n').map((line) => `${sign} ${line}`) : [];
  const signatures = [...marked('-', old_signature), ...marked('+', new_signature)].join('\n');
  // The witness leads: the squiggle's own message, above it in a hover, has the signatures too.
  return [
    witness && `This compiled before, and no longer does:\n${markdownBlock(witness, 'ts')}`,
    signatures && `The signature:\n${markdownBlock(signatures, 'diff')}`,
    mutant?.covered_by.length && `Run by ${listSome(mutant.covered_by.map(markdownCode), 10)}.`,
    reaches?.length && `It reaches ${listSome(reaches.map(markdownCode), 10)}.`,
    `**${code}**: ${explanation} ${remedy}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
