import { FORMATS, type ReportFile } from './report-files';
import { GateError } from '../support/errors';
import { once } from '../support/once';
import type { ReportEntry } from './formats/model';
import type { PathMatcher } from './match-paths';
import { formatOf, readReport } from './read-report';

// One run writes its formats within moments; a later file is another run.
const SAME_RUN_MS = 10_000;
// For more files than this, matching every path of a report once is quicker.
const MOST_SEARCHES = 20;

export interface Source {
  report: ReportFile;
  /** A poorer format beside a richer one. It is asked only what the richer cannot answer. */
  isTwin: boolean;
  /** Found by the gate itself, and older than the base commit. It must block nothing. */
  isForgotten: boolean;
  /** By repository path. Reads the report on first use. */
  files(): Map<string, ReportEntry[]>;
  entriesOf(path: string): ReportEntry[] | undefined;
}

export interface SourceOptions {
  /** Reports written before this time are forgotten. */
  forgottenBefore?: number;
  /** The gate's own run: an empty report is what Jest writes when no source was loaded. */
  mayBeEmpty?: boolean;
  /** The user named each file, so each counts, and each must be readable. */
  areNamed?: boolean;
}

export function openSources(
  reports: ReportFile[],
  matcher: PathMatcher,
  options: SourceOptions = {},
): Source[] {
  const ranked = reports.map((report) => {
    const format = formatOf(report.file);
    return { report, rank: format ? FORMATS.indexOf(format) : FORMATS.length };
  });
  return ranked.map(({ report, rank }) => {
    const isTwin = ranked.some(
      (other) =>
        other.rank < rank &&
        other.report.folder === report.folder &&
        other.report.modified > report.modified - SAME_RUN_MS &&
        !options.areNamed,
    );
    const isForgotten = report.modified < (options.forgottenBefore ?? -Infinity);
    const mayFail = isTwin || isForgotten || (options.mayBeEmpty && report.size === 0);
    const read = once((): ReportEntry[] => {
      try {
        return readReport(report);
      } catch (error) {
        if (mayFail && error instanceof GateError) return [];
        throw error;
      }
    });
    const files = once(() => matcher.match(report, read()));
    let searches = 0;
    const entriesOf = (path: string): ReportEntry[] | undefined =>
      (++searches <= MOST_SEARCHES ? matcher.search(report, read(), path) : undefined) ??
      files().get(path);
    return { report, isTwin, isForgotten, files, entriesOf };
  });
}

/** The share of listed lines that ran, over the files that are measured; null where there are none. */
export function totalPercent(
  sources: Source[],
  isMeasurable: (file: string) => boolean,
): number | null {
  const usable = sources.filter((source) => !source.isForgotten);
  const paths = new Set(usable.flatMap((source) => [...source.files().keys()]));
  let all = 0;
  let ran = 0;
  for (const file of [...paths].filter(isMeasurable)) {
    const listing = usable.filter((source) => source.files().has(file));
    const richest = listing.filter((source) => !source.isTwin);
    const lines = new Map<number, boolean>();
    const mark = (line: number, didRun: boolean): unknown =>
      lines.set(line, didRun || lines.get(line) === true);
    for (const entry of (richest.length > 0 ? richest : listing).flatMap(
      (source) => source.files().get(file) ?? [],
    )) {
      const measurement = entry.measure();
      measurement.lines.forEach((didRun, line) => mark(line, didRun));
      for (const statement of measurement.statements) mark(statement.line, statement.ran);
      for (const block of measurement.blocks)
        for (let line = block.line; line <= Math.min(block.endLine, block.line + 100_000); line++)
          mark(line, block.ran);
    }
    all += lines.size;
    lines.forEach((didRun) => (ran += Number(didRun)));
  }
  return all === 0 ? null : (100 * ran) / all;
}
