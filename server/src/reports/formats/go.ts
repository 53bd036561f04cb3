import { emptyMeasurement, Malformed, type ReportEntry, type Statement } from './model';

export function parseGoProfile(text: string): ReportEntry[] {
  const files = new Map<string, Map<string, Statement>>();
  for (const [row] of text.matchAll(/\S.*/g)) {
    // Profiles that were joined repeat their header.
    if (row.startsWith('mode:')) continue;
    const colon = row.lastIndexOf(':');
    const match = /^((\d+)\.(\d+),(\d+)\.(\d+)) (\d+) (\d+)\s*$/.exec(row.slice(colon + 1));
    if (!match || colon < 1) throw new Malformed(`"${row.slice(0, 60)}" is not a block`);
    const [line = 0, column = 0, endLine = 0, endColumn = 0, statements, hits] = match
      .slice(2)
      .map(Number);
    const path = row.slice(0, colon);
    const blocks = files.get(path) ?? new Map<string, Statement>();
    files.set(path, blocks);
    // With -coverpkg a block repeats for each test package.
    const ran = hits !== 0 || (blocks.get(match[1]!)?.ran ?? false);
    if (statements)
      blocks.set(match[1]!, { line, column: column - 1, endLine, endColumn: endColumn - 1, ran });
  }
  return [...files].map(([path, blocks]) => ({
    path,
    measure: () => ({ ...emptyMeasurement(), blocks: [...blocks.values()] }),
  }));
}
