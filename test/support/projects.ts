import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from './repo';

/** Links packages of this project into a repository, as installing them would. */
export function install(repo, names, folder = '') {
  for (const name of names)
    link(
      path.join(PROJECT, 'node_modules', name),
      repo.path(path.join(folder, 'node_modules', name)),
    );
  return repo;
}

export function link(target, place) {
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.symlinkSync(target, place, 'junction');
}

/** A shell line that runs a script with Node on any system. The script must hold no double quote. */
export const node = (script) => `node -e "${script}"`;
