import type { ProofRun, TestResult, TestRunPart } from '../evidence/test-runs';
import type { TestFailure } from '../findings/finding';
import type { ProvingTest } from '../findings/report';
import { isLack, type Lack, type Suite } from '../runners/adapter';
import { script } from '../runners/adapters/script';
import { keyOf } from '../runners/events';
import { causeOf } from '../runners/preparation';
import { isNamed, type SuiteResult } from '../runners/run-suite';
import { touchesTest } from '../runners/test-lines';
import type { Trials } from '../runners/trials';
import type { Tree } from '../sandbox/contents';
import { isModule } from '../support/file-kinds';
import { unique } from '../support/maps';
import { folderOf, isInside } from '../workspace/paths';
import { regressionOf } from './regressions';
import { Removals } from './removals';
import type { Parted } from './sides';
import { withAdditions } from './stand-ins';
import { lineOf, onlyAddsTests, testFilesFor } from './touched-tests';

// Such tests may need services, so one that the suite is not known to run is left alone.
const MAY_BE_ANOTHER_SUITE = /e2e|integration|cypress|playwright/;

/** The crosswise runs of one change. The old tests go first, since their failures add to what is run next. */
export class Crosswise {
  private hasRun = false;
  private isOneSided = false;
  private readonly problems: string[] = [];
  /** Old tests that pass on the base and fail on the new code. */
  private readonly failures: TestFailure[] = [];
  private readonly excused: TestFailure[] = [];
  private readonly changed: ProvingTest[] = [];
  /** New tests that fail on the old code only for want of what the change adds. */
  private readonly indifferent = new Set<string>();
  private readonly tests: TestResult[];
  private readonly removals: Removals;

  constructor(
    private readonly trials: Trials,
    private readonly parted: Parted,
    private readonly runs: TestRunPart[],
    private readonly trees: Record<'base' | 'oldTests' | 'newTests', Tree>,
  ) {
    this.tests = runs.flatMap(({ tests = [] }) => tests);
    this.removals = new Removals(parted);
  }

  async tryOldTests(suite: Suite, hasOtherCall: boolean): Promise<void> {
    const { base, target, tests, settings } = this.parted;
    const ran = this.runs.find(({ name }) => name === suite.name)?.testFiles ?? [];
    const runs = (path: string): boolean =>
      ran.includes(path) ||
      (suite.adapter.language.test(path) &&
        isInside(suite.folder, path) &&
        (!!suite.adapter.findsRelated || !MAY_BE_ANOTHER_SUITE.test(path)));
    const lists = tests
      .filter(
        (file) => belongsTo(suite, file.oldPath) && !onlyAddsTests(file, base, target, this.tests),
      )
      .map(({ oldPath }) => testFilesFor(base, oldPath, runs));
    const isWhole =
      hasOtherCall ||
      lists.includes(undefined) ||
      settings.some(({ oldPath }) => folderOf(oldPath) === suite.folder);
    const only = isWhole ? undefined : unique(lists.flat() as string[]);
    if (only?.length === 0 || !target.list().some((path) => isInside(suite.folder, path))) return;

    const first = await this.run(suite, 'the old tests on the new code', this.trees.oldTests, only);
    const output = `${first?.outcome.stdout}\n${first?.outcome.stderr}`;
    const known = [...this.failures, ...this.runs.flatMap(({ blame }) => blame?.old ?? [])].map(
      keyOf,
    );
    const failing = (first?.failures ?? []).filter(
      (failure) => failure.path && !known.includes(keyOf(failure)),
    );
    this.excused.push(...failing.filter((failure) => this.removals.isMissing(failure, output)));
    const suspects = failing.filter((failure) => !this.excused.includes(failure));
    if (suspects.length === 0) return;

    // A test that was red or flaky anyway says nothing.
    const files = unique(suspects.map(({ path }) => path!));
    const onBase = await this.run(suite, 'the old tests on the old code', this.trees.base, files);
    const again =
      onBase && (await this.run(suite, 'the old tests again', this.trees.oldTests, files));
    const failsIn = (result: SuiteResult, failure: TestFailure): boolean =>
      result.failures.some(
        (other) => keyOf(other) === keyOf(failure) || other.name === failure.path,
      );
    if (again)
      this.failures.push(...suspects.filter((one) => !failsIn(onBase, one) && failsIn(again, one)));
  }

  async tryNewTests(suite: Suite): Promise<void> {
    const { target, tests, files } = this.parted;
    const { testFiles = [], tests: own = [] } =
      this.runs.find(({ name }) => name === suite.name) ?? {};
    const runs = (path: string): boolean => testFiles.includes(path);
    const only = unique([
      ...tests.flatMap(
        ({ path, status }) => (status !== 'deleted' && testFilesFor(target, path, runs)) || [],
      ),
      ...this.failures.map(
        ({ path }) => files.find(({ oldPath }) => oldPath === path)?.path ?? path!,
      ),
    ]).filter(runs);
    const result =
      only[0] &&
      (await this.run(suite, 'the new tests on the old code', this.trees.newTests, only));
    if (!result) return;
    const unloaded = result.failures.flatMap(({ name, path }) => (name === path ? path : []));
    await this.tryWithAdditions(suite, unloaded);

    for (const test of own.filter(
      ({ path, status }) => only.includes(path) && status === 'passed',
    )) {
      const there = result.tests.find((other) => keyOf(other) === keyOf(test));
      // One that cannot even load has failed there.
      const hasFailed =
        there?.status === 'failed' ||
        (there?.status !== 'passed' && result.failures.some(({ path }) => path === test.path));
      const file = files.find(({ path }) => path === test.path);
      const isChanged = file && touchesTest(file, target.read(test.path) ?? '', test);
      const hasOwnFailure = there?.status === 'failed' || (hasFailed && isChanged !== false);
      if (
        hasOwnFailure ||
        (isChanged && there?.status === 'passed') ||
        (hasFailed && this.failures.some(({ name }) => name === test.name))
      )
        this.changed.push({
          name: test.name,
          path: test.path,
          line: lineOf(target, test),
          on_base: hasFailed ? 'failed' : 'passed',
        });
    }
  }

  /**
   * A file that imports a new function cannot load on the old code, which would hide a loosened test in
   * it. So it runs again with the additions, if the old tests show that those left the behaviour alone.
   */
  private async tryWithAdditions(suite: Suite, unloaded: string[]): Promise<void> {
    const only = unloaded.filter((file) => this.failures.some(({ path }) => path === file));
    if (only.length === 0) return;
    const passing = async (what: string, tree: Tree): Promise<string[]> => {
      const result = await this.trials.suite(suite, {
        command: `${suite.name}: ${what} on the old code and what was added`,
        tree: withAdditions(this.parted, tree),
        only,
      });
      return isLack(result)
        ? []
        : result.tests.filter(({ status }) => status === 'passed').map(keyOf);
    };
    const old = await passing('the old tests', this.trees.base);
    if (this.failures.every((one) => !only.includes(one.path!) || old.includes(keyOf(one))))
      for (const key of await passing('the new tests', this.trees.newTests))
        this.indifferent.add(key);
  }

  result(): ProofRun | undefined {
    const { parted, failures, changed, problems } = this;
    const stillRuns = ({ path }: TestFailure): boolean =>
      this.tests.some((test) => test.path === path);
    // Its tests never started, so nothing tells which of them would have noticed what.
    const unloaded = failures.filter(
      (failure) => failure.name === failure.path && stillRuns(failure),
    );
    for (const { path, message } of unloaded)
      problems.push(`The old ${path} does not load on the new code (${message.split('\n')[0]}).`);
    const judged = failures.filter((failure) => !unloaded.includes(failure));
    const telling = changed.filter((test) => !this.indifferent.has(keyOf(test)));
    // Without the second run, a test that was rewritten would look as if it had been silenced.
    const regressions = this.isOneSided
      ? []
      : judged.flatMap(
          (failure) =>
            regressionOf(failure, parted, { all: this.tests, changed: telling }, this.removals) ??
            [],
        );
    // Of a file that did not load, nothing is known but that it had a reason to leave.
    const excused = this.excused.filter(
      (one) => one.name !== one.path || !parted.target.blobId(one.path),
    );
    const settled = [...excused, ...(this.isOneSided ? [] : judged)].map(({ name, path }) => ({
      name,
      path: path!,
    }));
    return this.hasRun
      ? {
          tests: changed,
          regressions,
          settled,
          problems,
          oldTestsFail: failures.length + this.excused.length > 0,
        }
      : undefined;
  }

  /** Undefined, with the reason noted, where it gives no named results. */
  private async run(
    suite: Suite,
    what: string,
    tree: Tree,
    only?: string[],
  ): Promise<SuiteResult | undefined> {
    this.hasRun = true;
    const result: SuiteResult | Lack =
      suite.adapter === script
        ? { problem: 'The gate cannot read its script, so its tests have no names.' }
        : await this.trials.suite(suite, { command: `${suite.name}: ${what}`, tree, only });
    if (!isLack(result) && isNamed(result)) return result;
    this.isOneSided ||= tree === this.trees.newTests;
    const cause = isLack(result) ? result.problem : `It ${causeOf(result.outcome)}.`;
    this.problems.push(`${suite.name} could not run ${what}. ${cause}`);
    return undefined;
  }
}

/** A test of another language is another suite's. A fixture may be anyone's. */
const belongsTo = ({ folder, adapter }: Suite, path: string): boolean =>
  isInside(folder, path) &&
  (adapter.language.test(path) || !(isModule(path) || /\.(py|go)$/.test(path)));
