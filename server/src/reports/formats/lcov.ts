import {
  emptyMeasurement,
  Malformed,
  markLine,
  type Measurement,
  numberOf,
  type ReportEntry,
} from './model';

export function parseLcov(text: string): ReportEntry[] {
  const entries: ReportEntry[] = [];
  let open: { path: string; start: number } | undefined;
  let end = 0;
  for (const match of text.matchAll(/^[ \t]*(?:SF:(.*)|end_of_record)/gm)) {
    end = match.index + match[0].length;
    if (match[1] !== undefined) {
      if (open) break;
      open = { path: match[1].trim(), start: end };
    } else if (open) {
      const body = text.slice(open.start, match.index);
      entries.push({ path: open.path, measure: () => parseRecord(body) });
      open = undefined;
    }
  }
  if (open) throw new Malformed(`the record of ${open.path} has no end_of_record`);
  if (!/^\s*$/.test(text.slice(end).replace(/^[ \t]*#.*/gm, '')) || entries.length === 0)
    throw new Malformed('it ends in the middle of a record');
  return entries;
}

function parseRecord(body: string): Measurement {
  const measurement = emptyMeasurement();
  for (const [row, kind, rest = ''] of body.matchAll(/^[ \t]*(DA|BRDA):(.*)/gm)) {
    const what = `a field of "${row.slice(0, 60)}"`;
    const fields = rest.split(',');
    const line = numberOf(fields[0], what);
    if (kind === 'DA') markLine(measurement.lines, line, numberOf(fields[1], what) > 0);
    else {
      const count = fields.at(-1)?.trim();
      const taken = count !== '-' && numberOf(count, what) > 0;
      measurement.branches.push({ line, key: fields.slice(1, -1).join(), taken });
    }
  }
  const called = new Set(Array.from(body.matchAll(/^FNDA:0*[1-9]\d*,(.*)/gm), ([, name]) => name));
  const hasCounts = body.includes('FNDA:');
  for (const [, line, name] of hasCounts ? body.matchAll(/^FN:(\d+),(?:\d+,)?(.*)/gm) : [])
    markLine(measurement.calls, Number(line), called.has(name));
  return measurement;
}
