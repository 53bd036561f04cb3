import fs from 'node:fs';
import path from 'node:path';
import { LIBRARY, PROJECT, Repo } from '../../support/repo';
import { SAMPLE } from './sample-files';

export function createRepo(name, files) {
  const repo = new Repo(files);
  fs.renameSync(repo.root, (repo.root = path.join(repo.root, '..', name)));
  return repo;
}

/** A published library with a passing Vitest suite. It borrows this project's dependencies. */
export function createShop() {
  const devDependencies = { vitest: '*', '@vitest/coverage-v8': '*' };
  const manifest = { ...LIBRARY['package.json'], name: 'shop', devDependencies };
  const repo = createRepo('shop', { ...LIBRARY, ...SAMPLE, 'package.json': manifest });
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), repo.path('node_modules'), 'junction');
  return repo;
}
