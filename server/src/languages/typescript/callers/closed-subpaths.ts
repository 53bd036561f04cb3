import { exportsMap } from '../../../workspace/conditions';
import { bestPattern } from '../../../workspace/paths';
import { placeOfText } from '../../../workspace/places';
import type { Sides } from '../../../workspace/sides';
import type { StaleCaller } from '../../api';
import { outlineOf } from '../outline/outline';

/**
 * Imports of a subpath that a package of the workspace took out of its `exports`.
 *
 *     import { fake } from '@shop/core/testing';   // the file is still there, but closed
 */
export function importsOfClosedSubpaths(
  { base, target }: Sides,
  importers: string[],
): StaleCaller[] {
  const isClosed = (specifier: string, path: string): boolean => {
    const old = base.resolve(specifier, path);
    const owner = old !== undefined && target.has(old) ? target.packages.owning(old) : undefined;
    const map = owner && exportsMap(owner.manifest);
    if (!map || !`${specifier}/`.startsWith(`${owner.name}/`)) return false;
    const pattern = bestPattern(Object.keys(map), `.${specifier.slice(owner.name!.length)}`);
    return (
      target.resolve(specifier, path) === undefined && (pattern === undefined || !map[pattern])
    );
  };
  return importers.flatMap((path) =>
    [...outlineOf(target.snapshot, path).bindings.keys()]
      .filter((specifier) => isClosed(specifier, path))
      .map((specifier) => ({
        declarations: [],
        observation: {
          detail: `\`${specifier}\` is no longer in its package's \`exports\`.`,
          ...placeOfText(target, path, [`'${specifier}'`, `"${specifier}"`]),
          identity: specifier,
        },
      })),
  );
}
