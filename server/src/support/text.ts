import { createHash } from 'node:crypto';

/** The encoding that a byte-order mark, or UTF-16's zero bytes among ASCII, gives away. */
export function encodingOf(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return 'utf-8';
}

/** Text as it is compared everywhere: decoded, with no byte-order mark and with LF line ends. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replaceAll('\r\n', '\n');
}

/** The lines of a text; a final newline ends the last line and starts none. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export const digest = (...parts: (string | Uint8Array)[]): string =>
  parts.reduce((hash, part) => hash.update(part).update('\0'), createHash('sha256')).digest('hex');

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Orders by code unit, so that reports do not depend on the locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** "a, b, c and 4 more" */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** As git and editors count lines. The compiler also breaks them at U+2028 and U+2029. */
export const lineStartsOf = (text: string): number[] => [
  0,
  ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1),
];

/** The text, with those of `lines` that it lacks at its end. */
export const withLines = (text: string, lines: readonly string[]): string =>
  text.replace(/[^\n]$/, '$&\n') +
  lines.flatMap((line) => (text.includes(line) ? [] : [`${line}\n`])).join('');
