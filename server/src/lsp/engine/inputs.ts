import path from 'node:path';
import type { Change } from '../../git/change';
import type { Repository } from '../../git/repository';
import { isManifest } from '../../support/file-kinds';

/** The paths, beside git's own, that can change a judgement without a save. */
export function inputsOf({ root }: Repository, change: Change | undefined): string[] {
  const packages = change?.target.list().filter(isManifest) ?? [];
  return [...new Set(['.', ...packages.map((file) => path.dirname(file))])].map((folder) =>
    path.join(root, folder, 'coverage'),
  );
}
