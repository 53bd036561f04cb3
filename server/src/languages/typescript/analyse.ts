import { LRUCache } from 'lru-cache';
import { preloadFiles } from '../../git/change';
import type { Snapshot } from '../../git/snapshot';
import { GateError } from '../../support/errors';
import { isScript } from '../../support/file-kinds';
import { digest, listSome } from '../../support/text';
import { type Analysis, analyse } from './compare-exports';
import type { FenceInput, FenceResult } from '../api';
import { remember } from '../../support/maps';
import type { Disk } from '../../workspace/disk';
import { release } from '../../checks/fences/release';
import { Sides } from '../../workspace/sides';
import { unmappedEntries, unparsable, unstagedImports, withoutUnparsable } from './source-problems';

interface Kept {
  analysis: Analysis;
  disks: Disk[];
}

// An editor judges the unchanged index again on every save.
const kept = new WeakMap<Snapshot, LRUCache<string, Kept>>();

export async function judgeFences(input: FenceInput): Promise<FenceResult> {
  const { comparison } = input;
  const scripts = comparison.files.filter(
    ({ path, oldPath }) => isScript(path) || isScript(oldPath),
  );
  preloadFiles(comparison, scripts);
  const sides = new Sides(input);
  try {
    const problems = [
      ...unmappedEntries(sides, input.entries.target),
      ...unparsable(sides),
      ...(await unstagedImports(sides, input.ignored)),
    ];
    const { facts, bumps } = release(sides, keptAnalysis(sides, input), input.messages);
    return { facts: [...problems, ...facts], bumps };
  } catch (error) {
    if (!(error instanceof RangeError) || !/call stack/i.test(error.message)) throw error;
    throw new GateError(
      `Code in or around ${listSome(scripts.map(({ path }) => path))} is nested too deeply for the compiler. Break up the deepest expression or type.`,
    );
  }
}

function keptAnalysis(sides: Sides, input: FenceInput): Analysis {
  const { comparison, root, entries, witnesses } = input;
  const files = comparison.files.map(({ oldPath, path, fingerprint }) => [
    oldPath,
    path,
    fingerprint,
  ]);
  const key = digest(JSON.stringify([root, entries, witnesses, files]));
  const cache = remember(kept, comparison.base, () => new LRUCache<string, Kept>({ max: 8 }));
  const known = cache.get(key);
  if (known?.disks.every((disk) => disk.isUnchanged())) return known.analysis;
  const readable = withoutUnparsable(sides, input);
  const analysis = analyse(readable, input);
  cache.set(key, { analysis, disks: [readable.disk, readable.base.disk, readable.target.disk] });
  return analysis;
}
