import path from 'node:path';
import type { MutantResult } from '../findings/report';
import type { Change } from '../git/change';
import type { Mutant } from '../languages/typescript/mutants';
import type { Suite } from '../runners/adapter';
import { loadsUnseen } from '../runners/shortcut';
import type { Trials } from '../runners/trials';
import { append, unique } from '../support/maps';
import { redact } from '../support/redact';
import { workspaceOf } from '../workspace/workspace';
import { Bench } from './bench';
import { instrument, type NumberedMutant } from './instrument';
import { OwnRuns } from './own-runs';
import { type Survey, survey } from './survey';

export interface TestedSuite {
  suite: Suite;
  /** The test files of its passing run, where the runner names them. */
  testFiles?: string[];
}

export interface Outcome extends Pick<MutantResult, 'status' | 'killed_by' | 'covered_by'> {
  mutant: Mutant;
  isReached: boolean;
  /** Why it is unjudged. */
  problem?: string;
}

const MOST_TEST_NAMES = 20;

/** Writes the mutants into the copy, and has each suite try those that still live. */
export async function runMutants(
  trials: Trials,
  change: Change,
  chosen: Mutant[],
  suites: TestedSuite[],
  onProgress: (done: number) => void,
): Promise<Outcome[]> {
  const byFile = new Map<string, NumberedMutant[]>();
  const mutants = chosen.map((mutant, index) => ({ ...mutant, id: index + 1 }));
  for (const mutant of mutants) append(byFile, mutant.path, mutant);
  const texts = new Map(
    [...byFile].map(([file, own]) => [file, instrument(change.target.read(file)!, file, own)]),
  );
  const bench = await Bench.open(trials, texts);
  try {
    return await judgeAll(bench, change, mutants, suites, onProgress);
  } finally {
    bench.close();
  }
}

async function judgeAll(
  bench: Bench,
  change: Change,
  mutants: NumberedMutant[],
  suites: TestedSuite[],
  onProgress: (done: number) => void,
): Promise<Outcome[]> {
  const killers = new Map<number, string>();
  const problems = new Map<number, string>();
  const surveys: Survey[] = [];
  const isLoaded = ({ reach }: Survey, { path }: Mutant): boolean =>
    mutants.some((one) => one.path === path && (reach.has(one.id) || reach.has(-one.id)));

  for (const { suite, testFiles } of suites) {
    const live = mutants.filter(({ id }) => !killers.has(id));
    if (live.length === 0) break;
    const look = (files?: string[]): Promise<Survey> =>
      survey(
        bench,
        suite,
        live.map(({ id }) => id),
        files,
        (kills) => onProgress(killers.size + kills),
      );
    const isEnough = (found: Survey): boolean =>
      !found.problem &&
      live.every((mutant) => found.killers.has(mutant.id) || isLoaded(found, mutant));

    // The tests that import no mutant are mostly not needed.
    const near = nearestTests(change, unique(live.map(({ path }) => path)), testFiles);
    let found = await look(near);
    if (!isEnough(found) && !found.problem && near && near.length < testFiles!.length)
      found = await look();
    surveys.push(found);

    for (const [id, killer] of found.killers) killers.set(id, killer);
    const alone = new OwnRuns(bench, suite, found, near);
    for (const [index, { id }] of live.entries()) {
      if (killers.has(id)) continue;
      const { killer, problem } = found.problem
        ? { ...found, killer: undefined }
        : await alone.try(id);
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
      problem: problem && redact(problem),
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
  const others = [...tests].filter((file) =>
    [...workspaceOf(target).imports.closureOf([file])].some((one) =>
      loadsUnseen(target.read(one) ?? ''),
    ),
  );
  return unique([...importers, ...others]);
}
