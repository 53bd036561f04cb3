import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { CATALOGUE } from '../findings/catalogue';
import type { Finding } from '../findings/finding';
import { listSome } from '../support/text';
import type { View } from './view';

export function hoverAt(view: View, name: string, at: Position): Hover | null {
  const hits = view
    .squigglesOn(name, { start: at, end: at })
    .filter(({ range: { start } }) => start.line < at.line || start.character <= at.character)
    .filter(({ range: { end } }) => end.line > at.line || end.character >= at.character);
  if (!hits[0]) return null;
  const value = [...new Set(hits.map(({ finding }) => explain(finding)))].join('\n\n---\n\n');
  return { contents: { kind: MarkupKind.Markdown, value }, range: hits[0].range };
}

/** Markdown. The user's text appears only inside code blocks. */
export function explain({ code, old_signature, new_signature, witness, reaches }: Finding): string {
  const { explanation, remedy } = CATALOGUE[code];
  const marked = (sign: string, text = ''): string[] =>
    text ? text.split('\n').map((line) => `${sign} ${line}`) : [];
  // The witness leads: the squiggle's own message, above it in a hover, has the signatures too.
  return [
    witness && `This compiled before, and no longer does:\n${block(witness, 'ts')}`,
    (old_signature ?? new_signature) &&
      block([...marked('-', old_signature), ...marked('+', new_signature)].join('\n'), 'diff'),
    reaches?.length && `It reaches ${asMarkdown(listSome(reaches, 10))}.`,
    `**${code}**: ${explanation} ${remedy}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Keeps what is quoted in back-ticks as code. All else is escaped: no link, image or HTML. */
export const asMarkdown = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/(`[^`]+`)(?!`)|[!-/:-@[-`{-~]/g, (mark, code?: string) => code ?? `\\${mark}`);

function block(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
