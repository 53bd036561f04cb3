import fs from 'node:fs';
import path from 'node:path';
import type { Suite } from '../runners/adapter';
import { eventReader } from '../runners/events';
import { runSuite, type SuiteResult } from '../runners/run-suite';
import { Cancelled, GateError } from '../support/errors';
import { discard } from '../support/files';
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
}

export interface Bench {
  /** The repository's own folder. */
  home: string;
  /** The copy that holds the mutants. */
  root: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export interface TrialRequest {
  /** Test files from the root, the most promising first. Undefined for all. */
  files?: string[];
  /** The one mutant that is on from the start. With none, the run notes which tests reach which. */
  mutant?: { id: number; isHot: boolean };
  /** The mutants that Vitest tries within that run. */
  live?: number[];
  /** Called as events come. True ends the run. */
  isEnough?: (events: MutationEvent[]) => boolean;
}

const POLL_MS = 25;

/** One run of a suite on the instrumented copy. */
export async function trial(
  bench: Bench,
  suite: Suite,
  { files, mutant, live, isEnough }: TrialRequest,
): Promise<{ result: SuiteResult; events: MutationEvent[] }> {
  // Beside the copy, so that it is cleared with it if the gate is killed.
  const parent = fs.mkdtempSync(path.join(path.dirname(bench.root), 'trial-'));
  // Vitest 3 refuses a reporter from outside the project, unless it is in a node_modules.
  const folder = path.join(parent, 'node_modules', 'gatepost');
  fs.mkdirSync(folder, { recursive: true });
  const place = (name: string): string => path.join(folder, name);
  const plan = { live, root: bench.root, files: files ?? [] };
  fs.writeFileSync(place('switch.cjs'), mutantSwitch);
  fs.writeFileSync(place('vitest-setup.mjs'), vitestSetup);
  fs.writeFileSync(place('vitest-runner.mjs'), vitestRunner);
  fs.writeFileSync(place('plan.json'), JSON.stringify(plan));
  fs.writeFileSync(place('events.jsonl'), '');
  const options = suite.env?.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? '';
  const env = {
    ...suite.env,
    NODE_OPTIONS: `--require ${JSON.stringify(place('switch.cjs'))} ${options}`.trim(),
    GATEPOST_MUTATION: folder,
    GATEPOST_MUTANT: mutant ? `${mutant.id} ${Number(mutant.isHot)}` : '',
  };

  const events: MutationEvent[] = [];
  const read = eventReader<MutationEvent>(place('events.jsonl'));
  const take = (): void => read().forEach((event) => events.push(event));
  const enough = new AbortController();
  const timer = setInterval(() => {
    take();
    if (isEnough?.(events)) enough.abort();
  }, POLL_MS);
  try {
    const result = await runSuite(
      { ...suite, env },
      {
        ...bench,
        only: files,
        bail: mutant !== undefined,
        reporter: place('vitest-setup.mjs'),
        signal: AbortSignal.any([enough.signal, ...(bench.signal ? [bench.signal] : [])]),
      },
    );
    if (bench.signal?.aborted) throw new Cancelled();
    if ('problem' in result) throw new GateError(result.problem);
    take();
    return { result, events };
  } finally {
    clearInterval(timer);
    discard(parent);
  }
}
