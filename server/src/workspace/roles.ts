import { isCode, isManifest, isScript, isVendored } from '../support/file-kinds';
import { isTsconfig } from './paths';

export type Role =
  /** Program text in any language, declaration files included. */
  | 'source'
  | 'test'
  /** Code that only serves tests: set-up files, mocks, stories. */
  | 'test-support'
  /** What tests read: fixture folders, snapshots, and data among tests. */
  | 'fixture'
  /** Manifests, `*.config.*` and dot files. */
  | 'config'
  | 'built'
  | 'vendored'
  /** Anything else that is no program text: documents, templates, styles, images. */
  | 'data';

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'));

const FIXTURE = /(^|\/)(__)?(fixtures?|testdata|snapshots__)(__)?\//;
const TEST = anyOf(
  /(^|\/)(__tests__|tests?)\//,
  /\.(test|spec)(-d)?\.[^/]+$|[.-](cy|e2e|e2e-spec)\.[cm]?[jt]sx?$/,
  /_test\.(go|py|rb)$|_spec\.rb$/,
  /(^|\/)(test_[^/]*|tests)\.py$/,
  /[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|php|swift)$/,
);
const TEST_SUPPORT = anyOf(
  /(^|\/)__mocks__\/|(^|\/)conftest\.py$|\.stories\.[^/]+$/,
  /(^|\/)((jest|vitest|tests?|global)[.-]?([sS]etup|[tT]eardown)|setup[.-]?([tT]ests?|[jJ]est|[vV]itest))\.[^/]+$/,
);
const CONFIG = /\.config\.[^/]+$|(^|\/)\.[^/]+$/;

/** Names that tests go by, but so does source: `src/spec/grammar.ts`, `commands/test.ts`. */
export const MAYBE_TEST = /(^|\/)((e2e|specs?|cypress)\/|test\.[cm]?[jt]sx?$)/;
export const DECLARES_TESTS = /^(describe|it|test|suite)(\.\w+)*\s*[(`]/m;
export const NAMES_A_RUNNER =
  /['"](vitest|@jest\/globals|mocha|ava|node:test|bun:test|@playwright\/test)['"]/;

/** What a path alone suggests. Only `Workspace.roleOf` knows better, and is what others ask. */
export function roleByName(path: string): Role {
  if (isVendored(path)) return 'vendored';
  if (FIXTURE.test(path)) return 'fixture';
  if (isManifest(path) || isTsconfig(path)) return 'config';
  const role = TEST_SUPPORT.test(path) ? 'test-support' : TEST.test(path) ? 'test' : undefined;
  if (role) return isCode(path) ? role : 'fixture';
  if (CONFIG.test(path)) return 'config';
  return isScript(path) || isCode(path) ? 'source' : 'data';
}

/** Whether a file is there for the tests alone. */
export const servesTests = (role: Role): boolean =>
  role === 'test' || role === 'test-support' || role === 'fixture';
