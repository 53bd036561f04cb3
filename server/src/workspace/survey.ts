import type { Snapshot } from '../git/snapshot';
import { workspaceOf } from './workspace';

/** How many entry points of published packages lead to source, and the built files that do not. */
export function surveyEntries(snapshot: Snapshot): { traced: number; unmapped: string[] } {
  const { packages, entryPoints } = workspaceOf(snapshot);
  const all = packages.all().flatMap((owner) => (owner.isPublished ? [entryPoints.of(owner)] : []));
  return {
    traced: all.reduce((sum, { sources }) => sum + sources.size, 0),
    unmapped: all.flatMap(({ unmapped }) => [...unmapped.values()]),
  };
}
