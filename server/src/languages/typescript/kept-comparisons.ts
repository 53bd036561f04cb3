import { LRUCache } from 'lru-cache';
import type { Snapshot } from '../../git/snapshot';
import { remember, unique } from '../../support/maps';
import { digest } from '../../support/text';
import { areCurrent } from '../../workspace/disk';
import type { Sides } from '../../workspace/sides';
import type { ApiAnalysis, ApiRequest } from '../api';
import { compareExports } from './compare-exports';
import { syntaxErrors, withoutUnparsable } from './source-problems';

interface Kept {
  result: Omit<ApiAnalysis, 'unstagedImports'>;
  hasFixes: boolean;
}

const inMemory = new WeakMap<Snapshot, LRUCache<string, Kept>>();

/**
 * Compares the sides, unless that was done before: an editor judges the unchanged index again on
 * every save, and the hook judges what Run Gate has just judged.
 */
export function keptComparison(sides: Sides, request: ApiRequest): Kept['result'] {
  const { comparison, entries, witnesses, fixes, callers = true, lasting } = request;
  const files = comparison.files.map(({ oldPath, path, fingerprint }) => [
    oldPath,
    path,
    fingerprint,
  ]);
  const key = digest(
    JSON.stringify([entries, witnesses, callers, files, lasting?.base, sides.target.root]),
  );
  const recent = remember(inMemory, comparison.base, () => new LRUCache<string, Kept>({ max: 8 }));
  const known = recent.get(key) ?? lasting?.cache.get<Kept>('fences', key);
  if (known && (known.hasFixes || !fixes) && known.result.onDisk.every(areCurrent))
    return known.result;

  const readable = withoutUnparsable(sides);
  const kept = {
    result: {
      syntaxErrors: syntaxErrors(sides),
      ...compareExports(readable, request),
      onDisk: unique([readable.disk, readable.base.disk, readable.target.disk]).map(
        ({ answers }) => answers,
      ),
    },
    hasFixes: fixes,
  };
  recent.set(key, kept);
  lasting?.cache.set('fences', key, kept);
  return kept.result;
}
