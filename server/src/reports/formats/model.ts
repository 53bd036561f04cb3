export interface Span {
  line: number;
  /** 0-based. */
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Statement extends Span {
  ran: boolean;
}

export interface Branch {
  line: number;
  /** Names the same arm in another shard. Formats that only count arms have one key a line. */
  key: string;
  taken: boolean;
  span?: Span;
}

/** What one report says of one file, in the line numbers of the text it measured. */
export interface Measurement {
  /** From formats that list lines. */
  lines: Map<number, boolean>;
  /** From Istanbul JSON. They nest. */
  statements: Statement[];
  /** From Go. They span comments and braces, and neighbours share a line. */
  blocks: Statement[];
  branches: Branch[];
  /** Whether any function that starts on a line was called. */
  calls: Map<number, boolean>;
}

export interface ReportEntry {
  /** As the report spells it. */
  path: string;
  /** Folders that a relative path may start from. */
  sources?: string[];
  /** Deferred, since most files of a report are never asked about. */
  measure(): Measurement;
}

/** The text is not a whole report. The message says how. */
export class Malformed extends Error {}

export const emptyMeasurement = (): Measurement => ({
  lines: new Map(),
  statements: [],
  blocks: [],
  branches: [],
  calls: new Map(),
});

export function markLine(lines: Map<number, boolean>, line: number, ran: boolean): void {
  lines.set(line, ran || (lines.get(line) ?? false));
}

/** Counts may be negative or in exponent form, where a tool overflowed or merged badly. */
export function numberOf(text: unknown, what: string): number {
  const value =
    typeof text === 'number' || (typeof text === 'string' && text.trim() !== '')
      ? Number(text)
      : NaN;
  if (!Number.isFinite(value)) throw new Malformed(`${what} is not a number`);
  return value;
}
