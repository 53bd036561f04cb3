import type { Fact } from '../findings/finding';
import { type Comparison, fingerprintOf } from '../git/change';
import type { Step } from '../git/steps';
import { BOOKKEEPING } from '../policy/schemas';

/** Identifies the changed content, for findings about all of it. */
export const contentOf = ({ parents }: Step): string =>
  fingerprintOf(parents[0]!.files.filter(({ path }) => !BOOKKEEPING.includes(path)));

/** What another branch brings into a merge is not this change's finding. */
export async function againstEveryParent(
  { parents }: Step,
  check: (parent: Comparison) => Fact[] | Promise<Fact[]>,
): Promise<Fact[]> {
  const keyOf = ({ code, path, symbol, line }: Fact): string =>
    JSON.stringify([code, path, symbol ?? line]);
  const [first, ...others] = parents as [Comparison, ...Comparison[]];
  let facts = await check(first);
  for (const parent of others) {
    const theirs = new Set((await check(parent)).map(keyOf));
    facts = facts.filter((fact) => theirs.has(keyOf(fact)));
  }
  return facts;
}
