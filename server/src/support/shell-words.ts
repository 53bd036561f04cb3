import { parse } from 'shell-quote';
import { digest } from './text';

/** A word as a POSIX shell needs it, so that it stays one word and stays text. */
export const quoteWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** The words of a plain command; undefined where the shell would do more than split them. */
export function wordsOf(command: string, platform = process.platform): string[] | undefined {
  try {
    const escape = platform === 'win32' ? '^' : '\\';
    const parts = parse(command, (name) => ({ op: name }), { escape });
    const words = parts.map((part) =>
      typeof part === 'object' && 'pattern' in part ? part.pattern : part,
    );
    return words.every((word) => typeof word === 'string') && !command.includes('\n')
      ? words
      : undefined;
  } catch {
    return undefined;
  }
}

/** Equal for a shell line and for the arguments that are its words. */
export function commandKey(command: string | readonly string[]): string {
  const words = typeof command === 'string' ? (wordsOf(command) ?? command) : command;
  return digest(JSON.stringify(words)).slice(0, 16);
}

export const commandText = (command: string | readonly string[]): string =>
  typeof command === 'string' ? command : command.map(quoteWord).join(' ');
