import type { Range } from 'vscode-languageserver';
import type { Place } from '../findings/finding';
import { LineMap } from '../git/line-map';

export type Lines = Record<'covered' | 'partial' | 'uncovered', number[]>;

export const mapLines = (lines: Lines | undefined, to: (lines: number[]) => number[]): Lines => ({
  covered: to(lines?.covered ?? []),
  partial: to(lines?.partial ?? []),
  uncovered: to(lines?.uncovered ?? []),
});

/** Carries places from one text of a file to another: staged to saved, saved to the buffer. */
export class Carrier {
  private readonly map?: LineMap;

  constructor(from: string, to: string) {
    if (from !== to) this.map = new LineMap(from, to);
  }

  forward(line: number): number | undefined {
    return this.map ? this.map.forward(line) : line;
  }

  backward(line: number): number | undefined {
    return this.map ? this.map.backward(line) : line;
  }

  /** Whether every line of the place is still there, with nothing put between them. */
  keeps({ line, end_line = line }: Partial<Place>): boolean {
    if (line === undefined || end_line === undefined) return true;
    const start = this.forward(line);
    for (let at = line; at <= end_line; at++)
      if (start === undefined || this.forward(at) !== start + at - line) return false;
    return true;
  }

  /** A place whose lines were edited goes to the nearest lines, and loses its columns. */
  place<P extends Partial<Place>>(place: P): P {
    if (!this.map || place.line === undefined) return place;
    const last = place.end_line ?? place.line;
    const line = this.map.nearest(place.line);
    const moved = { ...place, line, end_line: Math.max(line, this.map.nearest(last)) };
    return this.forward(place.line) && this.forward(last)
      ? moved
      : { ...moved, column: undefined, end_column: undefined };
  }

  /** An edited line has no state. */
  lines(lines: Lines | undefined): Lines {
    return mapLines(lines, (list) => list.flatMap((line) => this.forward(line) ?? []));
  }
}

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
