import fs from 'node:fs';
import { LRUCache } from 'lru-cache';
import { type Format, type ReportFile, sniffFormat } from './report-files';
import { GateError } from '../support/errors';
import { relativeInside } from '../support/files';
import { LIMITS, MEGABYTE } from '../support/limits';
import { decodeText } from '../support/text';
import { parseGoProfile } from './formats/go';
import { parseIstanbul } from './formats/istanbul';
import { parseLcov } from './formats/lcov';
import { Malformed, type ReportEntry } from './formats/model';
import { parseXml } from './formats/xml';

const parsed = new LRUCache<string, ReportEntry[]>({ maxSize: 32 * MEGABYTE });

/** A damaged file may not show its format, so its name speaks for it. */
export const formatOf = (file: string): Format | undefined =>
  sniffFormat(file) ?? (file.endsWith('.json') ? 'istanbul' : undefined);

export function parseReport(text: string, format: Format | undefined): ReportEntry[] {
  if (text.trim() === '') throw new Malformed('it is empty');
  switch (format) {
    case undefined:
      throw new Malformed(
        'it is not Istanbul JSON, LCOV, Cobertura, Clover, JaCoCo or a Go profile',
      );
    case 'istanbul':
      return parseIstanbul(text);
    case 'lcov':
      return parseLcov(text);
    case 'go':
      return parseGoProfile(text);
    default:
      return parseXml(text, format);
  }
}

/** Both this and an entry's `measure` throw a `GateError` that names the file. */
export function readReport({ file, root }: ReportFile): ReportEntry[] {
  const name = relativeInside(root, file) ?? file;
  const { size, mtimeMs, ctimeMs } = fs.statSync(file);
  if (size > LIMITS.reportBytes)
    throw new GateError(
      `The coverage report ${name} is over the limit of ${LIMITS.reportBytes / MEGABYTE} MB. Split it into shards, or write LCOV.`,
    );
  const guarded = <T>(read: () => T): T => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      throw new GateError(
        `The coverage report ${name} cannot be read: ${error.message}. Run the tests again to write it anew, or delete it.`,
        { path: name },
      );
    }
  };

  const key = `${file} ${size} ${mtimeMs} ${ctimeMs}`;
  const entries =
    parsed.get(key) ??
    guarded(() => parseReport(decodeText(fs.readFileSync(file)), formatOf(file))).map((entry) => ({
      ...entry,
      measure: () => guarded(() => entry.measure()),
    }));
  parsed.set(key, entries, { size: size + 1 });
  return entries;
}
