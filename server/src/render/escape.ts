// Control characters, and those that reorder text on screen.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** One line that a terminal shows and does not obey. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (char) => {
    if (char === '\t') return char;
    return char === '\n' ? '\\n' : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });

/** CI runners obey a log line that starts with `::`, or holds `##[`, whatever its indentation. */
export const inertInLogs = (line: string): string =>
  line.replace(/^(\s*:):/, '$1\u200b:').replace(/##(?=(vso)?\[)/g, '#\u200b#');

export const printableLines = (text: string): string[] => text.trimEnd().split('\n').map(printable);

export function markdownCode(text: string): string {
  const ticks = '`'.repeat(longestTicks(text) + 1);
  const padding = text.includes('`') ? ' ' : '';
  return `${ticks}${padding}${printable(text)}${padding}${ticks}`;
}

export function markdownBlock(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestTicks(text) + 1));
  return [fence + language, ...printableLines(text), fence].join('\n');
}

/** Plain text for a Markdown line. Its own `code spans` stay spans; nothing else is markup. */
export function markdownText(text: string): string {
  return text
    .split(/(?<!`)`([^`]+)`(?!`)/)
    .map((part, index) =>
      index % 2 === 1
        ? markdownCode(part)
        : printable(part)
            .replace(/[\\`*_[\]<>|~#&$!]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
            // No escape stops a forge from linking these, or from notifying whoever is named.
            .replace(/@|:(?=\/\/)|\bwww(?=\.)|#(?=\d)/g, '$&\u200b'),
    )
    .join('');
}

const longestTicks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
