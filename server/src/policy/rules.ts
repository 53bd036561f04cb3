import type { Severity } from '../findings/catalogue';
import { GateError, messageOf } from '../support/errors';
import { didYouMean } from '../support/nearest';
import { POLICY_FILES } from './schemas';

export const RULE_CATEGORIES = [
  'startup',
  'forbidden',
  'definition_of_done',
  'uncertainty',
  'approval',
] as const;
export const RULE_SEVERITIES = ['block', 'warn', 'info'] as const;
export const RULE_KEYS = [
  'category',
  'check',
  'severity',
  'expires_at',
  'paths',
  'pattern',
  'with',
  'limit',
] as const;
type Key = (typeof RULE_KEYS)[number];

/** What makes each check fail, and the keys it needs. */
export const RULE_CHECKS = {
  forbid_paths: { needs: ['paths'], fails: 'a changed path matches `paths`' },
  forbid_added: {
    needs: ['pattern'],
    fails: 'a changed line (in `paths`, if given) matches `pattern`',
  },
  changed_together: { needs: ['paths', 'with'], fails: '`paths` changed and `with` did not' },
  max_changed_files: { needs: ['limit'], fails: 'more than `limit` files changed' },
  tests_pass: { needs: [], fails: 'a required command has no passing record' },
  new_dependency_approved: { needs: [], fails: 'a `package.json` gains a runtime dependency' },
  state_file_fresh: {
    needs: [],
    fails: '`state.json` is missing, or names another task than the contract',
  },
  no_open_blockers: { needs: [], fails: '`state.json` lists a blocker' },
} satisfies Record<string, { needs: Key[]; fails: string }>;
export type RuleCheck = keyof typeof RULE_CHECKS;

export interface Rule {
  name: string;
  /** Of its heading. */
  line: number;
  description: string;
  check: RuleCheck;
  severity: Severity;
  /** YYYY-MM-DD */
  expiresAt?: string;
  paths?: string[];
  with?: string[];
  pattern?: RegExp;
  limit?: number;
}

interface Section {
  name: string;
  line: number;
  level: number;
  fields: Map<Key, { value: string; line: number }>;
  prose: string[];
}

function fail(line: number, problem: string): never {
  throw new GateError(`${POLICY_FILES.rules}:${line}: ${problem}`, {
    path: POLICY_FILES.rules,
    line,
  });
}

export function parseRules(text: string): Rule[] {
  const sections = splitSections(text);
  // A title, or a heading that only groups deeper ones, is not a rule.
  const isRule = (section: Section, index: number): boolean =>
    section.fields.size > 0 ||
    (section.level > 1 && section.level >= (sections[index + 1]?.level ?? 0));
  const rules = sections.filter(isRule).map(toRule);
  const twice = rules.find(
    (rule, index) => rules.findIndex(({ name }) => name === rule.name) < index,
  );
  if (twice) fail(twice.line, `there are two rules named "${twice.name}". Rename one.`);
  return rules;
}

function splitSections(text: string): Section[] {
  const sections: Section[] = [];
  let hiddenUntil: RegExp | undefined;
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  lines.forEach((content, index) => {
    const line = index + 1;
    // Examples in code fences and rules in comments are not in force.
    if (hiddenUntil) return void (hiddenUntil.test(content) && (hiddenUntil = undefined));
    if (/^(```+[^`]*|~~~.*)$/.test(content)) return void (hiddenUntil = /^(```|~~~)/);
    if (content.startsWith('<!--'))
      return void (hiddenUntil = content.includes('-->') ? undefined : /-->/);

    const underline = /^(=+|-{2,})$/.exec(
      /^[-*+]\s/.test(content) || !content ? '' : (lines[index + 1] ?? ''),
    );
    const heading = /^(#{1,6})\s*(.+?)(\s+#+)?$/.exec(content);
    const section = sections.at(-1);
    const isSetext =
      underline &&
      !lines[index - 1] &&
      (!section || /^([-*+]\s|$)/.test(lines[index + 2] ?? '')) &&
      !/[.!?]$/.test(content);
    if (heading || isSetext) {
      const level = heading?.[1]?.length ?? (underline?.[0].startsWith('=') ? 1 : 2);
      return void sections.push({
        name: unwrap(heading?.[2] ?? content),
        line,
        level,
        fields: new Map(),
        prose: [],
      });
    }

    const [, bullet, name, value = ''] =
      /^([-*+\u2022]\s*|\d+[.)]\s+)?[*_`]*([a-z][\w -]*?)[*_`]*\s*:(?:\*\*|__)?\s*(.*)$/i.exec(
        content,
      ) ?? [];
    const key = name?.toLowerCase().replace(/[ -]/g, '_');
    const isKey = RULE_KEYS.includes(key as Key);
    if (
      key &&
      (bullet
        ? isKey || (!name?.includes(' ') && section?.prose.length === 0 && section.level > 1)
        : isKey)
    ) {
      if (!section) fail(line, 'this belongs to no rule. Put a `## name` heading above it.');
      if (!isKey)
        fail(
          line,
          `unknown key "${name}" in the rule "${section.name}".${didYouMean(key, RULE_KEYS)}`,
        );
      if (section.fields.has(key as Key))
        fail(line, `"${key}" is given twice in the rule "${section.name}". Keep one.`);
      section.fields.set(key as Key, { value, line });
    } else if (content && !/^[-=*_]+$/.test(content)) section?.prose.push(content);
  });
  return sections;
}

const unwrap = (value: string): string =>
  /^(`+) ?(.+?) ?\1$/.exec(value.trim())?.[2] ?? value.trim();

function toRule({ name, line, fields, prose }: Section): Rule {
  const read = <T>(
    key: Key,
    convert: (value: string) => T | undefined,
    expected: (value: string) => string,
  ): T | undefined => {
    const field = fields.get(key);
    if (!field) return undefined;
    const value = key === 'paths' || key === 'with' ? field.value : unwrap(field.value);
    return (
      convert(value) ??
      fail(
        field.line,
        `"${value}" is not a valid ${key} for the rule "${name}". ${expected(value)}`,
      )
    );
  };
  const oneOf = <T extends string>(key: Key, known: readonly T[]): T | undefined =>
    read(
      key,
      (value) => known.find((word) => word === value.toLowerCase().replace(/[ -]/g, '_')),
      () => `Use one of: ${known.join(', ')}.`,
    );
  const globs = (key: Key): string[] | undefined =>
    read(key, splitGlobs, () => 'List globs, parted by commas.');

  const checks = Object.keys(RULE_CHECKS) as RuleCheck[];
  const check =
    oneOf('check', checks) ??
    fail(
      line,
      `the rule "${name}" has no check, so nothing would enforce it. Add \`- check:\` with one of: ${checks.join(', ')}.`,
    );
  const lacking = (RULE_CHECKS[check].needs as Key[]).find((key) => !fields.has(key));
  if (lacking)
    fail(line, `the rule "${name}" needs \`- ${lacking}:\` for its check ${check}. Add it.`);
  oneOf('category', RULE_CATEGORIES);

  let patternProblem = 'Write a regular expression.';
  const toPattern = (value: string): RegExp | undefined => {
    try {
      return value ? new RegExp(value) : undefined;
    } catch (error) {
      patternProblem = `${messageOf(error)}.`;
      return undefined;
    }
  };
  const toDate = (value: string): string | undefined => {
    const day = /^(\d{4}-\d\d-\d\d)([T ].*)?$/.exec(value)?.[1];
    return day && new Date(day).toJSON()?.startsWith(day) ? day : undefined;
  };
  return {
    name,
    line,
    description: prose.join(' '),
    check,
    severity: oneOf('severity', RULE_SEVERITIES) ?? 'block',
    expiresAt: read('expires_at', toDate, () => 'Write the date as YYYY-MM-DD.'),
    paths: globs('paths'),
    with: globs('with'),
    pattern: read('pattern', toPattern, () => patternProblem),
    limit: read(
      'limit',
      (value) => (/^\d+$/.test(value) ? Number(value) : undefined),
      () => 'Write a whole number.',
    ),
  };
}

/** "a, b", "`a` `b`" or `["a", "b"]`. A comma inside braces belongs to its glob. */
function splitGlobs(value: string): string[] | undefined {
  const list = value.replace(/^\[(.*[,"'`/*].*)\]$/, '$1').replace(/([`"'])\s+(?=[`"'])/g, '$1,');
  const globs = (list.match(/(?:\{[^}]*\}|[^,;])+/g) ?? [])
    .map((glob) =>
      glob
        .trim()
        .replace(/^[`"'\u201c\u2018]+|[`"'\u201d\u2019]+$/g, '')
        .trim(),
    )
    .filter(Boolean);
  return globs.length > 0 ? globs : undefined;
}
