import { blankComments } from './comments';
import { declarationsOf } from './declarations';
import { splitLines } from '../../support/text';
import type { Executable } from '../executable-lines';

const MARKUP = /\.(vue|svelte|astro)$/;

/**
 * The lines that look like statements, for languages that Gatepost cannot parse. Where a report
 * lists the file, the report has the last word on which of them can execute.
 */
export function textExecutable(text: string, file: string): Executable {
  const executable: Executable = new Map();
  const original = splitLines(text);
  const { lines, blocks = [] } = declarationsOf(file);
  let blockEnd: RegExp | undefined;
  let ignoredIndent: number | undefined;

  splitLines(blankComments(MARKUP.test(file) ? blankMarkup(text) : text, file)).forEach(
    (raw, index) => {
      const line = raw.trim();
      if (line === '') return;
      const indent = raw.search(/\S/);
      if (ignoredIndent !== undefined && indent > ignoredIndent) return;
      const isLeftOut =
        /pragma:\s*no cover|LCOV_EXCL_LINE/i.test(original[index] ?? '') ||
        // Rust keeps its tests in the source file.
        /^\s*#\[(cfg\(test\)|test)\]/.test(original[index - 1] ?? '');
      ignoredIndent = isLeftOut ? indent : undefined;
      if (blockEnd) {
        if (blockEnd.test(line)) blockEnd = undefined;
        return;
      }
      // A long line is data, and would only slow the patterns.
      const isShort = line.length < 500;
      blockEnd = blocks.find(([start]) => isShort && start.test(line))?.[1];
      if (
        blockEnd ||
        ignoredIndent !== undefined ||
        (isShort && lines.some((pattern) => pattern.test(line)))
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
