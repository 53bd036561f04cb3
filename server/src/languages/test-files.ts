import type { Snapshot } from '../git/snapshot';
import type { TestCase } from './typescript/tests/read-tests';
import type { RunnerSettings } from './typescript/tests/runner-settings';

/** The suites and tests that a script declares. */
export async function testsIn(snapshot: Snapshot, path: string): Promise<TestCase[]> {
  const { parse } = await import('./typescript/parse');
  const { readTests } = await import('./typescript/tests/read-tests');
  const tree = parse(snapshot, path);
  return tree ? readTests(tree, path) : [];
}

/** What a runner's config, or a manifest, says of which tests run. Undefined where there is no such file. */
export async function runnerSettingsIn(
  snapshot: Snapshot,
  path: string,
): Promise<RunnerSettings | undefined> {
  const { parse } = await import('./typescript/parse');
  const { readRunnerSettings } = await import('./typescript/tests/runner-settings');
  const tree = parse(snapshot, path);
  return tree && readRunnerSettings(tree, /(jest|ava)\.config|\.mocharc/.test(path));
}
