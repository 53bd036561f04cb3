import { ts } from 'ts-morph';
import type { Place } from '../../../findings/finding';
import { isComponent } from '../../../support/file-kinds';
import { placeOfText } from '../../../workspace/places';
import type { Sides } from '../../../workspace/sides';
import type { Step } from '../compare/difference';
import type { Export } from '../compare/exports';
import { nameOf } from '../compare/symbols';
import type { Edits } from '../impact/edits';
import { EVERYTHING } from '../outline/outline';
import { pathOf, placeOf } from '../parse';

/** Of a node in the target. Whatever spans lines is marked by its name. */
export function placeOfNode(node: ts.Node): Required<Place> {
  const file = node.getSourceFile();
  const shown = node.getText().includes('\n') ? (nameOf(node) ?? node) : node;
  const start = shown.getStart();
  const lineEnd = file.text.indexOf('\n', start);
  return placeOf(
    file,
    pathOf(node)!,
    start,
    lineEnd < 0 ? shown.end : Math.min(shown.end, lineEnd),
  );
}

export const lineOf = (node: ts.Node): number =>
  placeOf(node.getSourceFile(), '', node.getStart(), node.end).line;

/** The line of the target that stands where a line of the base stood. */
export function placeAfter(sides: Sides, oldPath: string, oldLine: number): Place {
  const path = sides.newPath(oldPath);
  if (!sides.target.has(path)) return { path };
  return { path, line: sides.changeAt(path)?.lineMap().nearest(oldLine) ?? oldLine };
}

/** Generated code has no place in a component, so such a prop, event or slot is looked for by name. */
export function inComponent(
  sides: Sides,
  place: Place | undefined,
  step?: Step,
): Place | undefined {
  if (!place || place.line !== 1 || !step?.role || !isComponent(place.path)) return place;
  const plain = (text: string): string => text.replaceAll('-', '').toLowerCase();
  const name = plain(step.role === 'event' ? step.name!.replace(/^on(?=[A-Z])/, '') : step.name!);
  const oldPath = sides.oldPath(place.path);
  const lineMap = sides.changeAt(place.path)?.lineMap();
  const linesIn = (source = ''): number[] =>
    source
      .split('\n')
      .flatMap((text, index) =>
        [/[\w$-]+/g, /[\w$:-]*[\w$]/g].some((word) => plain(text).match(word)?.includes(name))
          ? [index + 1]
          : [],
      );
  const lines = linesIn(sides.base.snapshot.read(oldPath));
  const line = lines.find((each) => !lineMap?.forward(each)) ?? lines[0];
  if (line) return placeAfter(sides, oldPath, line);
  const [added] = linesIn(sides.target.snapshot.read(place.path));
  return added ? { path: place.path, line: added } : place;
}

/** Where an export was taken away: at its declaration, a re-export, or package.json. */
export function placeOfRemoval(
  sides: Sides,
  edits: Edits,
  { exposure, before, name }: Export,
): Place {
  const isGone = (path: string, line: number): boolean =>
    sides.differs(path) && !sides.changeAt(sides.newPath(path))?.lineMap().forward(line);
  const sites = before!.sites.filter(
    (site) => pathOf(site) !== undefined && !ts.isSourceFile(site),
  );
  const { entry } = exposure;
  const isRepointed =
    entry && exposure.before !== exposure.after && sides.differs(entry.owner.path);
  const edited = sites.findLast((site) => isGone(pathOf(site)!, lineOf(site)));
  if (edited) return placeAfter(sides, pathOf(edited)!, lineOf(edited));
  if (isRepointed)
    return placeOfText(sides.target, entry.owner.path, [
      `"${entry.subpath}"`,
      '"exports"',
      '"main"',
    ]);

  // What is left is an `export *` that was dropped, or an export list that lost a name.
  const names = [name.split('.').at(-1)!, EVERYTHING];
  const holders = [...edits.exports].filter(([, changed]) =>
    names.some((each) => changed.has(each)),
  );
  const [path] = holders.find(([file]) => file === exposure.before) ??
    holders[0] ?? [exposure.before!];
  const lines = sides.base.snapshot.read(path)?.split('\n') ?? [];
  const line = lines.findIndex(
    (text, index) => /\bexports?\b/.test(text) && isGone(path, index + 1),
  );
  return placeAfter(sides, path, Math.max(1, line + 1));
}
