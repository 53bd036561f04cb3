import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Circumstances, FeedbackLog, FeedbackRecord } from '../evidence/feedback-log';
import { noteOutcome } from '../evidence/results';
import type { TestFailure } from '../findings/finding';
import type { Repository } from '../git/repository';
import type { Snapshot } from '../git/snapshot';
import type { TreeContent } from '../git/working-tree';
import type { Tree } from '../sandbox/contents';
import { execute, type Execution, type Outcome } from '../sandbox/execute';
import type { Places } from '../sandbox/places';
import { Cancelled } from '../support/errors';
import { redact } from '../support/redact';
import { plural } from '../support/text';
import { workspaceOf } from '../workspace/workspace';
import { isLack, type Lack, type ScriptLine, type Suite } from './adapter';
import { script } from './adapters/script';
import type { Build } from './builds';
import { pathIn } from './events';
import { JAVASCRIPT } from './node-tools';
import { buildsFor, notBuilt, productsOf, stoppedBy } from './preparation';
import { runSuite, type Selection, type SuiteResult } from './run-suite';
import { plainEnvironment, ScriptEnvironments } from './script-environment';
import { watchReports } from './written-reports';

export type ProgressEvent =
  | { kind: 'started'; name: string; command: string }
  /** Whole lines of a command's output, with secrets redacted. */
  | { kind: 'output'; name: string; text: string }
  /** One more test file has finished. `text` says so in words: "3 of 12 test files finished". */
  | { kind: 'files'; name: string; done: number; total?: number; text: string };

export interface TrialContext {
  repository: Repository;
  places: Places;
  log: FeedbackLog;
  /** The target's files, and their identity. */
  target: Snapshot;
  content: TreeContent;
  timeoutSeconds: number;
  taskId?: string;
  signal?: AbortSignal;
  onStart?: Execution['onStart'];
  onProgress?: (event: ProgressEvent) => void;
}

export interface Trial {
  name: string;
  /** As the log and the progress name it. Without one, the trial is silent. */
  command?: string;
  /** From the repository root. */
  folder: string;
  /** By default the target, which runs in place where it can. Any other runs in the copy. */
  tree?: Tree;
  /** These come first, and only in the copy. */
  builds?: Build[];
  before?: ScriptLine[];
}

/** Where a trial runs, and who listens. */
export interface Place extends Pick<
  Execution,
  'signal' | 'onOutput' | 'onStart' | 'env' | 'timeoutSeconds'
> {
  root: string;
  onFile: (done: number, total?: number) => void;
  /** The builds and earlier steps that failed. */
  failed: Map<ScriptLine, Outcome>;
}

export type Tried<Result> = Result & { root: string; isInPlace: boolean };

/** Everything that the gate runs is a trial: a tree, a command and an observer. */
export class Trials {
  readonly places: Places;
  private readonly environments: ScriptEnvironments;
  /** A step before the tests may start a service, so what it left serves this run alone. */
  private readonly id = randomUUID();

  constructor(private readonly context: TrialContext) {
    this.places = context.places;
    this.environments = new ScriptEnvironments(context.repository.root);
  }

  /** Does `work` on the trial's tree. It is done again in the copy if the working tree changes under it. */
  async perform<Result extends object>(
    trial: Trial,
    work: (place: Place) => Promise<Result>,
  ): Promise<Tried<Result>> {
    const { signal, onStart, onProgress, timeoutSeconds } = this.context;
    const { name, command, tree, builds = [], before = [] } = trial;
    const tell = (event: ProgressEvent): void => void (command && onProgress?.(event));
    const listeners: Omit<Place, 'root'> = {
      ...{ signal, onStart, timeoutSeconds, failed: new Map() },
      onOutput: (text) => tell({ kind: 'output', name, text }),
      onFile(done, total) {
        const count = total
          ? `${done} of ${plural(total, 'test file')}`
          : plural(done, 'test file');
        tell({ kind: 'files', name, done, total, text: `${count} finished` });
      },
    };
    const start = async (place: Place): Promise<Result> => {
      if (signal?.aborted) throw new Cancelled();
      tell({ kind: 'started', name, command: redact(command ?? '') });
      const result = await work(place);
      if (!signal?.aborted) return result;
      // A cancelled run says nothing about the content, and must not hide an earlier result.
      if (!tree && 'outcome' in result)
        await this.context.log.append(result.outcome as Outcome, {
          ...(await this.about(trial)),
          content: undefined,
        });
      throw new Cancelled();
    };

    if (!tree && builds.length + before.length === 0) {
      const done = await this.places.inPlace((root) => start({ ...listeners, root }));
      if (done) return { ...done, root: this.context.repository.root, isInPlace: true };
    }
    const wanted = tree ?? (await this.places.target());
    return this.places.inCopy(
      wanted,
      async (copy) => {
        const { stamp } = await this.places.surroundings();
        const workspace = workspaceOf(this.context.target);
        return productsOf(
          { builds, before, workspace, tree: wanted, stamp, runId: this.id },
          async (step) => {
            const { failed } = listeners;
            if (before.some((earlier) => failed.has(earlier))) return false;
            tell({ kind: 'started', name, command: redact(step.line) });
            const outcome = await this.line(step, { ...listeners, ...copy });
            if (outcome.exitCode !== 0) failed.set(step, outcome);
            return outcome.exitCode === 0;
          },
        );
      },
      async (copy) => ({
        ...(await start({ ...listeners, ...copy })),
        root: copy.root,
        isInPlace: false,
      }),
    );
  }

  /** Runs a line of a package's script, as its package manager would. */
  async line(line: ScriptLine, place: Place, more?: Partial<Execution>): Promise<Outcome> {
    const env = await this.environments.of(line, place);
    return execute({
      ...place,
      env,
      command: line.line,
      cwd: path.join(place.root, line.folder),
      ...more,
    });
  }

  /** Runs a suite, after the builds that it reads and the steps that come before it. */
  async suite(
    suite: Suite,
    options: Selection & Pick<Trial, 'tree' | 'command'> & Pick<Place, 'timeoutSeconds'> = {},
  ): Promise<Tried<SuiteResult | Lack>> {
    const home = this.context.repository.root;
    const { name, folder, before } = suite;
    // Nothing tells what a script that the gate cannot read would write.
    const tree =
      options.tree ?? (suite.adapter === script ? await this.places.target() : undefined);
    const builds =
      suite.adapter.language === JAVASCRIPT
        ? buildsFor(workspaceOf(this.context.target), suite)
        : [];
    const result = await this.perform(
      { ...options, name, folder, tree, builds, before },
      async (place) => {
        const failed = before?.find((step) => place.failed.has(step));
        if (failed) return stoppedBy(failed, place.failed.get(failed)!, name);
        const env =
          suite.adapter.language === JAVASCRIPT
            ? await this.environments.of(suite, place)
            : { ...plainEnvironment(), ...place.env };
        const result = await runSuite(suite, {
          ...{ ...place, ...options, home, env },
          watchReports:
            suite.adapter === script
              ? () => watchReports(this.context.target, place.root, [])
              : undefined,
        });
        // Tests that pass with no output to read did not need the build.
        const [unbuilt] = place.failed;
        return unbuilt && !isLack(result) && result.outcome.exitCode !== 0
          ? notBuilt(...unbuilt)
          : result;
      },
    );

    const stray = isLack(result) ? undefined : result.events.find((event) => event.stray)?.stray;
    if (!stray) return result;
    if (this.places.copyPackages()) return this.suite(suite, options);
    const problem = `${name} loaded ${pathIn(home, stray)} from the working tree, and not from the gate's copy of what is judged. Make the path that leads there relative.`;
    return { root: result.root, isInPlace: false, problem };
  }

  /** Adds a run on the target to the feedback log. */
  async record(
    trial: Trial,
    { outcome, failures, isInPlace }: Tried<{ outcome: Outcome; failures?: TestFailure[] }>,
  ): Promise<FeedbackRecord> {
    const { absent } = await this.places.surroundings();
    const isRelevant = outcome.exitCode !== 0 && !isInPlace && absent.length > 0;
    const record = await this.context.log.append(outcome, {
      ...(await this.about(trial)),
      failures,
      absentPaths: isRelevant ? absent.slice(0, 20) : undefined,
    });
    noteOutcome(this.context.repository.evidenceDir, trial.name, record);
    return record;
  }

  private async about({ name, command = name, folder }: Trial): Promise<Circumstances> {
    const { repository, content, taskId } = this.context;
    return { command, content, taskId, cwd: folder || '.', branch: await repository.branch() };
  }
}
