import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import { ts } from 'ts-morph';
import { isDeclaration, isJsonModule } from '../../support/file-kinds';
import { foldersAbove } from '../../support/files';
import { unique } from '../../support/maps';
import { allDependencies } from '../../workspace/packages';
import { folderOf, isInside, isRelative, joinPath, nameOf } from '../../workspace/paths';
import { placeOfText } from '../../workspace/places';
import type { Sides } from '../../workspace/sides';
import type { Workspace } from '../../workspace/workspace';
import type { ApiAnalysis, ApiRequest, Observation } from '../api';
import { redirectedImporters } from './impact/importers';
import { outlineOf } from './outline/outline';
import { nodesIn } from './outline/statements';
import { inlineSpecifier } from './outline/surface';
import { parse } from './parse';

/** React Native loads `logo@2x.png` for `logo.png`, and `Menu.ios.tsx` for `Menu`. */
const VARIANT = /(@[\d.]+x|\.(ios|android|native|web))+(?=\.\w+$)/;

interface Import {
  path: string;
  specifier: string;
}

/** Imports that lead to no file of the target: to one that is only on disk, or to none at all. */
export async function brokenImports(
  sides: Sides,
  ignored: ApiRequest['ignored'],
): Promise<Pick<ApiAnalysis, 'unstagedImports' | 'missingImports'>> {
  if (!ignored) return { unstagedImports: [], missingImports: [] };
  const { base, target, disk } = sides;
  const isOnDisk = (path: string): boolean => disk.isFile(target.absolute(path));
  const unstaged: (Import & { file: string })[] = [];
  const missing: (Import & { files: string[] })[] = [];
  for (const { path, specifier } of unresolvedImports(sides)) {
    const file = target.resolver.byPath(specifier, path, isOnDisk);
    if (file === undefined)
      missing.push({ path, specifier, files: lacking(sides, path, specifier) });
    else if (sides.differs(path) || base.has(file))
      if (isPlainlyInRepository(sides, file)) unstaged.push({ path, specifier, file });
  }
  // A file that git ignores is generated, and a fresh clone does not have it yet.
  const skipped = await ignored(
    unique([...unstaged.map(({ file }) => file), ...missing.flatMap(({ files }) => files)]),
  );
  const at = ({ path, specifier }: Import): Omit<Observation, 'detail' | 'identity'> =>
    placeOfText(target, path, [`'${specifier}'`, `"${specifier}"`, specifier]);
  return {
    unstagedImports: unstaged
      .filter(({ file }) => !skipped.has(file))
      .map(({ file, ...found }) => ({
        detail: `This imports ${file}, which is on disk but would not be in the commit.`,
        ...at(found),
        identity: file,
        fixes: [{ kind: 'stage', title: `Stage ${file}`, paths: [file] }],
      })),
    missingImports: missing
      .filter(({ files }) => files.length > 0 && !files.some((file) => skipped.has(file)))
      .map((found) => ({
        detail: `\`${found.specifier}\` leads to no file${fateOf(sides, found)}.`,
        ...at(found),
        identity: found.specifier,
      })),
  };
}

/** In the changed files, and in those that the change took a file or an alias away from. */
function unresolvedImports(sides: Sides): Import[] {
  const { base, target, files } = sides;
  const gone = files.filter(({ oldPath }) => !target.has(oldPath) && base.has(oldPath));
  const paths = [
    ...files.map(({ path }) => path),
    ...gone.flatMap(({ oldPath }) => base.imports.to(oldPath).map(({ importer }) => importer)),
    ...redirectedImporters(sides),
  ];
  return unique(paths)
    .filter((path) => !isJsonModule(path) && target.isCompilable(path) && !target.isFixture(path))
    .flatMap((path) =>
      target.imports
        .specifiersIn(path)
        .filter((specifier) => target.resolve(specifier, path) === undefined)
        // The text search also finds what only looks like an import.
        .filter((specifier) => outlineOf(target.snapshot, path).bindings.has(specifier))
        .map((specifier) => ({ path, specifier })),
    );
}

/** The files of which an import needs one. None where it may load all the same, or never did. */
function lacking(sides: Sides, path: string, specifier: string): string[] {
  const { base, target } = sides;
  const oldPath = sides.oldPath(path);
  const old = base.has(oldPath) ? base.resolve(specifier, oldPath) : undefined;
  const wasThere =
    base.isCompilable(oldPath) && outlineOf(base.snapshot, oldPath).bindings.has(specifier);
  if (wasThere && old === undefined) return [];
  const isOwn =
    isRelative(specifier) ||
    ((old !== undefined || target.resolver.isAlias(specifier, path)) &&
      !namesPackage(sides, path, specifier));
  // Parcel expands a `*`, and SvelteKit makes up `./$types`.
  if (!isOwn || /\*|\/\$types(\.\w+)*$/.test(specifier)) return [];

  const files = target.resolver.candidates(specifier.replace(/(?!^)[?#!].*/, ''), path);
  const mayLoad =
    files.some((file) => !isPlainlyInRepository(sides, file) || hasVariant(sides, file, !old)) ||
    (files.length > 0 && (isDeclared(target, specifier) || isOptional(target, path, specifier)));
  if (mayLoad) return [];
  return old !== undefined && files.includes(old) ? [old] : files;
}

function namesPackage({ target, disk }: Sides, path: string, specifier: string): boolean {
  const name = /^(@[^/]+\/)?[^/]*/.exec(specifier)![0];
  const isDependency = (folder: string): boolean =>
    allDependencies(target.packages.manifestIn(folder)).includes(name) ||
    disk.isFolder(target.absolute(joinPath(folder, 'node_modules', name)));
  return (
    isBuiltin(specifier) || !!target.packages.named(name) || foldersAbove(path).some(isDependency)
  );
}

/** Whether a bundler may find the file. Its settings may add `anyEnding`, as `.less` to `./theme`. */
function hasVariant({ target, disk }: Sides, file: string, anyEnding: boolean): boolean {
  const [folder, wanted] = [folderOf(file), nameOf(file)];
  const fits = (name: string): boolean =>
    name === wanted || (anyEnding && name.replace(/\.\w+$/, '') === wanted);
  const onDisk = disk
    .list(target.absolute(folder))
    .filter((name) => disk.isFile(target.absolute(joinPath(folder, name))));
  return (
    // A folder's manifest may name a file that is yet to be built.
    target.has(joinPath(file, 'package.json')) ||
    [...target.namesIn(folder), ...onDisk].some((name) => fits(name.replace(VARIANT, '')))
  );
}

/** `declare module '@/routes'` gives the types of a module that a bundler makes up. */
const isDeclared = (target: Workspace, specifier: string): boolean =>
  !isRelative(specifier) &&
  target.imports
    .modules()
    .filter((path) => isDeclaration(path) && target.isCompilable(path))
    .some((path) => outlineOf(target.snapshot, path).augments.includes(specifier));

/** Whether the code is ready for it to fail: `try { require('./local') }`, or `import('./a').catch()`. */
function isOptional(target: Workspace, path: string, specifier: string): boolean {
  const isGuarded = (node: ts.Node): boolean =>
    ts.isBlock(node) && ts.isTryStatement(node.parent) && node.parent.tryBlock === node;
  const isCaught = (node: ts.Node): boolean =>
    ts.isPropertyAccessExpression(node) && /^(catch|rejects)$/.test(node.name.text);
  const calls = [...nodesIn(parse(target.snapshot, path)!)].filter(
    (node) => inlineSpecifier(node)?.text === specifier,
  );
  return (
    calls.length > 0 &&
    calls.every((call) => ts.findAncestor(call, (node) => isGuarded(node) || isCaught(node)))
  );
}

/** Not behind a link, in a submodule, or a file that only differs from a staged one by case. */
function isPlainlyInRepository({ base, target, disk }: Sides, file: string): boolean {
  if (base.has(file)) return true;
  const folders = foldersAbove(file).filter(Boolean);
  const nearest = [file, ...folders].find((path) => disk.stamp(target.absolute(path)));
  const submodules = (target.snapshot.read('.gitmodules') ?? '').matchAll(
    /^\s*path\s*=\s*(.*\S)/gm,
  );
  return (
    (!nearest ||
      disk.realPath(target.absolute(nearest)) === `${disk.realPath(target.root)}/${nearest}`) &&
    ![...submodules].some(([, folder]) => isInside(folder!, `${file}/`)) &&
    !folders.some((folder) => fs.existsSync(target.absolute(`${folder}/.git`)))
  );
}

function fateOf(sides: Sides, { path, specifier }: Import): string {
  const old = sides.base.resolve(specifier, sides.oldPath(path));
  if (old === undefined || !sides.base.has(old)) return '';
  if (sides.target.has(old)) return `. It led to ${old}`;
  const now = sides.newPath(old);
  return now === old ? `, since ${old} was deleted` : `, since ${old} was renamed to ${now}`;
}
