import gt from 'semver/functions/gt';
import { ts } from 'ts-morph';
import { GateError } from '../../support/errors';
import { isComponent, isManifest } from '../../support/file-kinds';
import { compilerVersion } from '../../workspace/compiler-version';
import { patched, Sides } from '../../workspace/sides';
import type { Workspace } from '../../workspace/workspace';
import type { Observation } from '../api';
import { jsonChanges } from '../json';
import { isParsable, parse, syntaxErrorOf } from './parse';

const isBroken = (side: Workspace, path: string): boolean =>
  side.hasSignatures(path) && !isParsable(side.snapshot, path);

export function syntaxErrors(sides: Sides): Observation[] {
  const { files, base, target, disk, checkpoint } = sides;
  // JSON is known by its name alone so far, and a fixture may be broken on purpose.
  const json = jsonChanges(sides).broken.filter(
    (path) => !target.isFixture(path) && !isParsable(target.snapshot, path),
  );
  return files.flatMap(({ path, oldPath }): Observation[] => {
    checkpoint();
    if (!isBroken(target, path) && !json.includes(path)) return [];
    // The bundled tools may not know a project's dialect, which this change is not to blame for.
    if (isComponent(path) && isBroken(base, oldPath)) return [];
    const { message, place, isCertain } = syntaxErrorOf(parse(target.snapshot, path)!)!;
    const about = { ...place, identity: target.snapshot.blobId(path)! };
    const own = !isCertain && !json.includes(path) && compilerVersion(target, path, disk);
    if (own && gt(`${own.major}.${own.minor}.0`, ts.version)) {
      const detail = `The bundled TypeScript ${ts.versionMajorMinor} cannot parse this file, so its signatures were not compared: ${message} The project's TypeScript is newer, and decides when the gate runs.`;
      return [{ detail, ...about, isAnnounced: true }];
    }
    const detail = `This file cannot be parsed, so its signatures are unknown: ${message}`;
    return [{ detail, ...about }];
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
