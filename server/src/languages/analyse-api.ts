import { pathsOf, preloadFiles } from '../git/change';
import { isComponent, isManifest, isModule, isScript, isVendored } from '../support/file-kinds';
import { lastWord } from '../workspace/imports';
import { isTsconfig } from '../workspace/paths';
import { Sides } from '../workspace/sides';
import type { ApiAnalysis, ApiRequest } from './api';
import { jsonChanges } from './json';

const matters = (path: string): boolean =>
  (isScript(path) || isComponent(path) || isManifest(path) || isTsconfig(path)) &&
  !isVendored(path);

/** Whether some import ends in the name of a file that is gone, such as a stylesheet. */
function losesImportedFile({ base, target, files }: Sides): boolean {
  const gone = files.flatMap(({ oldPath }) => (target.has(oldPath) ? [] : lastWord(oldPath)));
  if (gone.length === 0) return false;
  const { imports } = base;
  imports.readAll();
  const words = new Set(
    imports.modules().flatMap((path) => imports.specifiersIn(path).map(lastWord)),
  );
  return gone.some((word) => words.has(word));
}

/** What the change does to signatures. Undefined, with no compiler loaded, where it can do nothing. */
export async function analyseApi(request: ApiRequest): Promise<ApiAnalysis | undefined> {
  const { comparison } = request;
  preloadFiles(
    comparison,
    comparison.files.filter((file) => pathsOf(file).some(isModule)),
  );
  const sides = new Sides(comparison, request.checkpoint);
  for (const { imports } of [sides.base, sides.target]) imports.cache ??= request.cache;
  const isQuiet =
    !sides.files.flatMap(pathsOf).some(matters) &&
    !losesImportedFile(sides) &&
    Object.values(jsonChanges(sides)).flat().length === 0;
  if (isQuiet) return undefined;
  const { analyse } = await import('./typescript/analyse');
  return analyse(sides, request);
}
