import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove, readOwnJson } from '../support/files';
import { allDependencies } from '../workspace/packages';
import { joinPath } from '../workspace/paths';
import type { Workspace } from '../workspace/workspace';
import type { Detection, Lack, LaunchRequest } from './adapter';

/** The files that a JavaScript runner may load. */
export const JAVASCRIPT = /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$/;

const placesAbove = (home: string, folder: string, name: string): string[] =>
  foldersAbove(joinPath(folder, '_')).map((above) => path.join(home, above, name));

/** Where Node would find a dependency from a package of the working tree. */
export const installedAt = (home: string, folder: string, dependency: string): string | undefined =>
  placesAbove(home, folder, `node_modules/${dependency}`).find((place) =>
    fs.existsSync(path.join(place, 'package.json')),
  );

interface Installed {
  version?: string;
  bin?: string | Record<string, string>;
}

export function installedManifest(home: string, folder: string, dependency: string): Installed {
  const place = installedAt(home, folder, dependency);
  return (place && readOwnJson<Installed>(path.join(place, 'package.json'), Boolean)) || {};
}

const MANAGERS = [
  { lock: 'pnpm-lock.yaml', name: 'pnpm', add: 'add -D' },
  { lock: 'yarn.lock', name: 'yarn', add: 'add -D' },
  { lock: 'bun.lock', name: 'bun', add: 'add -d' },
  { lock: 'bun.lockb', name: 'bun', add: 'add -d' },
  { lock: 'package-lock.json', name: 'npm', add: 'install -D' },
];

/** The package manager that `packageManager` names, or else the one whose lock file is there. */
export function managerOf(home: string, folder: string): (typeof MANAGERS)[number] {
  const named = placesAbove(home, folder, 'package.json')
    .map((file) => readOwnJson<{ packageManager?: unknown }>(file, Boolean)?.packageManager)
    .find(Boolean);
  return (
    MANAGERS.find(({ name }) => String(named).startsWith(`${name}@`)) ??
    MANAGERS.find(({ lock }) => placesAbove(home, folder, lock).some(fs.existsSync)) ??
    MANAGERS.at(-1)!
  );
}

/** The line that adds a dev dependency, or with none installs them all, in the project's own manager. */
export function installLine(home: string, folder: string, dependency?: string): Lack['install'] {
  const { name, add } = managerOf(home, folder);
  const isPnpmRoot = fs.existsSync(path.join(home, folder, 'pnpm-workspace.yaml'));
  const words = dependency ? [name, add, isPnpmRoot && '-w', dependency] : [name, 'install'];
  return { command: words.filter(Boolean).join(' '), folder };
}

export const where = (folder: string): string => (folder ? ` in ${folder}` : '');

export function notInstalled(what: string, home: string, folder: string): Lack {
  const install = installLine(home, folder)!;
  return { problem: `${what} not installed${where(folder)}. Run \`${install.command}\`.`, install };
}

/** The words that start a package's program as the script would; with no `program`, Node itself. */
export async function startNode(
  { suite, home, root }: LaunchRequest,
  program?: string,
): Promise<{ words: string[]; env: NodeJS.ProcessEnv } | Lack> {
  const scripts = new Map<string | undefined, string>();
  for (const name of [suite.loader, program]) {
    if (!name) continue;
    const { bin } = installedManifest(home, suite.folder, name);
    const script = typeof bin === 'object' ? bin[name] : bin;
    if (!script) return notInstalled(`${name} is`, home, suite.folder);
    scripts.set(
      name,
      path.join(root, path.relative(home, installedAt(home, suite.folder, name)!), script),
    );
  }
  // The project's own Node where there is one: native modules are built for it, not for an editor's.
  const { default: which } = await import('which');
  const node = await which('node', { nothrow: true });
  // pnpm's launcher sets the search path for modules. Any other is a link, or on Windows a batch file.
  const launcher = placesAbove(root, suite.folder, `node_modules/.bin/${program}`).find(
    fs.existsSync,
  );
  const isPlain = !suite.loader && !suite.nodeFlags?.length && process.platform !== 'win32';
  if (isPlain && launcher && fs.lstatSync(launcher).isFile()) return { words: [launcher], env: {} };
  const words = [
    node ?? process.execPath,
    scripts.get(suite.loader),
    ...(suite.nodeFlags ?? []),
    scripts.get(program),
  ];
  return {
    words: words.filter((word) => word !== undefined),
    env: node ? {} : { ELECTRON_RUN_AS_NODE: '1' },
  };
}

/** A config file, a key of package.json, or else a dependency. */
export const detectByName =
  (name: string, config: RegExp) =>
  (workspace: Workspace, folder: string): Detection | undefined => {
    const manifest = workspace.packages.manifestIn(folder);
    const file = workspace.namesIn(folder).find((file) => config.test(file));
    if (file) return { reason: `there is a ${file}` };
    if (manifest[name]) return { reason: `package.json has the key "${name}"` };
    return allDependencies(manifest).includes(name)
      ? { reason: 'it is a dependency, and there is no `test` script', isWeak: true }
      : undefined;
  };
