import path from 'node:path';
import type { Change } from '../git/change';
import { type Manifest, readLoosely, runtimeDependencies } from '../workspace/manifests';
import type { Snapshot } from '../git/snapshot';
import { isFixture, isManifest, isVendored } from '../support/file-kinds';
import { splitLines } from '../support/text';

export interface NewDependency {
  name: string;
  path: string;
  line?: number;
}

/** The runtime dependencies that a package.json has in the target and in no parent. */
export function newDependencies({ files, parents, target }: Change): NewDependency[] {
  const namesIn = (snapshot: Snapshot, file: string): string[] =>
    Object.keys(runtimeDependencies(readLoosely<Manifest>(snapshot, file)));
  return files
    .filter((file) => isManifest(file.path) && !isFixture(file.path) && !isVendored(file.path))
    .flatMap((file) => {
      const wasManifest = path.posix.basename(file.oldPath) === 'package.json';
      const known = new Set(
        wasManifest ? parents.flatMap(({ base }) => namesIn(base, file.oldPath)) : [],
      );
      const text = splitLines(target.read(file.path) ?? '');
      return namesIn(target, file.path)
        .filter((name) => !known.has(name))
        .map((name) => ({
          name,
          path: file.path,
          line: file.changedLines().find((line) => text[line - 1]?.includes(`"${name}"`)),
        }));
    });
}
