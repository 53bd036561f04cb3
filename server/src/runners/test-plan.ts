import path from 'node:path';
import type { Change, ChangedFile } from '../git/change';
import { allDependencies, manifestIn, packageFolders } from '../workspace/manifests';
import type { Snapshot } from '../git/snapshot';
import { isFixture, isScript, isTest } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { type RunnerRequest, runnerIn, type TestRunner } from './test-runners';
import { type ScriptSettings, scriptSettings } from './test-script';

export interface PlannedRun extends TestRunner, Pick<RunnerRequest, 'relatedTo'> {
  /** The changed files that this run is to measure, from the repository root. */
  measures: string[];
  /** Changed files of packages that this one depends on. Its tests may be the ones that run them. */
  alsoMeasures: string[];
  settings: ScriptSettings;
}

const IMPORTABLE = /\.(json|vue|svelte|astro|s?css|graphql|gql)$/;
const AFFECTS_EVERY_TEST = /(^|\/)(vite|vitest|jest|babel)\.(config|workspace|setup)\.[^/]+$/;

/** Tests read snapshots and fixtures from disk, so no import leads to them. */
const isTestData = (file: string): boolean => !isScript(file) && (isFixture(file) || isTest(file));
const testOfSnapshot = (file: string): string => file.replace(/__snapshots__\/(.+)\.snap$/, '$1');

export const hasTests = (target: Snapshot): boolean =>
  packageFolders(target).some((folder) => !isFixture(`${folder}/`) && runnerIn(target, folder));

/** One run for each package whose tests the change can affect. */
export function planTests(change: Change, measurable: readonly string[]): PlannedRun[] {
  const { target } = change;
  const relevant = change.files.filter(
    ({ path }) =>
      (isScript(path) || IMPORTABLE.test(path) || isTestData(path)) &&
      !path.startsWith('.gatepost/'),
  );
  if (relevant.length === 0) return [];

  const folders = packageFolders(target).filter((folder) => !isFixture(`${folder}/`));
  const runners = new Map(folders.map((folder) => [folder, runnerIn(target, folder)]));
  const ownerOf = (file: string): string | undefined =>
    foldersAbove(file).find((folder) => runners.get(folder));
  const importers = importersInOtherPackages(target, folders, relevant);

  return [...runners.values()].flatMap((runner) => {
    if (!runner) return [];
    const isOwn = (file: string): boolean => ownerOf(file) === runner.folder;
    const changed = relevant.filter((file) => isOwn(file.path));
    const present = changed.filter((file) => file.status !== 'deleted').map((file) => file.path);
    const related = [
      ...new Set([...present.map(testOfSnapshot), ...importers.filter(isOwn)]),
    ].sort();
    // A runner finds related tests through imports, and those do not lead to a file that is gone.
    const needsAll = changed.some(
      ({ status, oldPath }) =>
        AFFECTS_EVERY_TEST.test(oldPath) ||
        isTestData(testOfSnapshot(oldPath)) ||
        ((status === 'deleted' || status === 'renamed') && !isTest(oldPath)),
    );
    if (related.length === 0 && !needsAll) return [];
    const relatedTo = related.map((file) => path.posix.relative(`/${runner.folder}`, `/${file}`));
    const measures = measurable.filter((file) => present.includes(file));
    // Jest measures nothing outside its root.
    const seesOthers = runner.name === 'vitest' && importers.some(isOwn);
    const alsoMeasures = seesOthers
      ? measurable.filter((file) => !isOwn(file) && ownerOf(file) !== undefined)
      : [];
    const settings = scriptSettings(manifestIn(target, runner.folder), runner.name);
    return [
      { ...runner, relatedTo: needsAll ? undefined : relatedTo, measures, alsoMeasures, settings },
    ];
  });
}

/** Files that import, by name, a workspace package that changed or that depends on one. */
function importersInOtherPackages(
  target: Snapshot,
  folders: string[],
  changed: ChangedFile[],
): string[] {
  const folderOf = (file: string): string =>
    foldersAbove(file).find((folder) => folders.includes(folder)) ?? '';
  const manifests = new Map(folders.map((folder) => [folder, manifestIn(target, folder)]));
  const affected = new Set(
    changed.filter((file) => !isTest(file.path)).map((file) => folderOf(file.path)),
  );
  const names = new Set<string>();
  const dependents = new Set<string>();
  // A Set visits what is added while it is iterated.
  for (const folder of affected) {
    const name = manifests.get(folder)?.name;
    for (const [other, manifest] of manifests) {
      if (!name || !allDependencies(manifest).includes(name)) continue;
      names.add(name);
      dependents.add(other);
      affected.add(other);
    }
  }
  if (dependents.size === 0) return [];
  const candidates = target
    .list()
    .filter((file) => isScript(file) && dependents.has(folderOf(file)));
  target.preload(candidates);
  const mentions = [...names].flatMap((name) => [
    `'${name}'`,
    `"${name}"`,
    `'${name}/`,
    `"${name}/`,
  ]);
  return candidates.filter((file) =>
    mentions.some((mention) => target.read(file)?.includes(mention)),
  );
}
