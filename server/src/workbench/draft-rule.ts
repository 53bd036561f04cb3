import path from 'node:path';
import type { Gate } from '../gate/gate';
import { parseRules } from '../policy/rules';
import { configSchema } from '../policy/schemas';
import { GateError } from '../support/errors';
import { type AuditOptions, replay } from './audit';

export interface RuleDraft {
  name: string;
  /** To append to rules.md. */
  markdown: string;
  /** The commits that it would have blocked, newest first. */
  fired: { commit: string; subject: string }[];
  /** How many commits were judged. */
  of: number;
}

const NAME_LENGTH = 40;

/** A rule against adding `text`, seen in the file `path`, with its record in history. Saves nothing. */
export async function draftRule(
  gate: Gate,
  selection: { path: string; line: number; text: string },
  options: AuditOptions = {},
): Promise<RuleDraft> {
  const text = selection.text.trim().replace(/;$/, '');
  if (text === '' || /[\r\n]/.test(text))
    throw new GateError('A rule forbids text on one line. Select a line, or a part of one.');

  const taken = new Set((await gate.policy()).rules.map(({ name }) => name));
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? ['this'];
  const stem = `forbidden/no-${words.join('-').slice(0, NAME_LENGTH).replace(/-$/, '')}`;
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;

  const extension = /^\.\w+$/.exec(path.posix.extname(selection.path))?.[0];
  const origin = `${selection.path.replace(/\s/g, ' ')}:${selection.line}`;
  const markdown = [
    `## ${name}`,
    '',
    '- category: forbidden',
    '- check: forbid_added',
    `- pattern: \`${patternFor(text)}\``,
    ...(extension ? [`- paths: \`**/*${extension}\``] : []),
    `- origin: seen at ${origin} on ${new Date().toISOString().slice(0, 10)}`,
    '',
  ].join('\n');
  const policy = { config: configSchema.parse({}), rules: parseRules(markdown), errors: [] };
  const judged = (await replay(gate, policy, ['rules'], options)).commits.filter(
    ({ error }) => !error,
  );
  const fired = judged
    .filter(({ passed }) => !passed)
    .map(({ commit, subject }) => ({ commit, subject }));
  return { name, markdown, fired, of: judged.length };
}

/** Matches the text as whole words, however it is spaced. */
const patternFor = (text: string): string =>
  text
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/^["'\u201c\u2018]/, '[$&]')
    .replace(/^(?=\w)|(?<=\w)$/g, '\\b')
    .replaceAll('`', '\\x60')
    .replace(/\s+/g, '\\s+');
