import { isComponent, isManifest, isScript } from '../../../support/file-kinds';
import type { Import } from '../../../workspace/imports';
import { folderOf, isRelative, isTsconfig } from '../../../workspace/paths';
import type { Sides } from '../../../workspace/sides';
import type { Workspace } from '../../../workspace/workspace';

/** The imports that lead to a file on either side. */
export function importsTo({ base, target, mayResolveApart }: Sides, path: string): Import[] {
  const sides = mayResolveApart ? [target, base] : [target];
  const all = sides.flatMap((side) => (side.has(path) ? side.imports.to(path) : []));
  return [
    ...new Map(all.map((found) => [`${found.importer}\0${found.specifier}`, found])).values(),
  ].filter(({ importer }) => isScript(importer) || isComponent(importer));
}

/** Files with an import that means another file now, as `paths` or `exports` changed. */
export function redirectedImporters(sides: Sides): string[] {
  const routesOf = (side: Workspace, path: string): string => {
    const { exports, imports, main, module, types } = isManifest(path)
      ? (side.packages.at(folderOf(path))?.manifest ?? {})
      : {};
    const options = isTsconfig(path) ? side.tsconfigs.at(path)?.options : undefined;
    return JSON.stringify([
      exports,
      imports,
      main,
      module,
      types,
      options?.paths,
      options?.['baseUrl' as string],
    ]);
  };
  const isRerouted = sides.files.some(
    ({ path, status }) =>
      status === 'modified' &&
      path.endsWith('.json') &&
      routesOf(sides.base, path) !== routesOf(sides.target, path),
  );
  if (!isRerouted) return [];
  const { base, target } = sides;
  const isRedirected = (path: string) => (specifier: string) =>
    !isRelative(specifier) && base.resolve(specifier, path) !== target.resolve(specifier, path);
  target.imports.readAll();
  return target.imports
    .modules()
    .filter(
      (path) =>
        target.imports.specifiersIn(path).some(isRedirected(path)) &&
        target.isCompilable(path) &&
        !target.isFixture(path),
    );
}

/** A test for whether a text holds one of the words, cheap for few words and for many. */
export function wordFinder(words: ReadonlySet<string>): (text: string) => boolean {
  const list = [...words];
  if (list.length <= 8 || list.some((word) => /[^\w$]/.test(word)))
    return (text) => list.some((word) => text.includes(word));
  return (text) => text.match(/[\w$]+/g)?.some((word) => words.has(word)) ?? false;
}
