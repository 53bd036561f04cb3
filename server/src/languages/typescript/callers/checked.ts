import { isComponent } from '../../../support/file-kinds';
import type { Sides } from '../../../workspace/sides';
import type { Workspace } from '../../../workspace/workspace';
import { importsTo } from '../impact/importers';
import { outlineOf } from '../outline/outline';

const JAVASCRIPT = /\.[cm]?jsx?$/;

/** Whether the project's own compiler reports errors in a file. */
export function isChecked(side: Workspace, path: string): boolean {
  if (!side.isCompilable(path)) return false;
  const isJavaScript = isComponent(path)
    ? outlineOf(side.snapshot, path).isJavaScript
    : JAVASCRIPT.test(path);
  return (
    !isJavaScript ||
    side.tsconfigs.governing(path).options.checkJs === true ||
    side.snapshot.read(path)!.includes('@ts-check')
  );
}

/** False for plain JavaScript that only plain JavaScript imports. */
export function reachesCheckedCode(sides: Sides, path: string): boolean {
  if (!JAVASCRIPT.test(path)) return true;
  const files = new Set([path]);
  for (const file of files) {
    if (isChecked(sides.target, file)) return true;
    for (const { importer } of importsTo(sides, file)) files.add(importer);
  }
  return false;
}
