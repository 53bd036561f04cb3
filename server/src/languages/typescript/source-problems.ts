import fs from 'node:fs';
import { GateError } from '../../support/errors';
import { isComponent, isJsonModule, isManifest } from '../../support/file-kinds';
import { unique } from '../../support/maps';
import { Disk } from '../../workspace/disk';
import { placeOfText } from '../../workspace/places';
import { patched, Sides } from '../../workspace/sides';
import type { Workspace } from '../../workspace/workspace';
import type { ApiRequest, Observation } from '../api';
import { jsonChanges } from '../json';
import { outlineOf } from './outline/outline';
import { isParsable, parse, syntaxErrorOf } from './parse';

const isBroken = (side: Workspace, path: string): boolean =>
  side.hasSignatures(path) && !isParsable(side.snapshot, path);

export function syntaxErrors(sides: Sides): Observation[] {
  const { files, base, target, checkpoint } = sides;
  // JSON is known by its name alone so far, and a fixture may be broken on purpose.
  const json = jsonChanges(sides).broken.filter(
    (path) => !target.isFixture(path) && !isParsable(target.snapshot, path),
  );
  return files.flatMap(({ path, oldPath }): Observation[] => {
    checkpoint();
    if (!isBroken(target, path) && !json.includes(path)) return [];
    // The bundled tools may not know a project's dialect, which this change is not to blame for.
    if (isComponent(path) && isBroken(base, oldPath)) return [];
    const { message, place } = syntaxErrorOf(parse(target.snapshot, path)!)!;
    const detail = `This file cannot be parsed, so its signatures are unknown: ${message}`;
    return [{ detail, ...place, identity: target.snapshot.blobId(path)! }];
  });
}

/** The same change, as if files with syntax errors were not in it: they would seem to lose all. */
export function withoutUnparsable(sides: Sides): Sides {
  const [base, target] = [sides.base.snapshot, sides.target.snapshot];
  const brokenNow = sides.files.filter(({ path }) => isBroken(sides.target, path));
  const mended = sides.files.filter(
    (file) =>
      file.status !== 'deleted' && !brokenNow.includes(file) && isBroken(sides.base, file.oldPath),
  );
  if (brokenNow.length + mended.length === 0) return sides;
  const modified = brokenNow.filter(({ status }) => status !== 'added');
  const comparison = {
    base: patched(base, target, new Map(mended.map(({ oldPath, path }) => [oldPath, path]))),
    target: patched(target, base, new Map(modified.map(({ oldPath, path }) => [path, oldPath]))),
    files: [...sides.files],
  };
  return new Sides(comparison, sides.checkpoint);
}

/** Reads the disk every time: whether a file is there is no part of any snapshot. */
export async function unstagedImports(
  { files, base, target }: Sides,
  disk: Disk,
  ignored: ApiRequest['ignored'],
): Promise<Observation[]> {
  const isOnDisk = (path: string): boolean => {
    try {
      const place = target.absolute(path);
      return disk.isFile(place) && fs.lstatSync(place).isFile();
    } catch {
      return false;
    }
  };
  const missing: { path: string; specifier: string; file: string }[] = [];
  for (const { path } of files) {
    if (isJsonModule(path) || !target.isCompilable(path) || target.isFixture(path)) continue;
    for (const specifier of target.imports.specifiersIn(path)) {
      if (target.resolve(specifier, path) !== undefined) continue;
      const file = target.resolver.byPath(specifier, path, isOnDisk);
      // The text search also finds what only looks like an import.
      if (file === undefined || !outlineOf(target.snapshot, path).bindings.has(specifier)) continue;
      if (base.has(file) || isPlainlyInRepository(target, file))
        missing.push({ path, specifier, file });
    }
  }
  const skipped = await ignored(unique(missing.map(({ file }) => file)));
  return missing
    .filter(({ file }) => !skipped.has(file))
    .map(({ path, specifier, file }) => ({
      detail: `This imports ${file}, which is on disk but would not be in the commit.`,
      ...placeOfText(target, path, [`'${specifier}'`, `"${specifier}"`, specifier]),
      identity: file,
      fixes: [{ kind: 'stage', title: `Stage ${file}`, paths: [file] }],
    }));
}

/** Not behind a link, in a submodule, or a file that only differs from a staged one by case. */
function isPlainlyInRepository(target: Workspace, file: string): boolean {
  const absolute = target.absolute(file);
  const disk = new Disk();
  if (disk.realPath(absolute) !== `${disk.realPath(target.root)}/${file}`) return false;
  const folders = file.split('/').slice(0, -1);
  return !folders.some((_, at) =>
    fs.existsSync(target.absolute([...folders.slice(0, at + 1), '.git'].join('/'))),
  );
}

/** Guessing at a broken manifest or tsconfig could hide the whole API. */
export function refuseUnreadableSettings({ files, target }: Sides): void {
  for (const { path, status } of files) {
    const isOwnManifest = isManifest(path) && status === 'modified' && target.shapesPackage(path);
    if (!isOwnManifest && !target.hasSignatures(path)) continue;
    const settings = [target.packages.owning(path), target.tsconfigs.governing(path)];
    const broken = settings.find((file) => file && !file.isReadable)?.path;
    if (broken)
      throw new GateError(`${broken} is not valid JSON. Correct its syntax.`, { path: broken });
  }
}
