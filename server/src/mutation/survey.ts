import type { Suite } from '../runners/adapter';
import { pathIn } from '../runners/events';
import { remember, unique } from '../support/maps';
import { type Bench, type MutationEvent, refusalsIn } from './bench';

/** What one run of a suite shows of the mutants. */
export interface Survey {
  /** Why the tests do not pass on the instrumented copy. */
  problem?: string;
  /** By mutant: the tests that reach it, by test file. The file `''` stands for one that is not known. */
  reach: Map<number, Map<string, Set<string>>>;
  /** By mutant: what killed it, where the runner could try it within this run. */
  killers: Map<number, string>;
  /** The test files that have passed with it on, by mutant. */
  passedIn: Map<number, Set<string>>;
  hot: Set<number>;
  /** What the tests reach, and are refused, with no mutant on. */
  hosts: string[];
  refusals: string[];
  /** They pass only where other machines, or this one's servers, can be reached. */
  isOnline: boolean;
  durationMs: number;
}

export const NEVER_ENDS = 'the tests never end';

/** How long tests that take `baselineMs` may run before they count as never ending. */
export const patienceMs = (baselineMs = 0): number => 10_000 + 3 * baselineMs;

/** Runs the tests with no mutant on, and notes which tests reach which. Vitest also tries them. */
export async function survey(
  bench: Bench,
  suite: Suite,
  live: number[],
  files: string[] | undefined,
  onKills: (count: number) => void,
  { mayRepeat = true, isOnline = false } = {},
): Promise<Survey> {
  const stall = stallWatch();
  const { result, events } = await bench.run(suite, {
    files,
    isOnline,
    live: mayRepeat ? live : undefined,
    isEnough(events) {
      const { killers, isWhole, isDecided } = verdictsIn(events, live);
      onKills(killers.size);
      // After its last file Vitest ends by itself, and is slow to heed a signal meanwhile.
      return !isWhole && (isDecided || stall(events) !== undefined);
    },
  });
  const { killers, isWhole, isDecided } = verdictsIn(events, live);
  const isSettled = isWhole || isDecided;
  const crashed = result.outcome.exitCode === null ? undefined : unfinished(events)[0]?.trying;
  const endless = isSettled ? undefined : (stall(events) ?? crashed);
  if (endless !== undefined) {
    // That mutant took its worker with it, so the others start again without it.
    const rest = live.filter((id) => id !== endless);
    const again = await survey(bench, suite, rest, files, (count) => onKills(count + 1), {
      isOnline,
    });
    again.killers.set(endless, NEVER_ENDS);
    return again;
  }

  const testFiles = new Set([...(files ?? []), ...result.testFiles]);
  const fileOf = ({ file = '' }: MutationEvent): string => {
    const inside = pathIn(result.root, file) ?? '';
    return testFiles.has(inside) ? inside : '';
  };
  const reach: Survey['reach'] = new Map();
  const passedIn: Survey['passedIn'] = new Map();
  for (const event of events) {
    if (event.hit !== undefined) {
      const byFile = remember(reach, event.hit, () => new Map<string, Set<string>>());
      const tests = remember(byFile, fileOf(event), () => new Set<string>());
      if (event.test) tests.add(event.test);
    }
    for (const id of Object.keys(event.verdicts ?? {}))
      remember(passedIn, Number(id), () => new Set<string>()).add(fileOf(event));
  }
  const { exitCode, error, durationMs } = result.outcome;
  const broken = events.find(({ isBroken }) => isBroken);
  const isGreen = isDecided || (!broken && (isWhole || exitCode === 0));
  const hosts = unique(events.flatMap(({ host }) => host ?? []));
  const refusals = refusalsIn(events);
  const again = (options: { mayRepeat: boolean; isOnline: boolean }): Promise<Survey> =>
    survey(bench, suite, live, files, onKills, options);
  if (!isGreen && hosts[0] && !isOnline && bench.hasSandbox)
    return again({ mayRepeat, isOnline: true });
  // The fault may lie in how this Vitest takes being rearranged, and not in the tests.
  if (!isGreen && !broken && mayRepeat && suite.adapter.name === 'vitest')
    return again({ mayRepeat: false, isOnline });
  const why = result.failures[0]?.message.split('\n')[0];
  const what = result.failures[0]?.name ?? (broken && fileOf(broken));
  const ending = what ? `failed in "${what}"${why ? ` (${why})` : ''}` : (error ?? 'failed');
  const cause = refusals[0]
    ? `Its tests ${refusals[0]}, which no run with mutants may do.`
    : 'There nothing outside the copy can be changed. If it needs caches or large ignored folders, list them under `carry`.';
  return {
    problem: isGreen
      ? undefined
      : `${suite.name} ${ending} on a copy of the code with every mutant off. ${cause}`,
    hosts,
    refusals,
    isOnline,
    reach,
    killers,
    passedIn,
    hot: new Set(events.flatMap(({ hot }) => hot ?? [])),
    durationMs,
  };
}

/** Reads Vitest's files in their order, as far as they are finished, so that no race decides. */
function verdictsIn(
  events: MutationEvent[],
  live: number[],
): { killers: Map<number, string>; isWhole: boolean; isDecided: boolean } {
  const order = events.findLast(({ order }) => order)?.order;
  const finished = new Map(
    events
      .filter(({ verdicts, isBroken }) => verdicts ?? isBroken)
      .map((event) => [event.rank, event]),
  );
  const killers = new Map<number, string>();
  let rank = 0;
  for (; finished.has(rank); rank++)
    for (const [id, killer] of Object.entries(finished.get(rank)!.verdicts ?? {}))
      if (killer && !killers.has(Number(id))) killers.set(Number(id), killer);
  const isDecided = live.every((id) => killers.has(id));
  return { killers, isWhole: rank === order?.length, isDecided };
}

function unfinished(events: MutationEvent[]): MutationEvent[] {
  const open = new Map<number | undefined, MutationEvent>();
  for (const event of events) {
    if (event.trying) open.set(event.rank, event);
    if (event.tried) open.delete(event.rank);
  }
  return [...open.values()];
}

/** Tells the mutant that a worker has been trying for too long. */
function stallWatch(): (events: MutationEvent[]) => number | undefined {
  const firstSeen = new Map<MutationEvent, number>();
  return (events) =>
    unfinished(events).find(
      (event) =>
        Date.now() - remember(firstSeen, event, Date.now) > patienceMs(2 * (event.baselineMs ?? 0)),
    )?.trying;
}
