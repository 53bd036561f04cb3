import { addNew, unique } from '../../../support/maps';
import { isRelative } from '../../../workspace/paths';
import type { Sides } from '../../../workspace/sides';
import type { Workspace } from '../../../workspace/workspace';
import { type Binding, EVERYTHING, type Names, type Outline, outlineOf } from '../outline/outline';
import { AMBIENT } from '../outline/statements';

/** What the syntax of the changed files says may have changed. Nothing else is read for it. */
export interface Edits {
  /** Local names whose own declaration differs. */
  declarations: Names;
  /** Those, and the names in the same file that depend on them. */
  locals: Names;
  exports: Names;
  /** Files whose globals, or whose `declare module` blocks, are among the locals. */
  ambient: string[];
}

export function editsOf(sides: Sides, paths: string[]): Edits {
  const edits: Edits = {
    declarations: new Map(),
    locals: new Map(),
    exports: new Map(),
    ambient: [],
  };
  const isConfigured = sides.files.some(({ path }) => path.endsWith('.json'));
  const mayMove = (specifier: string): boolean => isConfigured || isRelative(specifier);
  for (const path of paths) {
    sides.checkpoint();
    const [before, after] = [sides.base, sides.target].map((side) =>
      side.isCompilable(path) ? outlineOf(side.snapshot, path) : undefined,
    );
    const outlines = [before, after].filter((outline) => outline !== undefined);
    const edited = differing(before?.declarations.digests, after?.declarations.digests);
    const rebound = differing(
      meanings(sides.base, path, mayMove, before),
      meanings(sides.target, path, mayMove, after),
    );
    const locals = dependents(outlines, [...edited, ...rebound]);
    const exports = new Set([
      ...differing(exportForms(before), exportForms(after)),
      ...exportsAmong(outlines, locals),
    ]);
    for (const [side, outline] of [[sides.base, before] as const, [sides.target, after] as const])
      for (const star of starsOf(outline).filter(({ local }) => locals.has(local)))
        for (const name of namesBehind(side, side.resolve(star.specifier, path))) exports.add(name);

    addNew(edits.declarations, path, edited);
    addNew(edits.locals, path, locals);
    if (exports.size > 0) edits.exports.set(path, exports);
    if (outlines.some((outline) => touchesAmbient(outline, locals))) edits.ambient.push(path);
  }
  return edits;
}

/** The names, and every declaration of the file that depends on one of them. */
export function dependents(outlines: Outline[], names: Iterable<string>): Set<string> {
  const found = new Set(names);
  for (const name of found)
    for (const outline of outlines)
      for (const user of outline.declarations.usersOf(name)) found.add(user);
  return found;
}

export const exportsAmong = (outlines: Outline[], locals: ReadonlySet<string>): string[] =>
  outlines.flatMap(({ exports }) =>
    [...exports].flatMap(([name, { local }]) => (locals.has(local) ? [name] : [])),
  );

export const touchesAmbient = (outline: Outline, locals: ReadonlySet<string>): boolean =>
  locals.has(AMBIENT) || outline.globals.some((name) => locals.has(name));

export const starsOf = (outline?: Outline): Binding[] =>
  (outline?.allBindings() ?? []).filter(({ exported }) => exported === EVERYTHING);

/** The names that `export *` takes from a file. */
function namesBehind(side: Workspace, start: string | undefined): string[] {
  const names: string[] = [];
  const files = new Set([start]);
  for (const path of files) {
    if (path === undefined || !side.isCompilable(path)) return [EVERYTHING];
    const outline = outlineOf(side.snapshot, path);
    names.push(...outline.exports.keys());
    for (const { specifier } of starsOf(outline)) files.add(side.resolve(specifier, path));
  }
  return names;
}

function meanings(
  side: Workspace,
  path: string,
  mayMove: (specifier: string) => boolean,
  outline?: Outline,
): Map<string, string> {
  const bindings = (outline?.allBindings() ?? []).filter(({ local }) => local);
  return new Map(
    bindings.map(({ local, specifier, imported, isTypeOnly }) => {
      const from = (mayMove(specifier) && side.resolve(specifier, path)) || specifier;
      return [local, `${from} ${imported} ${isTypeOnly}`];
    }),
  );
}

const exportForms = (outline?: Outline): Map<string, string> =>
  new Map([...(outline?.exports ?? [])].map(([name, { local, form }]) => [name, local + form]));

function differing(
  before: ReadonlyMap<string, string> = new Map(),
  after: ReadonlyMap<string, string> = new Map(),
): string[] {
  return unique([...before.keys(), ...after.keys()]).filter(
    (key) => before.get(key) !== after.get(key),
  );
}
