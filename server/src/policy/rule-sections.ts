import { didYouMean, isSlipFor } from '../support/nearest';
import type { ErrorList } from './errors';
import {
  RULE_CATEGORIES,
  RULE_CHECKS,
  RULE_KEYS,
  RULE_SEVERITIES,
  type RuleKey,
} from './rule-kinds';

/** A heading of rules.md, with the settings and the prose below it. */
export interface Section {
  name: string;
  line: number;
  level: number;
  fields: Map<RuleKey, { value: string; line: number; lastLine: number }>;
  prose: string[];
  /** A key was refused, so one that seems missing may only be misspelt. */
  hasUnknownKey?: boolean;
}

const SETTING =
  /^([-*+\u2022]\s*|\d+[.)]\s+)?[*_`]*([a-z][\w -]*?)[*_`]*\s*[:=](?:(?:\*\*|__)(?=\s))?\s*(.*)$/i;
const WITHOUT_COLON = /^([-*+\u2022]\s+)(\w+)\s+(\S+)$/;
const SETTING_WORDS: string[] = [
  ...RULE_SEVERITIES,
  ...RULE_CATEGORIES,
  ...Object.keys(RULE_CHECKS),
];

export const unwrap = (value: string): string =>
  /^(`+) ?(.+?) ?\1$/.exec(value.trim())?.[2] ?? value.trim();

const isKey = (word: string): word is RuleKey => RULE_KEYS.includes(word as RuleKey);
const isSettingValue = (value: string): boolean =>
  SETTING_WORDS.includes(unwrap(value).toLowerCase()) || /^\S*(\*\/|\/\*|\*\.)\S*$/.test(value);

export function splitSections(text: string, errors: ErrorList): Section[] {
  const sections: Section[] = [];
  const hidden = new Hidden(errors);
  const rawLines = text.split(/\r\n?|\n/);
  const lines = rawLines.map((line) => line.trim());
  lines.forEach((content, index) => {
    const line = index + 1;
    if (hidden.takes(content, line)) return;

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

    if (!content || /^[-=*_]+$/.test(content)) return;
    const list = [section?.fields.get('paths'), section?.fields.get('with')].find(
      (field) => field?.lastLine === line - 1,
    );
    const nested = /^\s+[-*+]\s+([^:]+)$/.exec(rawLines[index]!)?.[1];
    if (list && nested) Object.assign(list, { value: `${list.value},${nested}`, lastLine: line });
    else if (!readSetting(content, line, section, errors)) section?.prose.push(content);
  });
  hidden.end();
  return sections;
}

/** Examples in code fences, and rules in comments, are not in force. */
class Hidden {
  private open?: { mark: string; line: number };

  constructor(private readonly errors: ErrorList) {}

  takes(content: string, line: number): boolean {
    const [, mark, rest = ''] = /^(```+(?=[^`]*$)|~~~+|<!--)(.*)$/.exec(content) ?? [];
    const { open } = this;
    if (open && open.mark !== '<!--' && mark?.startsWith(open.mark) && !rest) this.open = undefined;
    else if (mark && (!open || mark === open.mark)) {
      // The end of this one would pass for the end of the one before.
      this.end();
      this.open = { mark, line };
    }
    if (this.open?.mark === '<!--' && content.includes('-->')) this.open = undefined;
    return !!(open ?? mark);
  }

  end(): void {
    if (!this.open) return;
    const { mark, line } = this.open;
    const [what, closer] = mark === '<!--' ? ['comment', '-->'] : ['code fence', mark];
    this.errors.add(
      line,
      `this ${what} is not closed, and hides the rules below. End it with ${closer}.`,
    );
  }
}

/** Markdown's comment after any value, and a program's after one in back-ticks. */
const withoutComment = (value: string): string =>
  value.replace(/(?<=\S)\s+<!--[^`]*-->$/, '').replace(/(?<=^`.*`)\s+(#|\/\/)[^`]*$/, '');

/** False for prose. A line that looks like a setting is kept or refused. */
function readSetting(
  content: string,
  line: number,
  section: Section | undefined,
  errors: ErrorList,
): boolean {
  const bare = WITHOUT_COLON.exec(content);
  const [, bullet, name = '', value = ''] =
    SETTING.exec(content) ?? (bare && isSettingValue(bare[3]!) && isKey(bare[2]!) ? bare : []);
  const key = name.toLowerCase().replace(/[ -]/g, '_');
  const isInRule = section !== undefined && (section.level > 1 || section.fields.size > 0);
  if (isKey(key)) {
    // Above the rules, "Owner: the platform team" is a sentence about the file.
    if (!isInRule && ['owner', 'origin'].includes(key)) return false;
    if (!section) errors.add(line, 'this belongs to no rule. Put a `## name` heading above it.');
    else if (section.fields.has(key))
      errors.add(line, `"${key}" is given twice in the rule "${section.name}". Keep one.`);
    else section.fields.set(key, { value: withoutComment(value), line, lastLine: line });
    return true;
  }

  if (!key || !isInRule) return false;
  const isAmongSettings = bullet && !name.includes(' ') && section.prose.length === 0;
  // Below the description, "- Example: …" is prose and "- severty: warn" is not.
  const looksLikeOne =
    (bullet || name === key) && (isSlipFor(key, RULE_KEYS) || isSettingValue(value));
  if (!isAmongSettings && !looksLikeOne) return false;
  section.hasUnknownKey = true;
  errors.add(
    line,
    `unknown key "${name}" in the rule "${section.name}".${didYouMean(key, RULE_KEYS)}`,
  );
  return true;
}
