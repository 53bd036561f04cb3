import type { Place, TextEdit } from '../findings/finding';
import { LooseLineMap } from '../git/loose-line-map';
import { once } from '../support/once';

export type Lines = Record<'covered' | 'partial' | 'uncovered', number[]>;

export const mapLines = (lines: Lines | undefined, to: (lines: number[]) => number[]): Lines => ({
  covered: to(lines?.covered ?? []),
  partial: to(lines?.partial ?? []),
  uncovered: to(lines?.uncovered ?? []),
});

/** Carries places from one text of a file to another: staged to saved, saved to the buffer. */
export class Carrier {
  private readonly map?: LooseLineMap;
  private readonly texts = once(() => [this.from.split('\n'), this.to.split('\n')] as const);

  constructor(
    private readonly from: string,
    private readonly to: string,
  ) {
    if (from !== to) this.map = new LooseLineMap(from, to);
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
    const [start, end] = [this.shiftOf(place.line), this.shiftOf(last)];
    if (start === undefined || end === undefined || moved.end_line !== this.forward(last))
      return { ...moved, column: undefined, end_column: undefined };
    const { column, end_column } = place;
    return {
      ...moved,
      column: column && Math.max(1, column + start),
      end_column: end_column && Math.max(1, end_column + end),
    };
  }

  /** How far a line was indented. Undefined where more than that was done to it. */
  private shiftOf(line: number): number | undefined {
    const [from, to] = this.texts();
    const [was, is] = [from[line - 1], to[(this.forward(line) ?? 0) - 1]];
    return is !== undefined && was?.trimStart() === is.trimStart()
      ? is.length - was.length
      : undefined;
  }

  /** Undefined where the lines that it replaces were edited. The end of the file is always there. */
  edit(edit: TextEdit): TextEdit | undefined {
    if (edit.line !== endOf(this.from).line || edit.column !== endOf(this.from).column) {
      const carried = this.keeps(edit) ? this.place(edit) : undefined;
      return carried?.column === undefined ? undefined : carried;
    }
    const { line, column } = endOf(this.to);
    return { ...edit, line, column, end_line: line, end_column: column };
  }

  /** An edited line has no state. */
  lines(lines: Lines | undefined): Lines {
    return mapLines(lines, (list) => list.flatMap((line) => this.forward(line) ?? []));
  }
}

function endOf(text: string): { line: number; column: number } {
  return { line: text.split('\n').length, column: text.length - text.lastIndexOf('\n') };
}
