import type { TestResult } from '../evidence/test-runs';
import type { ChangedFile } from '../git/change';
import type { Snapshot } from '../git/snapshot';
import { extentOf, lineOfTitle } from '../runners/test-lines';
import { isLeafTest } from '../runners/test-plan';
import { isCode, isModule } from '../support/file-kinds';
import { splitLines } from '../support/text';
import { roleByName } from '../workspace/roles';
import { workspaceOf } from '../workspace/workspace';

/**
 * The test files that a changed test, snapshot, helper or fixture bears on, among those that `runs`.
 * Undefined where it may bear on any, as a set-up file does.
 */
export function testFilesFor(
  side: Snapshot,
  path: string,
  runs: (path: string) => boolean,
): string[] | undefined {
  const workspace = workspaceOf(side);
  const file = path.replace(/__snapshots__\/(.+)\.snap$/, '$1');
  const users =
    isModule(file) || file.endsWith('.json')
      ? [...workspace.imports.dependents([file])].slice(1)
      : [];
  const isTest =
    isCode(file) && roleByName(file) !== 'fixture' && roleByName(file) !== 'test-support';
  if (isTest && (isLeafTest(file) || users.length === 0)) return runs(file) ? [file] : [];
  const importers = users.filter((user) => runs(user) && workspace.mayHoldTests(user));
  if (importers.length > 0 && roleByName(file) !== 'test-support') return importers;
  // A story, say, serves no test that the gate runs.
  return /\.stories\.|(^|\/)(e2e|cypress)\//.test(file) ? importers : undefined;
}

export const lineOf = (
  side: Snapshot,
  test: Pick<TestResult, 'name' | 'path' | 'line'>,
): number | undefined => test.line ?? lineOfTitle(side.read(test.path), test.name);

// Lines that may come with a new test and cannot weaken an old one, as Go's build tags can.
const FRAMING =
  /^\s*($|\/[/*](?! ?(go:|\+)build)|\*|#|import\b|from \S+ import|[)\]}]|describe\(|class \w+|[\w$]+,$|"[\w./-]+"$)/;

/** Whether the change only adds tests to this file, and so cannot have silenced one. */
export function onlyAddsTests(
  file: ChangedFile,
  base: Snapshot,
  target: Snapshot,
  tests: TestResult[],
): boolean {
  if (file.status !== 'modified') return file.status === 'added';
  const text = target.read(file.path) ?? '';
  const isKept = (line: string, at: number): boolean =>
    !!file.lineMap().forward(at + 1) || /^import\b/.test(line);
  const added = new Set(file.changedLines());
  const ofNewTests = new Set(
    tests
      .flatMap((test) => (test.path === file.path && lineOf(target, test)) || [])
      .map((line) => extentOf(text, line))
      .filter(([first]) => added.has(first!))
      .flat(),
  );
  const lines = splitLines(text);
  return (
    splitLines(base.read(file.oldPath) ?? '').every(isKept) &&
    [...added].every((line) => ofNewTests.has(line) || FRAMING.test(lines[line - 1]!))
  );
}
