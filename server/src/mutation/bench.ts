import path from 'node:path';
import { isLack, type Suite } from '../runners/adapter';
import type { SuiteResult } from '../runners/run-suite';
import type { Tried, Trials } from '../runners/trials';
import { type Confine, systemSandbox } from '../sandbox/confinement';
import type { Tree } from '../sandbox/contents';
import { GateError } from '../support/errors';
import { discard, listFolder } from '../support/files';
import { unique } from '../support/maps';
import { temporaryFolder } from '../support/temporary';
import guard from './injected/guard.cjs?raw';
import mutantSwitch from './injected/switch.cjs?raw';
import vitestRunner from './injected/vitest-runner.mjs?raw';
import vitestSetup from './injected/vitest-setup.mjs?raw';

/** What the scripts in injected/ tell the gate, one JSON line each. */
export interface MutationEvent {
  /** This mutant's code ran. The negative of a file's first mutant says that the file was loaded. */
  hit?: number;
  file?: string;
  test?: string;
  /** This mutant's code runs very often, even when it is off. */
  hot?: number;
  /** From Vitest: the test files that will run, from the root, and which of them speaks. */
  order?: string[];
  rank?: number;
  trying?: number;
  tried?: number;
  /** How long the file's tests take. */
  baselineMs?: number;
  /** The file is finished. By mutant: the test that killed it, or null. */
  verdicts?: Record<number, string | null>;
  /** The file fails with no mutant on. */
  isBroken?: boolean;
  /** A connection was made to this host or socket. */
  host?: string;
  /** What the guard did not allow, to follow "they". */
  refused?: string;
}

export const refusalsIn = (events: MutationEvent[]): string[] =>
  unique(events.flatMap(({ refused }) => refused ?? []));

export interface BenchRequest {
  /** Test files from the root, the most promising first. Undefined for all. */
  files?: string[];
  /** The one mutant that is on from the start. With none, the run notes which tests reach which. */
  mutant?: { id: number; isHot: boolean };
  /** The mutants that Vitest tries within that run. */
  live?: number[];
  /** The only hosts that may be reached. Without them, the run notes which are. */
  hosts?: string[];
  /** The system's sandbox leaves the network open. */
  isOnline: boolean;
  timeoutSeconds?: number;
  /** Called as events come. True ends the run. */
  isEnough?: (events: MutationEvent[]) => boolean;
}

const HELPERS = {
  'guard.cjs': guard,
  'switch.cjs': mutantSwitch,
  'vitest-setup.mjs': vitestSetup,
  'vitest-runner.mjs': vitestRunner,
};
// What runners keep in the temporary folder, by a digest of the text that it was made from.
const RUNNER_CACHE = /^(jest(_\w+)?|node-compile-cache|tsx-\w+)$/;

/** Where mutants run: the copy, restored before each run, and a temporary folder. Nothing else may change. */
export class Bench {
  private readonly temporary = temporaryFolder();

  private constructor(
    private readonly trials: Trials,
    private readonly tree: Tree,
    private readonly confine?: Confine,
  ) {}

  /** `texts` are the files that hold the mutants. */
  static async open(trials: Trials, texts: Map<string, string>): Promise<Bench> {
    return new Bench(trials, { ...(await trials.places.target()), texts }, await systemSandbox());
  }

  get hasSandbox(): boolean {
    return this.confine !== undefined;
  }

  async run(
    suite: Suite,
    { files, mutant, live, hosts, isOnline, timeoutSeconds, isEnough }: BenchRequest,
  ): Promise<{ result: Tried<SuiteResult>; events: MutationEvent[] }> {
    const { temporary, confine, tree } = this;
    for (const { name } of listFolder(temporary))
      if (!RUNNER_CACHE.test(name)) discard(path.join(temporary, name));
    const result = await this.trials.suite(suite, {
      ...{ tree, only: files, bail: mutant !== undefined },
      ...(timeoutSeconds && { timeoutSeconds }),
      addition: {
        helpers: HELPERS,
        preloads: ['switch.cjs'],
        reporter: 'vitest-setup.mjs',
        request: {
          ...{ mutant, live, hosts, temporary, files: files ?? [] },
          isSealed: this.hasSandbox && !isOnline,
        },
        env: {
          ...{ TMPDIR: temporary, TEMP: temporary, TMP: temporary },
          npm_config_cache: path.join(temporary, 'npm'),
        },
        wrap(command, folders) {
          const words = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
          return (
            confine?.(words, { writable: [...folders, temporary], isOffline: !isOnline }) ?? command
          );
        },
        isEnough: (events) => isEnough?.(events as MutationEvent[]) ?? false,
      },
    });
    if (isLack(result)) throw new GateError(result.problem);
    return { result, events: result.events as MutationEvent[] };
  }

  close(): void {
    discard(this.temporary);
  }
}
