import { messageOf } from '../support/errors';
import { ErrorList } from './errors';
import {
  type Rule,
  RULE_CATEGORIES,
  RULE_CHECKS,
  RULE_SEVERITIES,
  type RuleCheck,
  type RuleKey,
} from './rule-kinds';
import { type Section, splitSections, unwrap } from './rule-sections';
import { POLICY_FILES } from './schemas';

export * from './rule-kinds';

const CHECKS = Object.keys(RULE_CHECKS) as RuleCheck[];

export function parseRules(text: string): Rule[] {
  const errors = new ErrorList(POLICY_FILES.rules);
  // A title, or a heading that only groups deeper ones, is not a rule.
  const sections = splitSections(text, errors).filter(
    ({ fields, level }, index, all) =>
      [...fields.keys()].some((key) => key !== 'owner' && key !== 'origin') ||
      (level > 1 && level >= (all[index + 1]?.level ?? 0)),
  );
  for (const section of sections)
    if (sections.find(({ name }) => name === section.name) !== section)
      errors.add(section.line, `there are two rules named "${section.name}". Rename one.`);
  const rules = sections.map((section) => toRule(section, errors));
  errors.throwIfAny();
  return rules;
}

function toRule({ name, line, fields, prose, hasUnknownKey }: Section, errors: ErrorList): Rule {
  /** `convert` throws what to write instead. */
  const read = <T>(key: RuleKey, convert: (value: string) => T): T | undefined => {
    const field = fields.get(key);
    try {
      return field && convert(field.value.trim());
    } catch (error) {
      const problem = `"${unwrap(field!.value)}" is not a valid ${key} for the rule "${name}".`;
      return errors.add(field!.line, `${problem} ${messageOf(error)}`);
    }
  };

  const check = read('check', oneOf(CHECKS));
  const lacking = check && RULE_CHECKS[check].needs.find((key) => !fields.has(key));
  if (!hasUnknownKey && !fields.has('check'))
    errors.add(
      line,
      `the rule "${name}" has no check, so nothing would enforce it. Add \`- check:\` with one of: ${CHECKS.join(', ')}.`,
    );
  if (!hasUnknownKey && lacking)
    errors.add(line, `the rule "${name}" needs \`- ${lacking}:\` for its check ${check}. Add it.`);
  read('category', oneOf(RULE_CATEGORIES));
  return {
    name,
    line,
    description: prose.join(' '),
    check: check!,
    severity: read('severity', oneOf(RULE_SEVERITIES)) ?? 'block',
    expiresAt: read('expires_at', toDate),
    paths: read('paths', toGlobs),
    with: read('with', toGlobs),
    pattern: read('pattern', toPattern),
    limit: read('limit', toCount),
    owner: read('owner', unwrap),
    origin: read('origin', unwrap),
    retireWhen: read('retire_when', unwrap),
  };
}

function refuse(remedy: string): never {
  throw new Error(remedy);
}

/** Without the quotes around it. `'a'|'b'` has none around it. */
const unquote = (value: string): string =>
  /^(?:"([^"]+)"|'([^']+)'|[\u201c\u2018](.+)[\u201d\u2019])$/.exec(value)?.slice(1).join('') ??
  value;

const oneOf =
  <T extends string>(known: readonly T[]) =>
  (value: string): T =>
    known.find((word) => word === unquote(unwrap(value)).toLowerCase().replace(/[ -]/g, '_')) ??
    refuse(`Use one of: ${known.join(', ')}.`);

const toCount = (value: string): number =>
  /^\d+$/.test(unwrap(value)) ? Number(unwrap(value)) : refuse('Write a whole number.');

function toDate(value: string): string {
  const day = /^(\d{4}-\d\d-\d\d)([T ].*)?$/.exec(unquote(unwrap(value)))?.[1];
  return day && new Date(day).toJSON()?.startsWith(day)
    ? day
    : refuse('Write the date as YYYY-MM-DD.');
}

/** `a\.b`, "a\.b" or /a\.b/i, in back-ticks or not. Several in back-ticks are alternatives. */
function toPattern(value: string): RegExp {
  const isList = /^`[^`]+`((,\s*|,?\s+or\s+|\s+)`[^`]+`)+$/.test(value);
  const text = isList
    ? value
        .split('`')
        .filter((_, at) => at % 2)
        .join('|')
    : unwrap(value);
  if (!text) refuse('Write a regular expression.');
  if (text === value && /^`|(?<!\\)`$/.test(text))
    refuse('Put back-ticks at both of its ends or at neither. To match one, write \\x60.');
  if (text === value && /\s(#\s|\/\/|<!--|\/\*)\s*\S/.test(text))
    refuse('It seems to end in a comment. Put the pattern alone in back-ticks.');
  const [, literal, flags] =
    /^\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([gimsu]*)$/.exec(text) ?? [];
  try {
    // With `g`, a match would start where the last line's ended.
    return new RegExp(literal ?? unquote(text), flags?.replace('g', ''));
  } catch (error) {
    refuse(`${messageOf(error)}.`);
  }
}

/** "a, b", "a/** b/**", "`a` `b`" or `["a", "b"]`. A comma inside braces belongs to its glob. */
function toGlobs(value: string): string[] {
  if (value.split('`').length % 2 === 0) refuse('Close its back-tick.');
  const list = value.replace(/^\[(.*[,"'`/*].*)\]$/, '$1').replace(/([`"'])\s+(?=[`"'])/g, '$1,');
  const globs = (list.match(/(?:\{[^}]*\}|[^,;])+/g) ?? []).flatMap((item) => {
    const glob = item
      .trim()
      .replace(/^[`"'\u201c\u2018]+|[`"'\u201d\u2019]+$/g, '')
      .trim();
    const words = glob.match(/(?:\{[^}]*\}|\S)+/g) ?? [];
    if (words.length < 2 || words.every((word) => word.includes('*'))) return words;
    // `src lib` may be two folders or one, and only quotes tell which.
    return /^["'\u201c\u2018]/.test(item.trim()) ? [glob] : [glob, ...words];
  });
  return globs.length > 0 ? globs : refuse('List globs, parted by commas.');
}
