import type { Range } from 'vscode-languageserver';
import type { Place } from '../findings/finding';

/** Without columns, the range is the text of the place's lines; without lines, of the first line. */
export function rangeOf(place: Partial<Place>, lines: readonly string[] = []): Range {
  const clamp = (line: number): number => Math.max(0, Math.min(line, lines.length || line) - 1);
  const first = clamp(place.line ?? 1);
  const last = clamp(place.end_line ?? place.line ?? 1);
  const start = place.column ? place.column - 1 : Math.max(0, lines[first]?.search(/\S/) ?? 0);
  const end = place.end_column ? place.end_column - 1 : (lines[last]?.trimEnd().length ?? 0);
  return {
    start: { line: first, character: start },
    end: { line: last, character: last === first ? Math.max(start, end) : end },
  };
}
