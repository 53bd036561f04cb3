import path from 'node:path';
import type { Gate } from '../gate/gate';
import { ErrorList } from '../policy/errors';
import { splitSections, unwrap } from '../policy/rule-sections';
import { parseRules } from '../policy/rules';
import { configSchema, POLICY_FILES } from '../policy/schemas';
import type { DraftedRule } from '../protocol';
import { markdownCode } from '../render/escape';
import { GateError } from '../support/errors';
import { readText } from '../support/files';
import { type AuditOptions, replay } from './audit';
import { historyOf } from './audit-page';

export type RuleDraft = Omit<DraftedRule, 'uri'>;

const NAME_LENGTH = 40;
/** File types that hold the same code. */
const KINDRED = [
  'js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte',
  'css,scss,sass,less',
  'py,pyi',
  'c,h,cc,cpp,hpp',
  'yml,yaml',
  'md,mdx',
];

/** A rule against adding `text`, seen in the file `path`, with its record in history. Saves nothing. */
export async function draftRule(
  gate: Gate,
  selection: { path: string; line: number; text: string; rules?: string },
  options: AuditOptions = {},
): Promise<RuleDraft> {
  const text = selection.text.trim().replace(/;$/, '');
  if (text === '' || /[\r\n]/.test(text))
    throw new GateError('A rule forbids text on one line. Select a line, or a part of one.');

  const pattern = patternFor(text);
  const written = selection.rules ?? readText(path.join(gate.root, POLICY_FILES.rules)) ?? '';
  // The text may hold a draft that is not finished, so its faults are no reason to stop.
  const sections = splitSections(written, new ErrorList(POLICY_FILES.rules));
  const paths = globFor(selection.path);
  const twin = sections.find(
    ({ fields }) =>
      unwrap(fields.get('pattern')?.value ?? '') === pattern &&
      [paths, undefined].includes(fields.get('paths') && unwrap(fields.get('paths')!.value)),
  );
  if (twin) throw new GateError(`The rule ${twin.name} already forbids this.`);
  const taken = new Set(sections.map(({ name }) => name));
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? ['this'];
  const stem = `forbidden/no-${words.join('-').slice(0, NAME_LENGTH).replace(/-$/, '')}`;
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;

  const origin = `${selection.path.replace(/\s/g, ' ')}:${selection.line}`;
  const markdown = [
    `## ${name}`,
    '',
    '- category: forbidden',
    '- check: forbid_added',
    `- pattern: \`${pattern}\``,
    ...(paths ? [`- paths: \`${paths}\``] : []),
    `- origin: seen at ${origin} on ${new Date().toISOString().slice(0, 10)}`,
    '',
    `Do not add ${markdownCode(text)}.`,
    '',
  ].join('\n');
  const policy = { config: configSchema.parse({}), rules: parseRules(markdown), errors: [] };
  const { commits } = await replay(gate, policy, ['rules'], options);
  const judged = commits.filter(({ error }) => !error);
  const fired = judged
    .filter(({ passed }) => !passed)
    .map(({ commit, subject }) => ({ commit, subject }));
  const history = { commits: historyOf(commits), tables: [] };
  return { name, markdown, fired, of: judged.length, history };
}

function globFor(file: string): string | undefined {
  const extension = /^\.(\w+)$/.exec(path.posix.extname(file))?.[1];
  const kin = KINDRED.find((family) => family.split(',').includes(extension ?? ''));
  return extension && `**/*.${kin ? `{${kin}}` : extension}`;
}

/** Matches the text as whole words, however it is spaced. */
function patternFor(text: string): string {
  const tokens = text.match(/[\p{L}\p{N}_$]+|[-+*/=<>!&|?:]+|\S/gu) ?? [];
  const isWord = (token = ''): boolean => /^[\p{L}\p{N}_$]/u.test(token);
  return tokens
    .map((token, at) => {
      const gap = at === 0 ? '' : isWord(token) && isWord(tokens[at - 1]) ? '\\s+' : '\\s*';
      return gap + token.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace('`', '\\x60');
    })
    .join('')
    .replace(/^["'\u201c\u2018]/, '[$&]')
    .replace(/^(?=\w)|(?<=\w)(?<!\\x60)$/g, '\\b');
}
