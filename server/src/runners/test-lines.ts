import type { ChangedFile } from '../git/change';
import { splitLines } from '../support/text';

// Where a test stands in its file, in any language. Lines are 1-based.

/** By its title, within its groups; or by its function's name in Python and Go. */
export function lineOfTitle(text: string | undefined, name: string): number | undefined {
  const lines = splitLines(text ?? '');
  const find = (title: string, from: number): number => {
    const own = new RegExp(`\\b(def|class|func) ${/^\w+/.exec(title)?.[0] ?? '\\0'}\\b`);
    const quoted = [...`'"\``].map((quote) => quote + title + quote);
    return lines.findIndex(
      (line, at) => at >= from && (quoted.some((one) => line.includes(one)) || own.test(line)),
    );
  };
  // AVA has no groups, so there the whole name may be one title.
  let at = name ? find(name, 0) : -1;
  if (name.includes(' > ') && !lines[at]?.includes(name)) {
    let from = 0;
    for (const title of name.split(' > ')) from = Math.max(from, (at = find(title, from)));
  }
  return at < 0 ? undefined : at + 1;
}

/** The lines of the test that starts at `line`: those indented below it, and the one that closes it. */
export function extentOf(text: string, line: number): number[] {
  const lines = splitLines(text);
  const indentOf = (at: number): number => (lines[at - 1] ?? '.').search(/\S/);
  const closes = (at: number): boolean => /^\s*[)\]}`]/.test(lines[at - 1] ?? '');
  // A formatter may put a long title on a line of its own.
  const first = /\($/.test(lines[line - 2] ?? '') ? line - 1 : line;
  const extent = [first];
  for (let at = first + 1; at <= lines.length; at++) {
    const indent = indentOf(at);
    if (indent >= 0 && indent <= indentOf(first) && !(indent === indentOf(first) && closes(at)))
      break;
    if (indent >= 0) extent.push(at);
  }
  return extent;
}

/** Whether the change adds, edits or deletes a line of that test. Undefined where it is not found. */
export function touchesTest(
  file: ChangedFile,
  text: string,
  test: { name: string; line?: number },
): boolean | undefined {
  if (file.status === 'added') return true;
  const line = test.line ?? lineOfTitle(text, test.name);
  if (line === undefined) return undefined;
  const extent = extentOf(text, line);
  const before = extent.map((at) => file.lineMap().backward(at));
  return before.includes(undefined) || before.at(-1)! - before[0]! !== extent.at(-1)! - extent[0]!;
}
