import { isExcused, type MutationRun } from '../evidence/test-runs';
import type { PatchCoverage } from '../findings/report';
import { executableLines } from '../languages/executable';
import type { Mutant } from '../languages/typescript/mutants';
import { chooseMutants } from '../mutation/choose';
import { type Outcome, runMutants, type TestedSuite } from '../mutation/run-mutants';
import { isProgram } from '../reports/measurable';
import { script } from '../runners/adapters/script';
import { JAVASCRIPT } from '../runners/node-tools';
import { planTests } from '../runners/test-plan';
import { isScript } from '../support/file-kinds';
import { plural } from '../support/text';
import type { Case } from './case';
import { newCodeOf } from './coverage';
import { isReusable, runKey } from './evidence-run';

const NAME = 'mutation';

/** Tries the mutants where that is asked for. Otherwise gives what an earlier run found on this content. */
export async function mutationRun(
  subject: Case,
  coverage: PatchCoverage | null,
): Promise<MutationRun | undefined> {
  const { change, policy, evidence, options } = subject;
  const { enabled, max_mutants } = policy.config.mutation;
  const isAsked = options.mutate === true || (enabled && options.run === true);
  const key = `mutation ${runKey(change, policy)}`;
  const earlier = await evidence.stored<MutationRun>(key);
  if (!isAsked && !earlier) return undefined;
  if ((await evidence.testsState()) === 'failed') return undefined;
  if (
    !isAsked ||
    (earlier?.obstacles.length === 0 && isReusable(options.rerun, NAME, earlier.time))
  )
    return earlier;

  const { candidates, obstacles } = await candidatesOf(subject, coverage);
  const chosen = chooseMutants(candidates, max_mutants);
  const suites = await testedSuites(subject, chosen);
  const outcomes =
    chosen.length > 0 && suites.length > 0
      ? await tryAll(subject, chosen, suites)
      : chosen.map(withoutTests);

  // Where coverage did not say that the line ran, a mutant that nothing reaches says only that.
  const hasRun = ({ path, line }: Mutant): boolean =>
    !!coverage?.files.some(
      (file) => file.path === path && [...file.covered, ...file.partial].includes(line),
    );
  const told = outcomes.filter(
    ({ mutant, status, isReached }) => status !== 'survived' || isReached || hasRun(mutant),
  );
  for (const { mutant, problem } of told)
    if (problem && !obstacles.some(({ path }) => path === mutant.path))
      obstacles.push({ path: mutant.path, line: mutant.line, problem });
  const mutants = told.map(({ mutant, status, killed_by, covered_by }) => {
    const { path, line, column, end_line, end_column, kind, original, replacement } = mutant;
    const place = { path, line, column, end_line, end_column };
    return { ...place, kind, original, replacement, status, killed_by, covered_by };
  });
  const run = { mutants, obstacles, time: Date.now() };
  const { stamp } = await (await evidence.trials()).places.surroundings();
  (await evidence.results()).put(key, run, stamp);
  return run;
}

const withoutTests = (mutant: Mutant): Outcome => ({
  mutant,
  isReached: false,
  status: 'unjudged',
  killed_by: null,
  covered_by: [],
  problem: 'No JavaScript tests have passed on this content.',
});

/** Every mutant of the new code that is not known to be uncovered. */
async function candidatesOf(
  subject: Case,
  coverage: PatchCoverage | null,
): Promise<{ candidates: Mutant[]; obstacles: MutationRun['obstacles'] }> {
  const { change, evidence } = subject;
  const { target } = change;
  const excluded = (await evidence.ownRun())?.flatMap((part) => part.excluded ?? []) ?? [];
  const candidates: Mutant[] = [];
  const obstacles: MutationRun['obstacles'] = [];
  for (const [path, novelties] of await newCodeOf(subject)) {
    if (excluded.includes(path) || !isProgram(path)) continue;
    const uncovered = new Set(coverage?.files.find((other) => other.path === path)?.uncovered);
    const lines = [...novelties.keys()].filter((line) => !uncovered.has(line));
    if (isScript(path)) {
      const { mutantsOf } = await import('../languages/typescript/mutants');
      for (const mutant of mutantsOf(target, path, new Set(lines))) candidates.push(mutant);
      continue;
    }
    const executable = await executableLines(target, path);
    const line = lines.find((line) => executable.has(line));
    const problem = 'Only JavaScript and TypeScript files are mutated.';
    if (line) obstacles.push({ path, line, problem });
  }
  return { candidates, obstacles };
}

async function testedSuites(
  { change, policy, evidence }: Case,
  mutants: Mutant[],
): Promise<TestedSuite[]> {
  const passed = (await evidence.ownRun())?.filter(isExcused) ?? [];
  const { command } = policy.config.coverage;
  const planned = planTests(
    change,
    mutants.map(({ path }) => path),
    policy.config.tests.scripts,
  ).filter(
    ({ suite, measures, alsoMeasures }) =>
      suite.adapter.language === JAVASCRIPT && measures.length + alsoMeasures.length > 0,
  );
  if (command && passed.length > 0)
    return [
      { suite: { adapter: script, folder: '', name: 'coverage', args: [command], reason: '' } },
    ];
  return planned.flatMap(({ suite }) =>
    passed.filter(({ name }) => name === suite.name).map(({ testFiles }) => ({ suite, testFiles })),
  );
}

async function tryAll(
  { change, evidence, options }: Case,
  mutants: Mutant[],
  suites: TestedSuite[],
): Promise<Outcome[]> {
  const { onProgress } = options;
  const total = mutants.length;
  onProgress?.({ kind: 'started', name: NAME, command: plural(total, 'mutant') });
  let shown = 0;
  return runMutants(await evidence.trials(), change, mutants, suites, (done) => {
    const text = `${done} of ${plural(total, 'mutant')} tried`;
    if (done > shown) onProgress?.({ kind: 'files', name: NAME, done, total, text });
    shown = Math.max(shown, done);
  });
}
