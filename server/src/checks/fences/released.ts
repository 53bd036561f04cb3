import { BREAKING, COMPATIBLE, type Level, NONE, RISKY } from '../../languages/levels';
import type { Package } from '../../workspace/packages';
import { folderOf } from '../../workspace/paths';
import type { Sides } from '../../workspace/sides';
import type { ApiFact } from './changes';

/** A package's last release, compared with the two sides of the change. */
export interface LastRelease {
  tag: string;
  /** Undefined where the release is the base itself. */
  changesTo?: (side: 'base' | 'target', exports: ReadonlySet<string>) => Promise<ApiFact[]>;
}

/** The tags that may name a package's version, the most particular first. */
export function tagNames({ name, version }: Package): { own: string[]; shared: string[] } {
  const names = name ? [name, name.replace(/^@.*\//, '')] : [];
  return {
    own: names.flatMap((each) => [
      `${each}@${version}`,
      `${each}@v${version}`,
      `${each}-v${version}`,
    ]),
    shared: [`v${version}`, `${version}`],
  };
}

/** Only what was released is promised: a break stands only as far as it breaks the last release too. */
export async function againstReleases(
  sides: Sides,
  changes: ApiFact[],
  lastRelease: (owner: Package) => Promise<LastRelease | undefined>,
): Promise<ApiFact[]> {
  const isBreak = ({ fact }: ApiFact): boolean =>
    ['fence.breaking', 'fence.risky'].includes(fact.code);
  const exports = new Set(changes.filter(isBreak).flatMap((change) => change.exports));
  const judged: ApiFact[] = [];
  for (const change of changes) {
    const packages = new Map(change.packages);
    const tags: string[] = [];
    let untagged: Package | undefined;
    for (const [path, level] of isBreak(change) ? change.packages : []) {
      const owner = level >= RISKY ? inBase(sides, path) : undefined;
      if (!owner?.isPublished) continue;
      const release = await lastRelease(owner);
      if (!release && level === BREAKING) untagged ??= owner;
      if (!release?.changesTo) continue;
      const released = await levelSince((side) => release.changesTo!(side, exports), change, path);
      if (released < level) tags.push(release.tag);
      packages.set(path, Math.min(level, released));
    }
    judged.push({ ...withLevels(change, packages, tags[0]), untagged });
  }
  return judged;
}

function inBase(sides: Sides, path: string): Package | undefined {
  const now = sides.target.packages.at(folderOf(path));
  return (now && sides.counterpartOf(now, sides.target)) ?? sides.base.packages.at(folderOf(path));
}

/** How much the target hurts users of the release, in the place of one change. */
async function levelSince(
  changesTo: (side: 'base' | 'target') => Promise<ApiFact[]>,
  change: ApiFact,
  path: string,
): Promise<Level> {
  const all = (await changesTo('target')).filter(({ packages }) => packages.has(path));
  const breaks = all.filter(({ packages }) => packages.get(path)! >= RISKY);
  const isSamePlace = (a: ApiFact, b: ApiFact): boolean =>
    a.place === b.place || (a.fact.symbol !== undefined && a.fact.symbol === b.fact.symbol);
  const here = breaks.filter((each) => isSamePlace(each, change));
  // A type that was moved or named since the release shows its break elsewhere in the same export.
  const near = breaks.filter(
    (each) => !here.includes(each) && each.exports.some((name) => change.exports.includes(name)),
  );
  // What cannot be told of the release stays as the base has it.
  const hidesIt = ({ hides = [] }: ApiFact): boolean =>
    hides === 'anything' || hides.some((declaration) => change.place.startsWith(`${declaration} `));
  if ([...here, ...near].some(hidesIt)) return BREAKING;
  const earlier = near.length > 0 ? await changesTo('base') : [];
  const isNew = (each: ApiFact): boolean =>
    !earlier.some((old) => isSamePlace(old, each) && old.fact.identity === each.fact.identity);
  const levels = [...here, ...near.filter(isNew)].map(({ packages }) => packages.get(path)!);
  return Math.max(all.length > 0 ? COMPATIBLE : NONE, ...levels);
}

function withLevels(change: ApiFact, packages: Map<string, Level>, tag?: string): ApiFact {
  const level = Math.max(...packages.values());
  if (!tag || level === Math.max(...change.packages.values())) return { ...change, packages };
  const fact = { ...change.fact };
  delete fact.witness;
  delete fact.fixes;
  // The advice on marks, and whom it may hurt, no longer hold.
  const [what] = fact.detail.split(/ (?:That may break|If .* clears this)/);
  return {
    ...change,
    packages,
    fact:
      level === RISKY
        ? {
            ...fact,
            code: 'fence.risky',
            detail: `${what} Against ${tag}, the last release, that breaks only less usual use.`,
          }
        : {
            ...fact,
            code: 'fence.unreleased',
            detail: `${what} What that breaks was not in ${tag}, the last release.`,
          },
  };
}
