import { unique } from '../../support/maps';
import type { Package } from '../../workspace/packages';
import type { Sides } from '../../workspace/sides';
import type { Exposure } from './compare/exports';
import { EVERYTHING, type Names } from './outline/outline';

const ALL: ReadonlySet<string> = new Set([EVERYTHING]);

/** Each of these files, as those who import it see it. Renames are followed. */
export function fileExposures(sides: Sides, exports: Names): Exposure[] {
  const exposures = new Map<string, Exposure>();
  for (const [path, names] of exports) {
    const after = sides.target.has(path) ? path : sides.newPath(path);
    const before = sides.oldPath(after);
    exposures.set(after, {
      before: sides.base.isCompilable(before) ? before : undefined,
      after: sides.target.isCompilable(after) ? after : undefined,
      names: new Set([...names, ...(exposures.get(after)?.names ?? [])]),
    });
  }
  return [...exposures.values()];
}

/**
 * The entry points, of the packages that hold `paths`, that lead to one of `exports` or that
 * now lead somewhere else.
 */
export function entryExposures(sides: Sides, paths: string[], exports: Names): Exposure[] {
  const { base, target } = sides;
  const pairs = new Map<Package, [Package | undefined, Package | undefined]>();
  for (const now of unique(
    paths.filter((path) => target.has(path)).map((path) => target.packages.owning(path)),
  ))
    if (now) pairs.set(now, [sides.counterpartOf(now, target), now]);
  for (const old of unique(
    paths.filter((path) => base.has(path)).map((path) => base.packages.owning(path)),
  )) {
    const now = old && sides.counterpartOf(old, base);
    if (old) pairs.set(now ?? old, [old, now]);
  }

  return [...pairs].flatMap(([owner, [old, now]]) => {
    if (!old?.isPublished && !now?.isPublished) return [];
    const olds = old?.isPublished ? base.entryPoints.of(old) : undefined;
    const news = now && target.entryPoints.of(now);
    const isWithdrawn = !!now && !now.isPublished;
    return unique([...(olds?.sources.keys() ?? []), ...(news?.sources.keys() ?? [])]).flatMap(
      (subpath) => {
        const before = olds?.sources.get(subpath) ?? [];
        // An entry point that can no longer be traced is not thereby gone; one traced at last, not new.
        const built = news?.unmapped.get(subpath);
        // Where the manifest names another built file, its source may have moved as well.
        const isMoved =
          !!built && !isWithdrawn && !JSON.stringify(old?.manifest ?? {}).includes(built);
        const kept = (built ? before : [])
          .map((path) => (isMoved ? sides.newPath(path) : path))
          .filter((path) => target.has(path));
        if (isMoved && kept.length === 0) return [];
        const after = news?.sources.get(subpath) ?? kept;
        const known = olds?.unmapped.has(subpath) ? after.filter((path) => base.has(path)) : before;
        return pairUp(known, after).flatMap(([was, is]): Exposure[] => {
          const names = was === is && !isWithdrawn ? exports.get(was!) : ALL;
          if (
            !names ||
            [was, is].some((path, side) => path && ![base, target][side]!.isCompilable(path))
          )
            return [];
          return [{ before: was, after: is, names, entry: { owner, subpath, isWithdrawn } }];
        });
      },
    );
  });
}

function pairUp(olds: string[], news: string[]): [string | undefined, string | undefined][] {
  if (olds.length === 0) return news.map((path) => [undefined, path]);
  const spare = news.filter((path) => !olds.includes(path));
  return olds.map((path) => [path, news.includes(path) ? path : (spare.shift() ?? news[0])]);
}
