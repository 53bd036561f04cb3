import type { Mutant } from '../languages/typescript/mutants';
import { append } from '../support/maps';
import { compareText, digest } from '../support/text';

/** Gives each line one mutant before any gets a second. Content breaks ties, so the choice repeats. */
export function chooseMutants(all: Mutant[], most: number): Mutant[] {
  const byLine = new Map<string, Mutant[]>();
  for (const mutant of all) append(byLine, `${mutant.path}:${mutant.line}`, mutant);
  const ranked = [...byLine.values()]
    .flatMap((mutants) =>
      mutants.map((mutant, round) => ({
        mutant,
        round,
        lot: digest(mutant.path, mutant.original, mutant.replacement),
      })),
    )
    .sort((a, b) => a.round - b.round || compareText(a.lot, b.lot));
  const chosen = new Set(ranked.slice(0, most).map(({ mutant }) => mutant));
  return all.filter((mutant) => chosen.has(mutant));
}
