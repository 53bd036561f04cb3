import { packageFolders } from '../../workspace/manifests';
import type { Snapshot } from '../../git/snapshot';
import { isFixture } from '../../support/file-kinds';
import { Disk } from '../../workspace/disk';
import { entriesOf } from '../../workspace/entry-points';
import { Project } from '../../workspace/project';

/** How many entry points of published packages lead to source, and the built files that do not. */
export function surveyEntries(
  snapshot: Snapshot,
  root: string,
): { traced: number; unmapped: string[] } {
  const project = new Project(snapshot, root, new Disk());
  const all = packageFolders(snapshot)
    .filter((folder) => !isFixture(`${folder}/`))
    .flatMap((folder) => project.packages.at(folder) ?? [])
    .filter((owner) => owner.isPublished)
    .map((owner) => entriesOf(project, owner));
  return {
    traced: all.reduce((sum, { sources }) => sum + sources.size, 0),
    unmapped: all.flatMap(({ unmapped }) => [...unmapped.values()]),
  };
}
