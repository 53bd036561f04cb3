// After a test file has passed, runs it again in the same worker for each mutant that it reached,
// with the project's modules loaded afresh. That costs milliseconds where a new worker costs a second.
import fs from 'node:fs';
import path from 'node:path';

const { state } = process.gatepostMutant;
const { guard } = state;
const { folder } = guard;
const { readFileSync } = fs;
const { setImmediate } = globalThis;
const plan = JSON.parse(readFileSync(path.join(folder, 'plan.json'), 'utf8'));
const { startTests } = await import(plan.library);
const vitest = await import(`${plan.dist}index.js`);
const Base = vitest.TestRunner ?? (await import(`${plan.dist}runners.js`)).VitestTestRunner;

const tasksIn = (task) => [task, ...(task.tasks ?? []).flatMap(tasksIn)];
const nameOf = (task) =>
  task.suite && !('filepath' in task.suite) && task.suite.name
    ? `${nameOf(task.suite)} > ${task.name}`
    : task.name;
const failedIn = (file) =>
  tasksIn(file).findLast(({ result }) => result?.state === 'fail' && result.errors?.length);

export default class Runner extends Base {
  /** For each mutant, the tests that reach it. `undefined` stands for loading, and for `beforeAll`. */
  reach = new Map();
  hot = new Set();

  constructor(config) {
    super(config);
    state.onHit = (id, isHot) => {
      const { current } = this.workerState;
      const test = current?.type === 'test' && !current.concurrent ? current : undefined;
      this.reach.set(id, (this.reach.get(id) ?? new Set()).add(test));
      if (isHot) this.hot.add(id);
    };
  }

  async onAfterRunFiles(files) {
    await super.onAfterRunFiles?.(files);
    state.isProbing = false;
    // Here a mutant may change nothing at all, since nothing could be put back for the next.
    guard.isFrozen = true;
    for (const file of files) await this.tryMutants(file);
    guard.isFrozen = false;
    guard.effects = 0;
    state.isProbing = true;
    this.reach.clear();
  }

  async tryMutants(file) {
    const { filepath } = file;
    const rank = plan.order.indexOf(`${path.resolve(filepath)} ${this.config.name ?? ''}`);
    for (const [id, tests] of this.reach)
      for (const test of tests) state.emit({ hit: id, file: filepath, test: test && nameOf(test) });
    if (failedIn(file)) return state.emit({ rank, file: filepath, isBroken: true });

    // Such tests are tried with each mutant in a run of its own, on a restored copy.
    const hasEffects = guard.effects > 0;
    const verdicts = {};
    const controls = new Map();
    /** Whether these tests pass here without a mutant, as they may depend on others or on a fresh start. */
    const areRepeatable = async (ids) => {
      const key = String(ids);
      if (!controls.has(key)) controls.set(key, !(await this.replay(filepath, 0, ids)).killer);
      return controls.get(key);
    };
    let lastIds;
    for (const id of plan.live.filter((id) => this.reach.has(id))) {
      if (hasEffects) break;
      if (isKilledBefore(rank, id)) continue;
      const tests = [...this.reach.get(id)];
      let ids = tests.includes(undefined) ? undefined : tests.map((test) => test.id);
      if (ids && !(await areRepeatable(ids))) ids = undefined;
      if (!(await areRepeatable(ids))) break;
      const { effects } = guard;
      state.emit({ trying: id, rank, baselineMs: file.result?.duration });
      let result = await this.replay(filepath, id, ids);
      // A later test may check what an earlier one did.
      if (!result.killer && ids && rank === 0 && (await areRepeatable(undefined)))
        result = await this.replay(filepath, id, undefined);
      state.emit({ tried: id, rank });
      if (result.isReached && guard.effects === effects) verdicts[id] = result.killer ?? null;
      if (result.killer) lastIds = [ids];
    }
    // A test that failed half-way may have left something behind, and failed the next ones.
    const isClean = !lastIds || !(await this.replay(filepath, 0, lastIds[0])).killer;
    state.emit({ rank, file: filepath, verdicts: isClean ? verdicts : {} });
  }

  /** Runs the tests with these ids, or all, up to the first failure. Vitest hears nothing of it. */
  async replay(filepath, mutant, ids) {
    const quiet = Object.assign(Object.create(this), {
      onTaskUpdate: async () => {},
      onTestAnnotate: (_, annotation) => annotation,
      onTestArtifactRecord: (_, artifact) => artifact,
      onCollectStart: Base.prototype.onCollectStart,
      onAfterRunFiles: Base.prototype.onAfterRunFiles,
      onCollected(files) {
        for (const task of files.flatMap(tasksIn))
          if (ids && !task.tasks && !ids.includes(task.id)) task.mode = 'skip';
      },
      onAfterRunTask(test) {
        if (test.result?.state === 'fail') this.cancelRun = true;
        return Base.prototype.onAfterRunTask.call(this, test);
      },
    });
    let hasThrown = false;
    const onThrow = () => (hasThrown = true);
    const signals = ['unhandledRejection', 'uncaughtExceptionMonitor'];
    for (const name of signals) process.on(name, onThrow);
    vitest.vi.useRealTimers().unstubAllGlobals().unstubAllEnvs().restoreAllMocks();
    vitest.vi.resetModules();
    Object.assign(state, { active: mutant, calls: 0, isHot: this.hot.has(mutant) });
    const [file] = await startTests([filepath], quiet);
    await new Promise((resolve) => setImmediate(resolve));
    state.active = 0;
    for (const name of signals) process.off(name, onThrow);
    const failed = failedIn(file) ?? (hasThrown && file);
    return { isReached: state.calls > 0, killer: failed ? nameOf(failed) : undefined };
  }
}

/** Only an earlier file's kill counts, so that the test that is named does not depend on a race. */
const isKilledBefore = (rank, id) =>
  readFileSync(path.join(folder, 'events.jsonl'), 'utf8')
    .match(/^.*"verdicts".*\n/gm)
    ?.map((line) => JSON.parse(line))
    .some((event) => event.rank < rank && event.verdicts[id]);
