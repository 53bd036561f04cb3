import {
  emptyMeasurement,
  Malformed,
  markLine,
  type Measurement,
  numberOf,
  type ReportEntry,
  type Span,
} from './model';

interface Range {
  start?: { line?: number; column?: number | null };
  end?: { line?: number; column?: number | null };
}

interface FileData {
  path?: string;
  /** Older Istanbul and some mergers wrap each file in this. */
  data?: FileData;
  statementMap: Record<string, Range | null>;
  s: Record<string, unknown>;
  branchMap?: Record<
    string,
    { type?: string; line?: number; loc?: Range; locations?: Range[] } | null
  >;
  b?: Record<string, unknown>;
  fnMap?: Record<string, { loc?: Range } | null>;
  f?: Record<string, unknown>;
}

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

export function parseIstanbul(text: string): ReportEntry[] {
  let files: unknown;
  try {
    files = JSON.parse(text);
  } catch {
    throw new Malformed('it is not complete JSON');
  }
  if (!isObject(files)) throw new Malformed('it is not a JSON object');
  // `jest --json` holds the same map under this key.
  const map = 'coverageMap' in files && isObject(files.coverageMap) ? files.coverageMap : files;
  return Object.entries(map as Record<string, FileData | null>).map(([key, value]) => {
    const data = value?.data ?? value;
    if (!data || !isObject(data.statementMap) || !isObject(data.s))
      throw new Malformed(`its entry ${key} has no statements`);
    return { path: typeof data.path === 'string' ? data.path : key, measure: () => measure(data) };
  });
}

function measure(data: FileData): Measurement {
  const measurement = emptyMeasurement();
  for (const [id, range] of Object.entries(data.statementMap)) {
    const span = spanOf(range);
    if (span)
      measurement.statements.push({
        ...span,
        ran: numberOf(data.s[id], `the count of statement ${id}`) > 0,
      });
  }
  for (const [id, branch] of Object.entries(data.branchMap ?? {})) {
    const counts = data.b?.[id];
    const whole = spanOf(branch?.loc);
    const line = whole?.line ?? branch?.line;
    if (!branch || !line || !Array.isArray(counts)) continue;
    counts.forEach((count, arm) => {
      // The arms of `if` and `switch` are statements, whose own lines tell what did not run.
      const span = /^(if|switch)$/.test(String(branch.type))
        ? undefined
        : spanOf(branch.locations?.[arm]);
      const mark = { key: `${line}:${whole?.column}:${arm}`, taken: Number(count) > 0 };
      const startsBelow = span && span.line !== line;
      measurement.branches.push({ ...mark, line, span: startsBelow ? undefined : span });
      if (startsBelow) measurement.branches.push({ ...mark, line: span.line, span });
    });
  }
  for (const [id, entry] of Object.entries(data.fnMap ?? {})) {
    const line = spanOf(entry?.loc)?.line;
    if (line) markLine(measurement.calls, line, data.f?.[id] !== 0);
  }
  return measurement;
}

function spanOf(range: Range | null | undefined): Span | undefined {
  const line = range?.start?.line;
  if (typeof line !== 'number') return undefined;
  return {
    line,
    column: Math.max(0, Number(range?.start?.column) || 0),
    endLine: Number(range?.end?.line) || line,
    endColumn: Number(range?.end?.column ?? Infinity),
  };
}
