import type { Snapshot } from '../git/snapshot';
import type { Step } from '../git/steps';
import { isManifest } from '../support/file-kinds';
import { splitLines } from '../support/text';
import { runtimeDependencies } from '../workspace/packages';
import { folderOf } from '../workspace/paths';
import { workspaceOf } from '../workspace/workspace';

export interface NewDependency {
  name: string;
  path: string;
  line?: number;
}

/** The runtime dependencies that a package.json has in the target and in no parent. */
export function newDependencies({ files, parents, target }: Step): NewDependency[] {
  const namesIn = (snapshot: Snapshot, file: string): string[] =>
    Object.keys(runtimeDependencies(workspaceOf(snapshot).packages.manifestIn(folderOf(file))));
  return files
    .filter((file) => isManifest(file.path) && workspaceOf(target).roleOf(file.path) === 'config')
    .flatMap((file) => {
      const known = new Set(
        isManifest(file.oldPath) ? parents.flatMap(({ base }) => namesIn(base, file.oldPath)) : [],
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
