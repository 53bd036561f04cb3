import type { Fact } from '../../findings/finding';
import type { Strength, TestCase } from '../../languages/typescript/tests/read-tests';

const MUZZLES = {
  return: ['tests.skipped', 'returns before its assertions'],
  guard: ['tests.skipped', 'no longer always reaches its assertions'],
  never: ['tests.removed', 'has assertions that never run'],
  try: ['tests.removed', 'catches the failure of its own assertions'],
} as const;

/** Assertions that are still written, and no longer do their job. `old` is the test as it was. */
export function weakenedAssertions(name: string, test: TestCase, old?: TestCase): Fact[] {
  const facts = new Map<string, Fact>();
  const add = (code: Fact['code'], what: string, place: Strength['place']): unknown =>
    facts.has(what) ||
    facts.set(what, {
      code,
      detail: `${name} ${what}.`,
      identity: `${test.within}${test.title} ${what}`,
      ...place,
    });
  const count = (of: TestCase | undefined, holds: (strength: Strength) => boolean): number =>
    of?.strengths.filter(holds).length ?? 0;
  const grew = (holds: (strength: Strength) => boolean): boolean =>
    count(test, holds) > count(old, holds);
  const shrank = (holds: (strength: Strength) => boolean): boolean =>
    count(test, holds) < count(old, holds);

  for (const [index, { place, muzzle, matcher }] of test.strengths.entries()) {
    const before = old?.strengths[old.assertions.indexOf(test.assertions[index]!)];
    // A new assertion under a condition takes nothing away.
    const isNew =
      muzzle?.kind === 'guard'
        ? before && !before.muzzle && shrank((other) => !other.muzzle)
        : grew((other) => other.muzzle?.kind === muzzle?.kind);
    if (muzzle && isNew) add(MUZZLES[muzzle.kind][0], MUZZLES[muzzle.kind][1], muzzle.place);

    const isExactOnSame = (other: Strength): boolean =>
      !!other.matcher?.isExact && other.matcher.subject === matcher?.subject;
    if (matcher && !matcher.isExact && !before && shrank(isExactOnSame)) {
      const exact = old!.strengths.find(isExactOnSame)!.matcher!.name;
      add('tests.removed', `swaps \`${exact}\` for a \`${matcher.name}\` that accepts more`, place);
    }
  }
  return [...facts.values()];
}
