import path from 'node:path';
import { isVendored } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { parseLoosely } from '../support/json';
import type { Snapshot } from '../git/snapshot';

const MANIFESTS = [
  'package.json',
  'go.mod',
  'pyproject.toml',
  'setup.py',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'Cargo.toml',
  'composer.json',
];

export interface Manifest {
  name?: string;
  scripts?: Record<string, string>;
  jest?: unknown;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

/** The folder of the package, in any language, that holds a path. The root is ''. */
export const packageOf = (snapshot: Snapshot, file: string): string =>
  foldersAbove(file).find((folder) =>
    MANIFESTS.some((name) => snapshot.blobId(path.posix.join(folder, name))),
  ) ?? '';

/** The root and the folder of every package. */
export function packageFolders(snapshot: Snapshot): string[] {
  const folders = new Set(['']);
  for (const file of snapshot.list()) {
    const slash = file.lastIndexOf('/');
    if (slash > 0 && MANIFESTS.includes(file.slice(slash + 1)) && !isVendored(file))
      folders.add(file.slice(0, slash));
  }
  return [...folders].sort();
}

/** As much of one of the project's own JSON files as can be read. */
export function readLoosely<T extends object>(snapshot: Snapshot, file: string): Partial<T> {
  const { value } = parseLoosely(snapshot.read(file) ?? '');
  return typeof value === 'object' && value ? value : {};
}

export const manifestIn = (snapshot: Snapshot, folder: string): Manifest =>
  readLoosely<Manifest>(snapshot, path.posix.join(folder, 'package.json'));

export const allDependencies = (manifest: Manifest): string[] =>
  Object.keys({ ...manifest.devDependencies, ...runtimeDependencies(manifest) });

export const runtimeDependencies = (manifest: Manifest): Record<string, string> => ({
  ...manifest.peerDependencies,
  ...manifest.optionalDependencies,
  ...manifest.dependencies,
});
