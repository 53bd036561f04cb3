import { isDeclaration } from '../../../support/file-kinds';
import { addNew } from '../../../support/maps';
import type { Tsconfig } from '../../../workspace/tsconfig';
import type { Workspace } from '../../../workspace/workspace';
import { wordFinder } from '../impact/importers';
import { EVERYTHING, type Names, outlineOf } from '../outline/outline';

const OPEN_ENDED = /export\s*(type\s*)?\*|\bexports\b|export\s*=/;

/**
 * The files that the compiler needs to know these exports, each with those that it imports.
 * A barrel's other re-exports are left out, so the size of a package does not matter.
 */
export function neededFiles(
  side: Workspace,
  wanted: Names,
  isChanged: (path: string) => boolean = () => false,
): Names {
  const imports: Names = new Map();
  const asked: Names = new Map();
  let round = wanted;
  while (round.size > 0) {
    side.snapshot.preload(round.keys());
    const next: Names = new Map();
    for (const [path, names] of round) {
      const isFirst = !imports.has(path);
      const added = new Set(addNew(asked, path, names));
      if (!isFirst && added.size === 0) continue;
      if (path.endsWith('.json')) addNew(imports, path, []);
      if (!side.isCompilable(path)) continue;
      addNew(imports, path, []);
      for (const [file, needed] of needsOf(side, path, added, isFirst, isChanged)) {
        addNew(imports, path, [file]);
        addNew(next, file, needed);
      }
    }
    round = next;
  }
  return imports;
}

function needsOf(
  side: Workspace,
  path: string,
  names: Set<string>,
  isFirst: boolean,
  isChanged: (path: string) => boolean,
): Names {
  const { bindings, exports, augments } = outlineOf(side.snapshot, path);
  const needs: Names = new Map();
  const need = (specifier: string, needed: string[]): void => {
    const file = side.resolve(specifier, path);
    if (file !== undefined) addNew(needs, file, needed.filter(Boolean));
  };
  const stars: string[] = [];
  for (const [specifier, list] of bindings)
    for (const { imported, exported } of list) {
      if (exported === EVERYTHING) stars.push(specifier);
      else if (exported === undefined ? isFirst : names.has(exported) || names.has(EVERYTHING))
        need(specifier, [imported]);
    }
  if (isFirst) for (const specifier of augments) need(specifier, [EVERYTHING]);
  const jsxSource = isFirst && jsxSourceOf(side, path);
  if (jsxSource) need(`${jsxSource}/jsx-runtime`, ['JSX']);

  const inherited = [...names].filter((name) => name === EVERYTHING || !exports.has(name));
  if (inherited.length === 0) return needs;
  const files = stars.flatMap((specifier) => side.resolve(specifier, path) ?? []);
  side.snapshot.preload(files);
  const wanted = new Set(inherited);
  const mentionsOne = wordFinder(wanted);
  for (const file of files) {
    const text = side.snapshot.read(file) ?? '';
    // Left out of the base, a changed file would be the target's, and a new name would seem old.
    if (wanted.has(EVERYTHING) || OPEN_ENDED.test(text) || isChanged(file))
      addNew(needs, file, wanted);
    else if (mentionsOne(text)) {
      const own = side.isCompilable(file) ? [...outlineOf(side.snapshot, file).exports.keys()] : [];
      const given = own.filter((name) => wanted.has(name));
      if (given.length > 0) addNew(needs, file, given);
    }
  }
  return needs;
}

/** The package whose runtime the compiler imports by itself into a file with JSX. */
function jsxSourceOf(side: Workspace, path: string): string | undefined {
  if (!/\.[jt]sx$/.test(path)) return undefined;
  const pragma = /@jsxImportSource\s+([^\s*]+)/.exec(side.snapshot.read(path)!)?.[1];
  return pragma ?? side.tsconfigs.governing(path).options.jsxImportSource;
}

/** The declaration files of a project that no import leads to, but that add to every scope. */
export function ambientFiles(side: Workspace, config: Tsconfig, near: string): string[] {
  const owner = side.packages.owning(near);
  const candidates = side
    .files()
    .filter((path) => path.endsWith('ts') && isDeclaration(path) && config.includes(path))
    .filter((path) => config.path !== undefined || side.packages.owning(path) === owner);
  side.snapshot.preload(candidates);
  return candidates.sort().filter((path) => {
    if (!side.isCompilable(path)) return false;
    const text = side.snapshot.read(path) ?? '';
    return /\bdeclare\s+(global|module)\b/.test(text) || !/^(import|export)\b/m.test(text);
  });
}
