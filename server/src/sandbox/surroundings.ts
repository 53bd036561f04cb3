import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'dotenv';
import { splitNul } from '../git/command';
import type { Repository } from '../git/repository';
import { listFolder, readText } from '../support/files';
import { learnSecrets } from '../support/redact';
import { digest } from '../support/text';
import { CACHE, type IgnoredFiles, ignoredFiles, statOf } from './ignored-files';

/** What a run depends on outside git. */
export interface Surroundings extends IgnoredFiles {
  /** Changes with the ignored files, the installed packages and Node's version. */
  stamp: string;
}

export const isEnvFile = (file: string): boolean => /(^|\/)\.env[^/]*$/.test(file);

export async function surroundingsOf(
  repository: Repository,
  carry: string[],
): Promise<Surroundings> {
  const { root } = repository;
  const [ignored, node] = await Promise.all([ignoredFiles(repository, carry), nodeVersion(root)]);
  const files = [...ignored.carried].flatMap(([file, stat]) =>
    stat.isDirectory() ? [] : `${file} ${stat.isFile() ? stampOf(stat) : stampAt(root, file)}`,
  );
  const packages = ignored.installed.flatMap((folder) => installedIn(path.join(root, folder)));
  const large = ignored.absent.map((entry) => `${entry} ${stampAt(root, entry)}`);
  return { ...ignored, stamp: digest([node, ...files, ...packages, ...large].join('\n')) };
}

const stampOf = (stat?: fs.Stats): string => `${stat?.ino} ${stat?.size} ${stat?.mtimeMs}`;

function stampAt(...parts: string[]): string {
  try {
    return stampOf(fs.statSync(path.join(...parts), { throwIfNoEntry: false }));
  } catch {
    return '';
  }
}

/** Of the `node` that commands get, which a version manager may choose by the folder. */
const nodeVersion = (cwd: string): Promise<string> =>
  promisify(execFile)('node', ['--version'], { cwd, windowsHide: true }).then(
    ({ stdout }) => stdout.trim(),
    () => process.version,
  );

/** Installing writes a package's manifest anew, and the manager's own record of the rest. */
function installedIn(folder: string): string[] {
  if (fs.existsSync(path.join(folder, 'pyvenv.cfg'))) {
    const versions = listFolder(path.join(folder, 'lib')).map(({ name }) => `lib/${name}`);
    return ['Lib', ...versions]
      .flatMap((lib) => listFolder(path.join(folder, lib, 'site-packages')))
      .flatMap(({ name }) => (CACHE.test(name) ? [] : name));
  }
  return listFolder(folder).flatMap(({ name }) => {
    const place = path.join(folder, name);
    // pnpm rewrites its state whenever it checks it.
    if (CACHE.test(name) || /^\.(bin|pnpm-workspace-state.*)$/.test(name)) return [];
    if (name === '.pnpm') return listFolder(place).map((entry) => entry.name);
    const stat = statOf(place);
    if (stat?.isFile()) return `${name} ${stampOf(stat)}`;
    // Scopes, and generated packages such as `.prisma/client`.
    if (/^[@.]/.test(name) && stat?.isDirectory()) return installedIn(place);
    // A link may lead to a workspace package, whose manifest is in git.
    return `${name} ${stat?.isSymbolicLink() ? stampOf(stat) : stampAt(place, 'package.json')}`;
  });
}

/** Has `redact` hide the values of the `.env*` files, whether or not git holds them. */
export async function learnEnvFiles(
  { git, root }: Repository,
  ignored: IgnoredFiles,
): Promise<void> {
  const flags = ['--cached', '--others', '--exclude-standard', '-z'];
  const listed = splitNul(await git.run(['ls-files', ...flags]));
  for (const file of [...listed, ...ignored.carried.keys(), ...ignored.absent].filter(isEnvFile)) {
    const place = path.join(root, file);
    const isSample = /example|sample|template/i.test(path.basename(file));
    if (!isSample && fs.statSync(place, { throwIfNoEntry: false })?.isFile())
      learnSecrets(parse(readText(place) ?? ''));
  }
}
