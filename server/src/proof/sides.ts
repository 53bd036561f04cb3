import type { TestRunPart } from '../evidence/test-runs';
import { type ChangedFile, type Comparison, pathsOf } from '../git/change';
import type { Snapshot } from '../git/snapshot';
import { RUNNER_CONFIG } from '../runners/shortcut';
import { isDocument } from '../runners/test-plan';
import type { Tree } from '../sandbox/contents';
import { isManifest } from '../support/file-kinds';
import { readLoosely } from '../workspace/manifests';
import type { Manifest } from '../workspace/packages';
import { nameOf } from '../workspace/paths';
import { servesTests } from '../workspace/roles';
import { workspaceOf } from '../workspace/workspace';

/** A change, parted into what is tested and how. A manifest may be in both. */
export interface Parted extends Comparison {
  code: ChangedFile[];
  /** Tests, and their helpers, snapshots and fixtures. */
  tests: ChangedFile[];
  /** Files with a runner's settings. */
  settings: ChangedFile[];
}

const RUNNER_KEYS = ['jest', 'ava', 'mocha'];

const keysOf = (side: Snapshot, path: string, isWanted: (key: string) => boolean): object =>
  Object.fromEntries(
    Object.entries(readLoosely<Manifest>(side, path)).filter(([key]) => isWanted(key)),
  );
const isRunnerKey = (key: string): boolean => RUNNER_KEYS.includes(key);

/** What a file that Python's tools share says to pytest. */
const pytestPart = (side: Snapshot, path: string): string | undefined =>
  /^(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(nameOf(path))
    ? side
        .read(path)
        ?.split(/^(?=\[)/m)
        .filter((part) => /^\[(tool[.:])?pytest\b/.test(part))
        .join('')
        .trim() || undefined
    : undefined;

export function part(comparison: Comparison, runs: TestRunPart[]): Parted {
  const { base, target, files } = comparison;
  const parted: Parted = { ...comparison, code: [], tests: [], settings: [] };
  const ran = new Set(runs.flatMap(({ testFiles = [] }) => testFiles));
  for (const file of files) {
    const { path, oldPath, status } = file;
    const workspace = workspaceOf(status === 'deleted' ? base : target);
    const differs = (isWanted: (key: string) => boolean): boolean =>
      JSON.stringify(keysOf(base, oldPath, isWanted)) !==
      JSON.stringify(keysOf(target, path, isWanted));
    // Tests inside a source file cannot be parted from it.
    const isTest =
      (ran.has(path) || workspace.mayHoldTests(path)) &&
      !workspace.snapshot.read(path)?.includes('import.meta.vitest');
    if (
      isTest ||
      servesTests(workspace.roleOf(path)) ||
      (status === 'renamed' && workspaceOf(base).mayHoldTests(oldPath))
    )
      parted.tests.push(file);
    else if (
      RUNNER_CONFIG.test(nameOf(path)) ||
      pytestPart(base, oldPath) !== pytestPart(target, path)
    )
      parted.settings.push(file);
    else if (isManifest(path) && status === 'modified') {
      if (differs(isRunnerKey)) parted.settings.push(file);
      if (differs((key) => !isRunnerKey(key) && !/^(scripts|devDependencies|version)$/.test(key)))
        parted.code.push(file);
    } else if (!isDocument(workspace, path)) parted.code.push(file);
  }
  return parted;
}

/** The code of one side, with the tests and the runners' settings of the other. */
export function crossed(
  { tests, settings }: Parted,
  code: { tree: Tree; snapshot: Snapshot },
  other: { tree: Tree; snapshot: Snapshot },
  rewritten: [path: string, text: string][],
): Tree {
  const files = new Map(code.tree.files);
  const texts = new Map(rewritten);
  for (const path of [...tests, ...settings].flatMap(pathsOf)) {
    const entry = other.tree.files.get(path);
    if (isManifest(path) && settings.some((file) => file.path === path)) {
      const own = keysOf(code.snapshot, path, (key) => !isRunnerKey(key));
      texts.set(path, JSON.stringify({ ...own, ...keysOf(other.snapshot, path, isRunnerKey) }));
    } else if (entry) files.set(path, entry);
    else files.delete(path);
  }
  return { ...code.tree, files, texts };
}
