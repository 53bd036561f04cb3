import type { Snapshot } from '../git/snapshot';
import { parseLoosely } from '../support/json';
import type { Manifest } from './packages';
import { workspaceOf } from './workspace';

export const packageOf = (snapshot: Snapshot, file: string): string =>
  workspaceOf(snapshot).packages.owning(file)?.folder ?? '';

export const packageFolders = (snapshot: Snapshot): string[] =>
  workspaceOf(snapshot).packages.folders();

/** As much of one of the project's own JSON files as can be read. */
export function readLoosely<T extends object>(snapshot: Snapshot, file: string): Partial<T> {
  const { value } = parseLoosely(snapshot.read(file) ?? '');
  return typeof value === 'object' && value ? value : {};
}

export const manifestIn = (snapshot: Snapshot, folder: string): Manifest =>
  workspaceOf(snapshot).packages.manifestIn(folder);
