import { append } from '../support/maps';
import { splitLines } from '../support/text';
import { LineMap } from './line-map';

const WORD = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\p{L}\p{N}_$]+|\S/gu;
// The most lines that a formatter is taken to spread one line over.
const MOST_WRAPPED = 40;

/** A line without what a formatter decides: white space, the kind of quote, a last comma or semicolon. */
export const withoutLayout = (line: string): string =>
  (line.match(WORD) ?? [])
    .map((word) => (/^'.*'$/.test(word) ? `"${word.slice(1, -1)}"` : word))
    .join(' ')
    .replace(/ [,;]$| ,(?= [)\]}])/g, '');

interface Side {
  /** Of the lines that have no counterpart yet, ascending. */
  keys: Map<number, string>;
  counterparts: Int32Array;
}

/** A `LineMap` that also follows a line which was moved, indented or wrapped anew. It needs no parser. */
export class LooseLineMap extends LineMap {
  constructor(oldText: string, newText: string) {
    super(oldText, newText);
    if (!this.toNew.includes(0) || !this.toOld.includes(0)) return;
    const [before, after] = [sideOf(oldText, this.toNew), sideOf(newText, this.toOld)];
    // First, since an argument on a line of its own looks like that of any other call.
    pairWrapped(before, after);
    pairWrapped(after, before);
    pairEqual(before, after);
  }
}

const sideOf = (text: string, counterparts: Int32Array): Side => ({
  keys: new Map(
    splitLines(text).flatMap((line, at) =>
      counterparts[at] ? [] : [[at + 1, withoutLayout(line)]],
    ),
  ),
  counterparts,
});

function settle(side: Side, line: number, counterpart: number): void {
  side.keys.delete(line);
  side.counterparts[line - 1] = counterpart;
}

/** By key, last line first. A lone bracket could be any other, so it is not listed. */
function linesByKey({ keys }: Side, keyOf = (key: string): string => key): Map<string, number[]> {
  const lines = new Map<string, number[]>();
  for (const [line, key] of [...keys].reverse())
    if (/[\p{L}\p{N}]/u.test(key)) append(lines, keyOf(key), line);
  return lines;
}

function pairEqual(before: Side, after: Side): void {
  const candidates = linesByKey(before);
  let last = 0;
  for (const [line, key] of after.keys) {
    last = after.counterparts[line - 2] || last;
    const lines = candidates.get(key) ?? [];
    while (lines.length > 0 && !before.keys.has(lines.at(-1)!)) lines.pop();
    const origin = before.keys.get(last + 1) === key ? last + 1 : lines.at(-1);
    if (!origin) continue;
    settle(before, origin, line);
    settle(after, line, origin);
  }
}

/** Pairs a line of `whole` with the lines of `spread` that hold its words. */
function pairWrapped(whole: Side, spread: Side): void {
  // Wrapping brings commas and parentheses with it.
  const bare = (key: string): string => key.replace(/[ ,()]/g, '');
  const candidates = linesByKey(whole, bare);
  const parts = new Map([...spread.keys].map(([line, key]) => [line, bare(key)]));
  for (const first of spread.keys.keys()) {
    let text = parts.get(first)!;
    for (let last = first + 1; text && last < first + MOST_WRAPPED; last++) {
      if (!spread.keys.get(last)) break;
      text += parts.get(last)!;
      const line = candidates.get(text)?.pop();
      if (!line) continue;
      settle(whole, line, first);
      for (let part = first; part <= last; part++) settle(spread, part, line);
      break;
    }
  }
}
