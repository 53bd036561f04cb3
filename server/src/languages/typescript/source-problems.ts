import fs from 'node:fs';
import { ts } from 'ts-morph';
import type { Fact } from '../../findings/finding';
import type { ChangedFile } from '../../git/change';
import type { FenceEntry } from '../../policy/schemas';
import { GateError } from '../../support/errors';
import { isManifest } from '../../support/file-kinds';
import { globMatcher } from '../../support/globs';
import { listSome } from '../../support/text';
import { parse, placeOf } from './parse';
import { syntaxErrorsOf } from './internals';
import { shapesPackage } from './exposures';
import { outlineOf } from './outline/outline';
import type { FenceInput } from '../api';
import { append, unique } from '../../support/maps';
import { Disk } from '../../workspace/disk';
import type { Package } from '../../workspace/packages';
import type { Workspace } from '../../workspace/workspace';
import { placeOfText } from './report/places';
import { patched, Sides } from '../../workspace/sides';

const isBroken = (side: Workspace, path: string): boolean =>
  side.hasSignatures(path) && !outlineOf(side.snapshot, path).isParsable;

export function unparsable({ files, target, checkpoint }: Sides): Fact[] {
  return files.flatMap(({ path }): Fact[] => {
    checkpoint();
    if (!isBroken(target, path)) return [];
    const file = parse(target.snapshot, path)!;
    const { start, length, messageText } = syntaxErrorsOf(file)[0]!;
    const message = ts.flattenDiagnosticMessageText(messageText, ' ');
    // An error at the very end belongs on the last line that there is.
    const at = Math.min(start, Math.max(0, file.text.trimEnd().length - 1));
    const detail = `This file cannot be parsed, so its signatures are unknown: ${message}`;
    const place = placeOf(file, path, at, Math.min(at + Math.max(length, 1), file.text.length));
    return [
      { code: 'source.unparsable', detail, ...place, identity: target.snapshot.blobId(path)! },
    ];
  });
}

/** The same change, as if files with syntax errors were not in it: they would seem to lose all. */
export function withoutUnparsable(sides: Sides, input: FenceInput): Sides {
  const { base, target } = input.comparison;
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
  return new Sides({ ...input, comparison });
}

/** Reads the disk every time: whether a file is there is no part of any snapshot. */
export async function unstagedImports(
  { files, base, target }: Sides,
  ignored: FenceInput['ignored'],
): Promise<Fact[]> {
  const isOnDisk = (path: string): boolean => {
    try {
      return fs.lstatSync(target.absolute(path), { throwIfNoEntry: false })?.isFile() ?? false;
    } catch {
      return false;
    }
  };
  const missing: { path: string; specifier: string; file: string }[] = [];
  for (const { path } of files) {
    if (!target.isCompilable(path) || target.isFixture(path)) continue;
    for (const specifier of outlineOf(target.snapshot, path).bindings.keys()) {
      if (target.resolve(specifier, path) !== undefined) continue;
      const file = target.resolver.byPath(specifier, path, isOnDisk);
      if (file !== undefined && (base.has(file) || isPlainlyInRepository(target, file)))
        missing.push({ path, specifier, file });
    }
  }
  const skipped = await ignored(unique(missing.map(({ file }) => file)));
  return missing
    .filter(({ file }) => !skipped.has(file))
    .map(({ path, specifier, file }) => ({
      code: 'source.unstaged_import',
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

export function unmappedEntries({ files, target }: Sides, policy: FenceEntry[]): Fact[] {
  const changedIn = new Map<Package, ChangedFile[]>();
  for (const file of files) {
    const isSource = target.hasSignatures(file.path);
    if (
      !isSource &&
      !(isManifest(file.path) && file.status === 'modified' && shapesPackage(target, file.path))
    )
      continue;
    refuseUnreadable(target, file.path);
    const owner = target.packages.owning(file.path);
    if (isSource && owner?.isPublished) append(changedIn, owner, file);
  }
  // Naming any of the package's source under `fences` is the remedy, so it ends the warning.
  const isNamed = globMatcher(policy.flatMap((entry) => entry.files));
  return [...changedIn.keys()].flatMap((owner): Fact[] => {
    const { unmapped } = target.entryPoints.of(owner);
    const isRemedied = (path: string): boolean =>
      isNamed(path) && target.packages.owning(path) === owner;
    if (unmapped.size === 0 || (policy.length > 0 && target.files().some(isRemedied))) return [];
    const built = unique(unmapped.values());
    const example = JSON.stringify({ files: [changedIn.get(owner)![0]!.path] });
    return [
      {
        code: 'fence.entry_unmapped',
        detail: `${listSome(built)} cannot be traced to source, so what ${built.length > 1 ? 'they export' : 'it exports'} is not fenced. Name the entry point's source under "fences" in .gatepost/config.json, in the form ${example}.`,
        ...placeOfText(target, owner.path, [JSON.stringify(built[0])]),
        identity: built.join(' '),
      },
    ];
  });
}

/** Guessing at a broken manifest or tsconfig could hide the whole API. */
function refuseUnreadable(target: Workspace, path: string): void {
  const broken = [target.packages.owning(path), target.tsconfigs.governing(path)].find(
    (file) => file && !file.isReadable,
  )?.path;
  if (broken)
    throw new GateError(`${broken} is not valid JSON. Correct its syntax.`, { path: broken });
}
