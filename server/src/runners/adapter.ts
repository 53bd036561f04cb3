import type { Obstacle } from '../evidence/test-runs';
import type { Workspace } from '../workspace/workspace';
import type { RunEvent } from './events';

/** How a package's script calls a runner. */
export interface Call {
  /** The runner's own arguments. */
  args: string[];
  /** Those of `args` that a shell would expand. */
  globs?: string[];
  env?: Record<string, string>;
  /** Options of the `node` that starts it. */
  nodeFlags?: string[];
  /** A package whose program stands in for `node`, such as tsx. */
  loader?: string;
  /** The options of a c8 or nyc in front of it. */
  coverageFlags?: string[];
}

/** A shell line of a package's script. */
export interface ScriptLine {
  /** From the repository root. */
  folder: string;
  script: string;
  line: string;
  isBuild?: boolean;
}

/** The tests of one package under one runner. */
export interface Suite extends Call {
  adapter: Adapter;
  /** From the repository root. */
  folder: string;
  /** Unique in the repository: `jest`, `vitest (packages/api)`. */
  name: string;
  /** The command of the script that calls the runner. */
  line?: string;
  /** The script that it comes from, if any does. */
  script?: string;
  /** What comes first in that script, and in a script above that hands over to it. */
  before?: ScriptLine[];
  /** Why it is this runner, to follow "because". */
  reason: string;
}

export interface LaunchRequest {
  suite: Suite;
  /** The repository's own folder, where dependencies are installed. */
  home: string;
  /** The checkout to run in: `home`, or a copy. */
  root: string;
  /** An empty folder outside the checkout, for helpers and raw reports. */
  work: string;
  /** The environment of the run. */
  env?: NodeJS.ProcessEnv;
  /** Files to measure, from the root. With none, the tests run without coverage. */
  measure: string[];
  /** Absolute. A shortcut: only the tests that reach these files need run. */
  relatedTo?: string[];
  /** Absolute. Only these test files need run. */
  only?: string[];
  /** Stop at the first failure, where the runner can. */
  bail?: boolean;
  /** A further reporter for Vitest, by its path. */
  reporter?: string;
  /** The runner has refused the gate's helpers: do without them. */
  isUnaided?: boolean;
}

export type Lack = Obstacle;

export interface Launch {
  /** A program and its arguments, or a shell line. It runs in the suite's folder. */
  command: string | string[];
  env?: NodeJS.ProcessEnv;
  /** Files to write into `work` first, by name. */
  helpers?: Record<string, string>;
  /** What the runner prints when the project's settings keep it from loading a helper. */
  refusal?: RegExp;
  /** Whether it took the shortcut of `relatedTo`. */
  isShortcut?: boolean;
  /** Those of `helpers` that every Node process of the run loads first. */
  preloads?: string[];
  /**
   * A report's name in `work`; or V8's raw counts, which the gate has every Node process write
   * (`v8`), or which a helper writes to `work/v8` (`v8-by-helper`). Beside a report that
   * `isPartial`, every process writes them too.
   */
  coverage?: { report: string; isPartial?: boolean } | 'v8' | 'v8-by-helper';
  /** What coverage needs and does not have. The tests run all the same. */
  lack?: Lack;
  /** What is known before it runs. */
  events?: RunEvent[];
  /** Reads a line of its output, for a runner that takes no reporter. */
  readLine?: (line: string) => RunEvent[];
}

/** All that the gate knows about one test runner. */
export interface Adapter {
  name: string;
  /** The files of its language. */
  language: RegExp;
  /** It can run only the tests that are related to some files. */
  findsRelated?: boolean;
  /** Its test files run in one process, so one can make another fail. */
  sharesProcess?: boolean;
  /** It has no coverage of its own, so c8's and nyc's settings say what is measured. */
  usesV8?: boolean;
  /** Recognises a command of a `test` script. `program` has no folder and no extension. */
  isCalled?(program: string, args: string[], nodeFlags: string[]): boolean;
  /** Why a folder without a `test` script uses this runner, if it does. */
  detect?(workspace: Workspace, folder: string): Detection | undefined;
  /** The command to run, or why there can be none. It runs none of the repository's code. */
  launch(request: LaunchRequest): Promise<Launch | Lack>;
}

export interface Detection {
  reason: string;
  /** A dependency alone, which yields to a runner that a folder above names. */
  isWeak?: boolean;
}

export const isLack = <Other extends object>(one: Other | Lack): one is Lack => 'problem' in one;
