/** What an adapter knows of its runner's options. Each pattern matches an option's name. */
export interface OptionRules {
  /** Options that take the next word. */
  one: RegExp;
  /** Options that take every word up to the next option. */
  many?: RegExp;
  /** Options that the gate sets itself: watching, reporting, measuring, updating snapshots. */
  dropped: RegExp;
}

export interface Arguments {
  /** In the order given, without the dropped options. */
  all: string[];
  /** Without the operands too. */
  options: string[];
  /** Words that belong to no option, which choose tests. */
  operands: string[];
  /** The names of the options that were kept. */
  names: string[];
}

/** A word after an unknown option stays beside it, and counts as an operand too: it may be either. */
export function readArguments(args: readonly string[], rules: OptionRules): Arguments {
  const read: Arguments = { all: [], options: [], operands: [], names: [] };
  for (let at = 0; at < args.length;) {
    const word = args[at++]!;
    if (!word.startsWith('-')) {
      read.all.push(word);
      read.operands.push(word);
      continue;
    }
    const name = word.split('=')[0]!;
    const group = [word];
    const most = rules.many?.test(name) ? Infinity : Number(name === word && rules.one.test(name));
    while (group.length <= most && args[at]?.startsWith('-') === false) group.push(args[at++]!);
    if (/^(true|false)$/.test(args[at] ?? '')) group.push(args[at++]!);
    if (rules.dropped.test(name) || word === '--') continue;
    read.all.push(...group);
    read.options.push(...group);
    read.names.push(name);
  }
  return read;
}

/** A pattern for option names, written without their dashes and in either of their spellings. */
export const optionNames = (names: string): RegExp =>
  new RegExp(`^--?(${names.trim().replaceAll('-', '-?').split(/\s+/).join('|')})$`, 'i');

// cmd.exe takes 8,191 characters, and a version manager's `node.cmd` goes through it.
const LONGEST_COMMAND = 7000;

export const fitsCommandLine = (words: readonly string[]): boolean =>
  words.reduce((length, word) => length + word.length + 3, 0) <= LONGEST_COMMAND;
