import type { Suite } from '../runners/adapter';
import { remember } from '../support/maps';
import { type Bench, refusalsIn } from './bench';
import { NEVER_ENDS, patienceMs, type Survey } from './survey';

// What the system's sandbox says to a native addon or another program.
const SYSTEM_REFUSAL =
  /read-?only (file system|database)|EROFS|operation not permitted|network is unreachable/i;

/** Tries the mutants of one suite, each in a run of its own. */
export class OwnRuns {
  private readonly controls = new Map<string, Promise<boolean>>();

  /** `order` has the most promising test files first. */
  constructor(
    private readonly bench: Bench,
    private readonly suite: Suite,
    private readonly survey: Survey,
    private readonly order: string[] = [],
  ) {}

  /** Runs the test files that reach the mutant and have not tried it. */
  async try(id: number): Promise<{ killer?: string; problem?: string }> {
    const { bench, suite, order } = this;
    const { reach, passedIn, hot, durationMs, hosts, refusals, isOnline } = this.survey;
    const rankOf = (file: string): number => order.indexOf(file) >>> 0;
    const all = [...(reach.get(id)?.keys() ?? [])]
      .filter((file) => file === '' || !passedIn.get(id)?.has(file))
      .sort()
      .sort((a, b) => rankOf(a) - rankOf(b));
    const rounds = all.includes('') ? [undefined] : [all.slice(0, 1), all.slice(1)];
    const limits = { hosts, isOnline, timeoutSeconds: Math.ceil(patienceMs(durationMs) / 1000) };

    for (const files of rounds.filter((round) => round?.length !== 0)) {
      const { result, events } = await bench.run(suite, {
        ...limits,
        files,
        mutant: { id, isHot: hot.has(id) },
      });
      const { exitCode, stdout, stderr } = result.outcome;
      const [failure] = result.failures;
      const refused = refusalsIn(events).find((refusal) => !refusals.includes(refusal));
      if (refused)
        return { problem: `With a mutant on, the tests ${refused}, which no mutant may do.` };
      // A failure that the mutant had no part in kills nothing.
      if (!events.some(({ hit }) => hit === id))
        return {
          problem: `${suite.name} did not reach the line again when it ran with the mutant on.`,
        };
      if (exitCode === 0) continue;
      if (bench.hasSandbox && SYSTEM_REFUSAL.test(stdout + stderr + failure?.message))
        return {
          problem: 'With a mutant on, the tests tried to change something outside the copy.',
        };

      // The copy is the same for each run, but a server that the tests use may not be.
      if (hosts.length > 0) this.controls.clear();
      const passesWithout = await remember(this.controls, String(files), async () => {
        const control = await bench.run(suite, { ...limits, files });
        return control.result.outcome.exitCode === 0;
      });
      return passesWithout
        ? { killer: failure?.name ?? (exitCode === null ? NEVER_ENDS : suite.name) }
        : {
            problem: `${files?.[0] ?? suite.name} fails with no mutant too, when it is run apart or again.`,
          };
    }
    return {};
  }
}
