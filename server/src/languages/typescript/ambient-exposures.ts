import { unique } from '../../support/maps';
import type { Sides } from '../../workspace/sides';
import type { Workspace } from '../../workspace/workspace';
import type { Exposure } from './compare/exports';
import { fileExposures } from './exposures';
import { EVERYTHING, type Names, outlineOf } from './outline/outline';
import { neededFiles } from './program/needed-files';

const wholly = (paths: string[]): Names =>
  new Map(paths.map((path) => [path, new Set([EVERYTHING])]));

/** The globals and `declare module` blocks of these files. */
export const ambientExposures = (sides: Sides, paths: string[]): Exposure[] =>
  fileExposures(sides, wholly(paths)).map((exposure) => ({ ...exposure, isAmbient: true }));

/** They are public where an entry point loads their file. */
export function withEntry({ base, target }: Sides, exposure: Exposure): Exposure {
  const entry =
    exposure.before === undefined
      ? entryLoading(target, exposure.after!)
      : entryLoading(base, exposure.before);
  return entry ? { ...exposure, entry } : exposure;
}

function entryLoading(side: Workspace, path: string): Exposure['entry'] {
  const owner = side.packages.owning(path);
  if (!owner?.isPublished) return undefined;
  const entries = [...side.entryPoints.of(owner).sources];
  const [subpath] =
    entries.find(([, files]) => files.includes(path)) ??
    entries.find(([, files]) => neededFiles(side, wholly(files)).has(path)) ??
    [];
  return subpath === undefined ? undefined : { owner, subpath, isWithdrawn: false };
}

/** Those that users lose because an `import './globals'` is gone, though its file stays. */
export function unloadedExposures(sides: Sides, changed: string[]): Exposure[] {
  const { base, target } = sides;
  const dropped = changed.flatMap((path) => {
    const olds = bareImportsOf(base, path);
    const news = olds.length > 0 ? bareImportsOf(target, path) : [];
    return olds.filter((file) => !news.includes(file));
  });
  return [...neededFiles(base, wholly(unique(dropped))).keys()].flatMap((path) => {
    if (!base.isCompilable(path) || !target.has(path)) return [];
    const { globals, augments } = outlineOf(base.snapshot, path);
    const entry = globals.length + augments.length > 0 && entryLoading(base, path);
    return entry && target.packages.owning(path)?.isPublished && !entryLoading(target, path)
      ? [{ before: path, names: new Set([EVERYTHING]), isAmbient: true, entry }]
      : [];
  });
}

const bareImportsOf = (side: Workspace, path: string): string[] =>
  (side.isCompilable(path) ? [...outlineOf(side.snapshot, path).bindings] : []).flatMap(
    ([specifier, bindings]) =>
      bindings.every(({ imported }) => imported === '')
        ? (side.resolve(specifier, path) ?? [])
        : [],
  );
