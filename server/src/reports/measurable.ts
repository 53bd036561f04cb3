import path from 'node:path';
import type { Snapshot } from '../git/snapshot';
import { isDeclaration, isModule, isScript } from '../support/file-kinds';
import { globMatcher, type PathMatcher } from '../support/globs';
import { packageOf } from '../workspace/manifests';
import { workspaceOf } from '../workspace/workspace';

const PROGRAM =
  /\.(py|go|rb|rs|java|kt|scala|groovy|cs|fs|vb|php|swift|dart|exs?|erl|hs|ml|clj|lua|pl|pm|r|jl|zig|c|cc|cpp|cxx|m|mm)$/i;

/** Source that tests are expected to run, even where no report lists its kind. */
export const isProgram = (file: string): boolean => isModule(file) || PROGRAM.test(file);

/** JavaScript and TypeScript are one kind, since one tool measures them all. */
export const kindOf = (file: string): string =>
  isScript(file) ? 'script' : path.posix.extname(file);

/** The first folder of the path within its package; '' for a file at the package's top. */
export function topFolderOf(snapshot: Snapshot, file: string): { home: string; top: string } {
  const home = packageOf(snapshot, file);
  const parts = file.slice(home ? home.length + 1 : 0).split('/');
  return { home, top: parts.length > 1 ? parts[0]! : '' };
}

/** Source, without declarations and the policy's exclusions. */
export function measurableIn(snapshot: Snapshot, exclude: string[]): PathMatcher {
  const isExcluded = globMatcher(exclude);
  const workspace = workspaceOf(snapshot);
  return (file) => !isDeclaration(file) && !isExcluded(file) && workspace.roleOf(file) === 'source';
}

/** The same and a little more, told without the compiler, so that a test run need not wait for it. */
export function mayBeMeasurableIn(snapshot: Snapshot, exclude: string[]): PathMatcher {
  const isMeasurable = measurableIn(snapshot, exclude);
  const isExcluded = globMatcher([...exclude, '**/*.{test,spec}.*']);
  return (file) =>
    isModule(file) ? !isDeclaration(file) && !isExcluded(file) : isMeasurable(file);
}
