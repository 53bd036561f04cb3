import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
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

const IN_GATE = ['coverage', 'commands', 'types', 'proof', 'tests'];

/** The report of a run, without the checks that need none. */
export const run = (repo, options?) => repo.check({ run: true, only: IN_GATE, ...options });

export const manifest = (test, more = {}) => ({
  '.gitignore': 'node_modules\ndist\nlocal\n.env\n',
  'package.json': { private: true, type: 'module', scripts: { test }, ...more },
});

/** A node:test file. `tests` maps each title to its body. */
export const nodeTests = (tests, imports = "import { fee } from '../src/fee.js';") =>
  [
    "import assert from 'node:assert/strict';",
    "import fs from 'node:fs';",
    "import test from 'node:test';",
    imports,
    ...Object.entries(tests).map(
      ([title, body]) => `test('${title}', async () => {\n  ${body};\n});`,
    ),
    '',
  ].join('\n');

export const fee = (adult, child = 10) =>
  `export function fee(age) {\n  if (age < 18) return ${child};\n  return ${adult};\n}\n`;

/** A folder of packages from the registry, installed once on a machine. */
export function fromRegistry(spec) {
  const folder = path.join(os.tmpdir(), 'gatepost-test-packages', spec.replace(/\W+/g, '-'));
  if (!fs.existsSync(path.join(folder, 'installed'))) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'package.json'), '{}');
    execSync(`npm install --ignore-scripts --no-audit ${spec}`, { cwd: folder, stdio: 'pipe' });
    fs.writeFileSync(path.join(folder, 'installed'), '');
  }
  return path.join(folder, 'node_modules');
}

/** Links every package of a `node_modules` folder, and its programs, into a repository. */
export function installAll(root, modules) {
  const names = fs.readdirSync(modules).filter((name) => /^(\w|@|\.bin$)/.test(name));
  for (const name of names) link(path.join(modules, name), path.join(root, 'node_modules', name));
}
