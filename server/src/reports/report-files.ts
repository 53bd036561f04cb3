import fs from 'node:fs';
import path from 'node:path';
import { GateError } from '../support/errors';
import { listFolder, relativeInside } from '../support/files';
import { normalizeGlob } from '../support/globs';
import { decodeText } from '../support/text';

/** Richest first. */
export const FORMATS = ['istanbul', 'lcov', 'cobertura', 'clover', 'jacoco', 'go'] as const;
export type Format = (typeof FORMATS)[number];

export interface ReportFile {
  /** Absolute. */
  file: string;
  /** Where it was written, from the repository root; its relative paths start there or above. */
  folder: string;
  /** The root of the checkout in which the tests ran. */
  root: string;
  modified: number;
  size: number;
}

const USUAL_NAME =
  /^(coverage-final\.json|lcov\.info|clover\.xml|(cobertura|jacoco).*\.xml|cover(age)?\.(xml|out|lcov))$/i;
const POSSIBLE_NAME = /\.(json|info|lcov|xml|out|txt|cov|coverprofile|profile)$/i;
// Raw V8 data and the pages of HTML reports.
const SKIPPED_FOLDERS = ['tmp', '.tmp', 'lcov-report', 'html', 'node_modules'];

/** Tells the format from the start of a file. */
export function sniffFormat(file: string): Format | undefined {
  const bytes = Buffer.alloc(8192);
  const handle = fs.openSync(file, 'r');
  const head = decodeText(bytes.subarray(0, fs.readSync(handle, bytes))).trimStart();
  fs.closeSync(handle);
  if (head.startsWith('{'))
    return /"statementMap"|^\{\s*\}\s*$/.test(head) ? 'istanbul' : undefined;
  if (/^mode: *(set|count|atomic)/.test(head)) return 'go';
  if (!head.startsWith('<')) return /^\s*(TN|SF):/m.test(head) ? 'lcov' : undefined;
  if (/<report[\s>]/.test(head)) return 'jacoco';
  if (!/<coverage[\s>]/.test(head)) return undefined;
  return /<coverage[^>]*\sclover=|<project[\s>]/.test(head) ? 'clover' : 'cobertura';
}

function describe(root: string, file: string): ReportFile[] {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) return [];
  const folder = relativeInside(root, path.dirname(file)) ?? '';
  return [{ file, folder, root, modified: stat.mtimeMs, size: stat.size }];
}

function reportsBelow(root: string, folder: string, depth = 3): ReportFile[] {
  return listFolder(folder).flatMap((entry) => {
    const place = path.join(folder, entry.name);
    if (entry.isDirectory())
      return depth > 0 && !SKIPPED_FOLDERS.includes(entry.name)
        ? reportsBelow(root, place, depth - 1)
        : [];
    if (!POSSIBLE_NAME.test(entry.name)) return [];
    return describe(root, place).filter(() => USUAL_NAME.test(entry.name) || sniffFormat(place));
  });
}

const reportsAt = (root: string, place: string): ReportFile[] => [
  ...describe(root, place),
  ...reportsBelow(root, place),
];

/** The reports that the user named: files, or folders that hold some. */
export function namedReports(root: string, places: readonly string[]): ReportFile[] {
  return places.flatMap((place) => {
    const reports = fs.existsSync(place) ? reportsAt(root, fs.realpathSync.native(place)) : [];
    if (reports.length > 0) return reports;
    throw new GateError(
      `There is no coverage report at ${place}. Check the path, or run the tests with coverage first.`,
    );
  });
}

/** The reports at `coverage.reports`, or where that is empty in `coverage/` of each package. */
export async function findReports(
  root: string,
  packages: string[],
  configured: string[],
): Promise<ReportFile[]> {
  if (configured.length === 0)
    return packages.flatMap((folder) => reportsBelow(root, path.join(root, folder, 'coverage')));
  const { glob } = await import('tinyglobby');
  const places = await glob(configured.map(normalizeGlob), {
    cwd: root,
    absolute: true,
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    ignore: ['**/node_modules/**', '.git/**'],
  });
  const reports = places.sort().flatMap((place) => reportsAt(root, path.resolve(place)));
  return [...new Map(reports.map((report) => [report.file, report])).values()];
}
