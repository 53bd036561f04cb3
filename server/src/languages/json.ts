import { isJsonModule } from '../support/file-kinds';
import { parseLoosely, strictJsonError } from '../support/json';
import { unique } from '../support/maps';
import { isRecord } from '../workspace/packages';
import { nameOf } from '../workspace/paths';
import type { Sides } from '../workspace/sides';

/** All of a value that its type depends on: `{ "a": [1, 2] }` and `{ "a": [3] }` have one shape. */
function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `[${unique(value.map(shapeOf)).sort().join()}]`;
  if (!isRecord(value)) return value === null ? 'null' : typeof value;
  const members = Object.entries(value).map(([key, each]) => JSON.stringify(key) + shapeOf(each));
  return `{${members.sort().join()}}`;
}

/** The edited JSON files that a script imports or `exports` names. It needs no compiler. */
function editedModules({ base, files }: Sides): string[] {
  const edited = files.filter(({ status, oldPath }) => status !== 'added' && isJsonModule(oldPath));
  if (edited.length === 0) return [];
  base.imports.readAll();
  const imported = new Set(
    base.imports.modules().flatMap((path) => base.imports.specifiersIn(path).map(nameOf)),
  );
  return edited
    .map(({ oldPath }) => oldPath)
    .filter((path) => {
      const published = JSON.stringify(base.packages.owning(path)?.manifest.exports ?? '');
      // `require` finds a JSON file without its extension.
      const isRequired =
        imported.has(nameOf(path).replace(/\.json$/, '')) && base.imports.to(path).length > 0;
      return isRequired || imported.has(nameOf(path)) || published.includes(`/${nameOf(path)}"`);
    });
}

/** The JSON modules whose type changed, and those that can no longer be parsed. */
export function jsonChanges(sides: Sides): Record<'retyped' | 'broken', string[]> {
  const { base, target } = sides;
  const retyped: string[] = [];
  const broken: string[] = [];
  for (const path of editedModules(sides)) {
    const [old, text] = [base.snapshot.read(path) ?? '', target.snapshot.read(path) ?? ''];
    const [before, after] = [parseLoosely(old), parseLoosely(text)];
    if (!target.has(path) || (after.isWhole && shapeOf(before.value) !== shapeOf(after.value)))
      retyped.push(path);
    // A comment is a fault only in a file that is really imported, and not in its namesake.
    const isBroken = after.isWhole
      ? strictJsonError(text) && !strictJsonError(old) && base.imports.to(path).length > 0
      : before.isWhole;
    if (target.has(path) && isBroken) broken.push(path);
  }
  return { retyped, broken };
}
