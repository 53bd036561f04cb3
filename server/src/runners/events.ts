import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { TestResult } from '../evidence/test-runs';
import type { TestFailure } from '../findings/finding';
import { isVendored } from '../support/file-kinds';
import { readBytes, readText, relativeInside } from '../support/files';
import { redact } from '../support/redact';
import { compareText } from '../support/text';
import { lineOfTitle } from './test-lines';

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
  /** A child process may have run this file as code that cannot be mapped back to it. */
  untraced?: string;
  /** A file that is loaded before every test. */
  setup?: string;
  /** The runner's search for related tests cannot see a changed file. */
  isBlind?: boolean;
  /** Every test file that the runner would run with no shortcut. */
  listed?: string[];
  /** A test has passed or was skipped. One that is marked as failing vouches for nothing, so it counts as skipped. */
  test?: Pick<RawFailure, 'name' | 'file' | 'line'> & { isSkipped?: boolean };
  /** In a copy, this source file of the working tree was loaded. */
  stray?: string;
  /** A process read a measured file. Unless it later says `counted`, what ran there is not known. */
  loaded?: { file: string; pid: number };
  counted?: number;
}

/** A runner that fails for want of tests. Named, so that it can be told whose failure that is. */
export const NO_TESTS: RunEvent = {
  failure: { name: 'no test files', message: 'The runner found no test file.' },
};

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

const LONGEST_TEXT = 1000;
const FRAME = /^\s*at (?:async )?(?:.*? \()?(.+?):(\d+):(\d+)\)?$/gm;

export function cleaned(text: string, root: string): string {
  const plain = stripVTControlCharacters(text).replaceAll(root, '');
  const safe = redact(plain.slice(0, 4 * LONGEST_TEXT)).trim();
  return safe.length > LONGEST_TEXT ? `${safe.slice(0, LONGEST_TEXT)}…` : safe;
}

/** In a fixed order, with no secret and no path that differs from run to run. */
export function placeFailures(
  { root, folder }: { root: string; folder: string },
  raw: RawFailure[],
  system = path,
): TestFailure[] {
  const clean = (text: string): string => cleaned(text, root + system.sep);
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
          line: failure.line ?? lineOfTitle(readText(system.join(root, testFile)), failure.name),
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
  return [...new Map(failures.map((failure) => [JSON.stringify(failure), failure])).values()].sort(
    (a, b) =>
      compareText(a.path ?? '', b.path ?? '') ||
      (a.line ?? 0) - (b.line ?? 0) ||
      compareText(a.name, b.name),
  );
}

/** Each test that the runner named, once. */
export function placeTests(root: string, events: RunEvent[]): TestResult[] {
  const tests = new Map<string, TestResult>();
  for (const { test, failure } of events) {
    const { name = '', file = '', line } = test ?? failure ?? {};
    const place = pathIn(root, file);
    if (!name || !place) continue;
    const status = failure ? 'failed' : test?.isSkipped ? 'skipped' : 'passed';
    const one: TestResult = { name: cleaned(name, root + path.sep), path: place, status };
    const earlier = tests.get(keyOf(one));
    if (earlier?.status !== 'failed') tests.set(keyOf(one), { ...one, line: test && line });
  }
  return [...tests.values()].sort((a, b) => compareText(keyOf(a), keyOf(b)));
}

/** Equal for the same test in two runs. */
export const keyOf = ({ path, name }: { path?: string; name: string }): string => `${path} ${name}`;
