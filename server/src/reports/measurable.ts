import path from 'node:path';
import { packageOf, readLoosely } from '../workspace/manifests';
import type { Snapshot } from '../git/snapshot';
import {
  isCode,
  isDeclaration,
  isFixture,
  isModule,
  isScript,
  isTest,
} from '../support/file-kinds';
import { globMatcher, normalizeGlob, type PathMatcher } from '../support/globs';

const CONFIGURATION = /\.config\.[^/]+$|(^|\/)\.[^/]+$/;
// Runners never measure their own set-up files, and stories are run by a person.
const TEST_SUPPORT =
  /\.stories\.[^/]+$|(^|\/)((jest|vitest|tests?|global)[.-]?(setup|teardown)|setup[.-]?(tests?|jest|vitest))\.[^/]+$/i;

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

/** Leaves out tests, declarations, configuration, build output and the policy's exclusions. */
export function measurableIn(snapshot: Snapshot, exclude: string[]): PathMatcher {
  const isExcluded = globMatcher(exclude);
  const outDirs = new Map<string, string | undefined>();
  const isBuilt = (file: string): boolean => {
    const { home, top } = topFolderOf(snapshot, file);
    if (!outDirs.has(home))
      outDirs.set(home, outDirOf(snapshot, path.posix.join(home, 'tsconfig.json')));
    const outDir = outDirs.get(home);
    return (
      ['dist', 'build', 'out'].includes(top) ||
      (outDir !== undefined && outDir !== (home || '.') && file.startsWith(`${outDir}/`))
    );
  };
  return (file) =>
    isCode(file) &&
    !(
      isTest(file) ||
      isFixture(file) ||
      isDeclaration(file) ||
      CONFIGURATION.test(file) ||
      TEST_SUPPORT.test(file) ||
      isExcluded(file) ||
      isBuilt(file)
    );
}

function outDirOf(snapshot: Snapshot, tsconfig: string, depth = 5): string | undefined {
  type Tsconfig = { extends: unknown; compilerOptions: { outDir?: unknown } };
  const { extends: parent, compilerOptions } = readLoosely<Tsconfig>(snapshot, tsconfig);
  const beside = (name: string): string =>
    path.posix.join(path.posix.dirname(tsconfig), normalizeGlob(name).replace('**', '.'));
  if (typeof compilerOptions?.outDir === 'string') return beside(compilerOptions.outDir);
  return typeof parent === 'string' && depth > 0
    ? outDirOf(snapshot, beside(parent).replace(/(\.json)?$/, '.json'), depth - 1)
    : undefined;
}
