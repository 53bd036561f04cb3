import fs from 'node:fs';
import { LIBRARY, PROJECT, Repo } from '../../support/repo';
import { SAMPLE } from './sample-files';

/** A published library with a passing Vitest suite. It borrows this project's dependencies. */
export function createSample() {
  const devDependencies = { vitest: '*', '@vitest/coverage-v8': '*' };
  const manifest = { ...LIBRARY['package.json'], devDependencies };
  const repo = new Repo({ ...LIBRARY, ...SAMPLE, 'package.json': manifest });
  fs.symlinkSync(`${PROJECT}/node_modules`, repo.path('node_modules'), 'junction');
  return repo;
}
