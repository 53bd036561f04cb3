import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { TestFailure } from '../findings/finding';
import { isVendored } from '../support/file-kinds';
import { readBytes, readText, relativeInside } from '../support/files';
import { redact } from '../support/redact';
import { compareText, splitLines } from '../support/text';

/** A failing test as a reporter saw it. Files are absolute paths or URLs. */
export interface RawFailure {
  name: string;
  /** The test's file. */
  file?: string;
  /** The test's own line, for when the stack does not pass through its file. */
  line?: number;
  stack?: string;
  message?: string;
  expected?: string;
  received?: string;
}

/** What the reporters in injected/ tell the gate, one JSON line each. */
export interface RunEvent {
  /** How many test files will run. */
  total?: number;
  /** A test file has finished. */
  finished?: string;
  failure?: RawFailure;
  /** A file below this folder that the report omits was loaded by no test. */
  measuredRoot?: string;
  /** The runner's own settings leave this file out of coverage. */
  excluded?: string;
  /** The runner cannot measure this file, so its silence means nothing. */
  unseen?: string;
  /** A file that is loaded before every test. */
  setup?: string;
  /** The runner's search for related tests cannot see a changed file. */
  isBlind?: boolean;
  /** The functions of the measured files that a test file called. */
  calls?: { test: string; functions: [file: string, name: string][] };
  /** A test started a process or a thread, so `calls` may lack some. */
  hasOffspring?: boolean;
  /** See `mayUseSpareCore` of a suite. */
  usesSpareCore?: boolean;
}

/** Reads the events that were added to a file since the last call. */
export function eventReader<Event = RunEvent>(file: string): () => Event[] {
  let offset = 0;
  return () => {
    if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) <= offset) return [];
    const bytes = readBytes(file)!;
    const end = bytes.lastIndexOf('\n') + 1;
    const lines = bytes.toString('utf8', offset, end).split('\n');
    offset = end;
    return lines.flatMap((line) => {
      try {
        return [JSON.parse(line) as Event];
      } catch {
        return [];
      }
    });
  };
}

/** The repository path of a file that a runner names; undefined outside the checkout. */
export function pathIn(root: string, file: string, system = path): string | undefined {
  try {
    const windows = system === path.win32;
    const place = file.startsWith('file:') ? fileURLToPath(file, { windows }) : file;
    // Vite marks a module that is no file with a NUL.
    return system.isAbsolute(place) && !place.includes('\0')
      ? relativeInside(root, place, system)?.normalize('NFC')
      : undefined;
  } catch {
    return undefined;
  }
}

// Enough to read, and a bound on the log however many tests fail.
const MOST_FAILURES = 100;
const LONGEST_TEXT = 1000;
const FRAME = /^\s*at (?:async )?(?:.*? \()?(.+?):(\d+):(\d+)\)?$/gm;

/** In a fixed order, with no secret and no path that differs from run to run. */
export function placeFailures(
  { root, folder }: { root: string; folder: string },
  raw: RawFailure[],
  system = path,
): TestFailure[] {
  const clean = (text: string): string => {
    const plain = stripVTControlCharacters(text).replaceAll(root + system.sep, '');
    const safe = redact(plain.slice(0, 4 * LONGEST_TEXT)).trim();
    return safe.length > LONGEST_TEXT ? `${safe.slice(0, LONGEST_TEXT)}…` : safe;
  };
  const failures = raw.map((failure): TestFailure => {
    const testFile = failure.file && pathIn(root, failure.file, system);
    const frames = [...stripVTControlCharacters(failure.stack ?? '').matchAll(FRAME)]
      .map(([, file, line, column]) => ({
        // Mocha shortens paths, from the folder that it runs in.
        path: pathIn(
          root,
          /^(\w{2,}:|<)/.test(file!) ? file! : system.resolve(root, folder, file!),
          system,
        ),
        line: Number(line),
        column: Number(column),
      }))
      .filter(({ path }) => path && !isVendored(path));
    const place = testFile
      ? (frames.find(({ path }) => path === testFile) ?? {
          path: testFile,
          line: failure.line ?? lineOfTitle(system.join(root, testFile), failure.name),
        })
      : frames[0];
    const { expected, received } = failure;
    return {
      name: clean(failure.name) || (testFile ?? 'outside any test'),
      ...place,
      message: clean((failure.message ?? '').split(/\n\s+at /)[0]!) || 'The test failed.',
      ...(expected !== undefined &&
        received !== undefined && { expected: clean(expected), received: clean(received) }),
    };
  });
  return [...new Map(failures.map((failure) => [JSON.stringify(failure), failure])).values()]
    .sort(
      (a, b) =>
        compareText(a.path ?? '', b.path ?? '') ||
        (a.line ?? 0) - (b.line ?? 0) ||
        compareText(a.name, b.name),
    )
    .slice(0, MOST_FAILURES);
}

/** Where a test is declared, for a failure that has no place of its own, such as a time-out. */
function lineOfTitle(file: string, name: string): number | undefined {
  const title = name.split(' > ').at(-1)!;
  const at = splitLines(readText(file) ?? '').findIndex((line) =>
    [...`'"\``].some((quote) => line.includes(quote + title + quote)),
  );
  return title && at >= 0 ? at + 1 : undefined;
}
