import { pathsOf } from '../git/change';
import { isManifest, isScript, isVendored } from '../support/file-kinds';
import { isTsconfig } from '../workspace/paths';
import type { ApiAnalysis, ApiRequest } from './api';

const matters = (path: string): boolean =>
  (isScript(path) || isManifest(path) || isTsconfig(path)) && !isVendored(path);

/** What the change does to signatures. Undefined, with no compiler loaded, where it can do nothing. */
export async function analyseApi(request: ApiRequest): Promise<ApiAnalysis | undefined> {
  if (!request.comparison.files.flatMap(pathsOf).some(matters)) return undefined;
  const { analyse } = await import('./typescript/analyse');
  return analyse(request);
}
