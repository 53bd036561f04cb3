import { GateError } from '../../support/errors';
import { isScript } from '../../support/file-kinds';
import type { FenceInput, FenceResult } from './input';

export function checkFences({ comparison }: FenceInput): Promise<FenceResult> {
  if (comparison.files.some((file) => isScript(file.path)))
    throw new GateError('Signature fences are not built yet.');
  return Promise.resolve({ facts: [], bumps: [] });
}
