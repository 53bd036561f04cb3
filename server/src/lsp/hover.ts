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
  return [
    `**Gatepost** \`${code}\``,
    section('Was:', old_signature),
    section('Now:', new_signature),
    section('This compiled before, and no longer does:', witness),
    section('It reaches:', reaches && listSome(reaches, 10)),
    `${explanation} ${remedy}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Keeps what is quoted in back-ticks as code. All else is escaped: no link, image or HTML. */
export const asMarkdown = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/(`[^`]+`)(?!`)|[!-/:-@[-`{-~]/g, (mark, code?: string) => code ?? `\\${mark}`);

function section(title: string, code: string | undefined): string {
  if (!code) return '';
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${title}\n${fence}ts\n${code}\n${fence}`;
}
