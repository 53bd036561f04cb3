import { isManifest, isScript, isVendored } from '../../support/file-kinds';
import type { FenceInput, FenceResult } from '../../languages/api';
import { isTsconfig } from '../../workspace/paths';

const matters = (path: string): boolean =>
  (isScript(path) || isManifest(path) || isTsconfig(path)) && !isVendored(path);

/** What the change does to signatures. The compiler is loaded only if it can do anything. */
export async function checkFences(input: FenceInput): Promise<FenceResult> {
  if (!input.comparison.files.some((file) => matters(file.path) || matters(file.oldPath)))
    return { facts: [], bumps: [] };
  const { judgeFences } = await import('../../languages/typescript/analyse');
  return judgeFences(input);
}
