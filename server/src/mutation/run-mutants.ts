import fs from 'node:fs';
import path from 'node:path';
import type { Calls } from '../evidence/test-runs';
import type { MutantResult } from '../findings/report';
import type { Change } from '../git/change';
import type { Mutant } from '../languages/typescript/mutants';
import type { Suite } from '../runners/adapter';
import { callersAmong } from '../runners/calls';
import { loadsUnseen } from '../runners/test-reach';
import { append, unique } from '../support/maps';
import { redact } from '../support/redact';
import { workspaceOf } from '../workspace/workspace';
import { instrument, type NumberedMutant } from './instrument';
import { NEVER_ENDS, patienceMs, type Survey, survey } from './survey';
import { type Bench, trial } from './trial';

export interface TestedSuite {
  suite: Suite;
  /** The test files of its passing run, where the runner names them. */
  testFiles?: string[];
  calls?: Calls;
}

export interface Outcome extends Pick<MutantResult, 'status' | 'killed_by' | 'covered_by'> {
  mutant: Mutant;
  isReached: boolean;
  /** Why it is unjudged. */
  problem?: string;
}

const MOST_TEST_NAMES = 20;

/** Writes the mutants into the copy at `bench.root`, and has each suite try those that still live. */
export async function runMutants(
  bench: Bench,
  change: Change,
  chosen: Mutant[],
  suites: TestedSuite[],
  onProgress: (done: number) => void,
): Promise<Outcome[]> {
  const mutants = chosen.map((mutant, index) => ({ ...mutant, id: index + 1 }));
  const byFile = new Map<string, NumberedMutant[]>();
  for (const mutant of mutants) append(byFile, mutant.path, mutant);
  for (const [file, own] of byFile)
    fs.writeFileSync(path.join(bench.root, file), instrument(change.target.read(file)!, file, own));

  const killers = new Map<number, string>();
  const problems = new Map<number, string>();
  const surveys: Survey[] = [];
  const isLoaded = ({ reach }: Survey, { path }: Mutant): boolean =>
    byFile.get(path)!.some(({ id }) => reach.has(id) || reach.has(-id));

  for (const { suite, testFiles, calls = {} } of suites) {
    const live = mutants.filter(({ id }) => !killers.has(id));
    if (live.length === 0) break;
    const look = (which: Suite, files?: string[]): Promise<Survey> =>
      survey(
        bench,
        which,
        live.map(({ id, path, within }) => ({
          id,
          files: files && callersAmong(files, calls, path, within),
        })),
        files,
        (kills) => onProgress(killers.size + kills),
      );
    const isEnough = (found: Survey): boolean =>
      !found.problem &&
      live.every((mutant) => found.killers.has(mutant.id) || isLoaded(found, mutant));

    // The script's build step, and the tests that import no mutant, are mostly not needed.
    const unbuilt = { ...suite, before: [] };
    const near = nearestTests(change, unique(live.map(({ path }) => path)), testFiles);
    let found = await look(unbuilt, near);
    const couldDoMore =
      !!suite.before?.length || (!found.problem && near && near.length < testFiles!.length);
    if (!isEnough(found) && couldDoMore) found = await look(suite);
    surveys.push(found);

    for (const [id, killer] of found.killers) killers.set(id, killer);
    for (const [index, { id }] of live.entries()) {
      if (killers.has(id)) continue;
      const { killer, problem } = found.problem
        ? { ...found, killer: undefined }
        : await tryAlone(bench, unbuilt, id, found, near);
      if (killer) killers.set(id, killer);
      if (problem) problems.set(id, problem);
      onProgress(
        mutants.length - live.slice(index + 1).filter(({ id }) => !killers.has(id)).length,
      );
    }
  }

  return mutants.map((mutant): Outcome => {
    const killer = killers.get(mutant.id);
    if (killer)
      return {
        mutant,
        isReached: true,
        status: 'killed',
        killed_by: redact(killer),
        covered_by: [],
      };
    const tests = surveys.flatMap(({ reach }) => [...(reach.get(mutant.id) ?? [])]);
    const names = tests.flatMap(([file, names]) => (names.size > 0 ? [...names] : file || []));
    const problem =
      problems.get(mutant.id) ??
      (surveys.some((found) => isLoaded(found, mutant))
        ? undefined
        : 'No test loaded the file in Node, where a mutant can be switched on.');
    return {
      mutant,
      isReached: tests.length > 0,
      status: problem ? 'unjudged' : 'survived',
      killed_by: null,
      covered_by: unique(names).sort().slice(0, MOST_TEST_NAMES).map(redact),
      problem,
    };
  });
}

/** The test files that import these files, nearest first, and those that could reach them unseen. */
function nearestTests(
  { target, files: changed }: Change,
  files: string[],
  testFiles?: string[],
): string[] | undefined {
  const tests = new Set(testFiles);
  const stemOf = (file: string): string => file.replace(/^.*\/|\..*$/g, '');
  const stems = new Set(files.map(stemOf));
  const folders = new Set(files.map((file) => path.posix.dirname(file)));
  // Every folder has an `index`, so the name counts most where the folder is the same too.
  const likeness = (test: string): number =>
    Number(stems.has(stemOf(test)) && stemOf(test) !== 'index') +
    Number(folders.has(path.posix.dirname(test)));
  // A test that changes along with the code was most likely written for it.
  const isChanged = (test: string): number => Number(changed.some(({ path }) => path === test));
  const importers = [...workspaceOf(target).imports.dependents(files)]
    .filter((file) => tests.has(file))
    .sort((a, b) => likeness(b) - likeness(a) || isChanged(b) - isChanged(a));
  if (importers.length === 0) return undefined;
  target.preload(tests);
  const others = [...tests].filter((file) => loadsUnseen(target.read(file) ?? ''));
  return unique([...importers, ...others]);
}

/** Starts the runner with one mutant on, for the test files that reach it and have not tried it. */
async function tryAlone(
  bench: Bench,
  suite: Suite,
  id: number,
  { reach, passedIn, hot, durationMs }: Survey,
  order: string[] = [],
): Promise<{ killer?: string; problem?: string }> {
  const rankOf = (file: string): number => order.indexOf(file) >>> 0;
  const files = [...(reach.get(id)?.keys() ?? [])]
    .filter((file) => file === '' || !passedIn.get(id)?.has(file))
    .sort()
    .sort((a, b) => rankOf(a) - rankOf(b));
  const rounds = files.includes('') ? [undefined] : [files.slice(0, 1), files.slice(1)];
  const timeoutSeconds = Math.min(bench.timeoutSeconds, Math.ceil(patienceMs(durationMs) / 1000));
  for (const round of rounds.filter((round) => round?.length !== 0)) {
    const { result, events } = await trial({ ...bench, timeoutSeconds }, suite, {
      files: round,
      mutant: { id, isHot: hot.has(id) },
    });
    const { exitCode } = result.outcome;
    // A failure that the mutant had no part in kills nothing.
    if (events.length === 0)
      return {
        problem: `${suite.name} did not reach the line again when it ran with the mutant on.`,
      };
    if (exitCode !== 0)
      return { killer: result.failures[0]?.name ?? (exitCode === null ? NEVER_ENDS : suite.name) };
  }
  return {};
}
