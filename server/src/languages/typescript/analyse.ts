import { LRUCache } from 'lru-cache';
import { pathsOf, preloadFiles } from '../../git/change';
import type { Snapshot } from '../../git/snapshot';
import { GateError } from '../../support/errors';
import { isModule } from '../../support/file-kinds';
import { remember } from '../../support/maps';
import { digest, listSome } from '../../support/text';
import type { Disk } from '../../workspace/disk';
import { Sides } from '../../workspace/sides';
import type { ApiAnalysis, ApiRequest, ExportComparison } from '../api';
import { compareExports } from './compare-exports';
import { withFrameworks } from './embedded';
import {
  refuseUnreadableSettings,
  syntaxErrors,
  unstagedImports,
  withoutUnparsable,
} from './source-problems';

interface Kept {
  exports: ExportComparison;
  disks: Disk[];
}

// An editor judges the unchanged index again on every save.
const kept = new WeakMap<Snapshot, LRUCache<string, Kept>>();

export async function analyse(request: ApiRequest): Promise<ApiAnalysis> {
  const { comparison } = request;
  const scripts = comparison.files.filter((file) => pathsOf(file).some(isModule));
  preloadFiles(comparison, scripts);
  const sides = new Sides(comparison, request.checkpoint);
  refuseUnreadableSettings(sides);
  try {
    return await withFrameworks(async () => ({
      syntaxErrors: syntaxErrors(sides),
      unstagedImports: await unstagedImports(sides, request.ignored),
      ...keptComparison(sides, request),
    }));
  } catch (error) {
    if (!(error instanceof RangeError) || !/call stack/i.test(error.message)) throw error;
    throw new GateError(
      `Code in or around ${listSome(scripts.map(({ path }) => path))} is nested too deeply for the compiler. Break up the deepest expression or type.`,
    );
  }
}

function keptComparison(sides: Sides, request: ApiRequest): ExportComparison {
  const { comparison, entries, witnesses, fixes, callers } = request;
  const files = comparison.files.map(({ oldPath, path, fingerprint }) => [
    oldPath,
    path,
    fingerprint,
  ]);
  const key = digest(JSON.stringify([entries, witnesses, fixes, callers, files]));
  const cache = remember(kept, comparison.base, () => new LRUCache<string, Kept>({ max: 8 }));
  const known = cache.get(key);
  if (known?.disks.every((disk) => disk.isUnchanged())) return known.exports;
  const readable = withoutUnparsable(sides);
  const exports = compareExports(readable, request);
  cache.set(key, { exports, disks: [readable.disk, readable.base.disk, readable.target.disk] });
  return exports;
}
