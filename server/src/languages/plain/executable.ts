import { blankComments } from './comments';
import { splitLines } from '../../support/text';
import type { Executable } from '../executable-lines';

const MARKUP = /\.(vue|svelte|astro)$/;

const NOT_A_STATEMENT = [
  /^[\s()[\]{};,]*(end|else|finally|try|do|begin|default)?[\s:{]*$/,
  /^(import|package|using|use|namespace|#include)\s|^from\s+\S+\s+import\s/,
  /^case\b.*(:|->\s*\{?)$/,
  /^@[\w.]+(\(.*)?$/,
  /^(async\s+)?def\s.*[:(,]$|^def\s+[\w.?!]+(\(.*\))?$/,
  /^(func|(pub(\(\w+\))?\s+)?(async\s+)?fn|(export\s+)?(async\s+)?function)\b.*[{(,]$/,
  /^([a-z]+\s+)*(class|interface|enum|record|struct|trait|impl|module)\s+[A-Z_<][^;=]*$/,
  /^type\s+\w/,
  // A method header of the C family: at least a type or modifier, a name, and parameters.
  /^(?!(return|new|throw|else|if|for|while|switch|try|go|defer|await|yield|case)\b)([\w<>[\],.?]+\s+){1,8}\w+\s*\([^;=]*\)\s*(throws\s[\w\s,.]+)?\{$/,
  /^\)\s*(->.*)?[:{]$/,
];

/** Declarations that span lines, and the line that ends each. */
const BLOCKS: [start: RegExp, end: RegExp][] = [
  [/^(import|const|type)\s*\($|^from\s+\S+\s+import\s*\([^)]*$/, /\)$/],
  [/^type\s+\w+.*\b(struct|interface)\s*\{$/, /^\}$/],
  [/^(async\s+)?def\s.*[(,]$|^func\s.*[(,]$/, /[:{]$/],
];

/**
 * The lines that look like statements, for languages that Gatepost cannot parse. Where a report
 * lists the file, the report has the last word on which of them can execute.
 */
export function textExecutable(text: string, file: string): Executable {
  const executable: Executable = new Map();
  const original = splitLines(text);
  let blockEnd: RegExp | undefined;
  let ignoredIndent: number | undefined;

  splitLines(blankComments(MARKUP.test(file) ? blankMarkup(text) : text, file)).forEach(
    (raw, index) => {
      const line = raw.trim();
      if (line === '') return;
      const indent = raw.search(/\S/);
      if (ignoredIndent !== undefined && indent > ignoredIndent) return;
      ignoredIndent = /pragma:\s*no cover|LCOV_EXCL_LINE/i.test(original[index] ?? '')
        ? indent
        : undefined;
      if (blockEnd) {
        if (blockEnd.test(line)) blockEnd = undefined;
        return;
      }
      // A long line is data, and would only slow the patterns.
      const isShort = line.length < 500;
      blockEnd = BLOCKS.find(([start]) => isShort && start.test(line))?.[1];
      if (
        blockEnd ||
        ignoredIndent !== undefined ||
        (isShort && NOT_A_STATEMENT.some((pattern) => pattern.test(line)))
      )
        return;
      executable.set(index + 1, { lines: [index + 1], isAlwaysListed: false });
    },
  );
  return executable;
}

/** The text with spaces for the markup around its scripts. Bindings in a template do run. */
function blankMarkup(text: string): string {
  const isBinding = /\{\{.*\}\}|\s(v-|[:@])\w[\w.:-]*=/;
  return text.replace(/(?:^|<\/script>)[^]*?(?:<script\b[^>]*>|$)/g, (markup) =>
    markup.replace(/[^\n]+/g, (line) => (isBinding.test(line) ? line : ' '.repeat(line.length))),
  );
}
