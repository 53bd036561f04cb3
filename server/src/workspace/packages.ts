import picomatch from 'picomatch';
import { isManifest, isModule } from '../support/file-kinds';
import { foldersAbove } from '../support/files';
import { parseLoosely } from '../support/json';
import { remember, unique } from '../support/maps';
import { once } from '../support/once';
import type { Files } from './files';
import { folderOf, joinPath, nameOf } from './paths';
import { roleByName, servesTests } from './roles';

const EXAMPLES = /(^|\/)(examples?|demos?|playgrounds?|benchmarks?)(\/|$)/;
const MANIFESTS = [
  'package.json',
  'go.mod',
  'pyproject.toml',
  'setup.py',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'Cargo.toml',
  'composer.json',
];

export interface Manifest extends Record<string, unknown> {
  name?: string;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

/** A folder with a manifest, in any language. */
export interface Package {
  /** The root is `''`. */
  folder: string;
  /** Its package.json, or else its first other manifest. */
  path: string;
  /** What can be read of package.json. Empty where there is none. */
  manifest: Manifest;
  name?: string;
  version?: string;
  /** An npm package that others may install. */
  isPublished: boolean;
  /** A package among tests or fixtures, which the workspace does not list. */
  isSample?: boolean;
  /** False where package.json is not valid JSON. */
  isReadable: boolean;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const textOrNothing = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

export const runtimeDependencies = (manifest: Manifest): Record<string, string> => ({
  ...manifest.peerDependencies,
  ...manifest.optionalDependencies,
  ...manifest.dependencies,
});

export const allDependencies = (manifest: Manifest): string[] =>
  Object.keys({ ...manifest.devDependencies, ...runtimeDependencies(manifest) });

const isPrivate = (manifest: Manifest): boolean => String(manifest.private) === 'true';

/** The packages of one snapshot, found by their manifests. */
export class Packages {
  private readonly byFolder = new Map<string, Package | undefined>();

  constructor(private readonly files: Files) {}

  /** Ordered by folder. Those among fixtures, and vendored ones, are left out. */
  readonly all = once((): Package[] => {
    const manifests = this.files.files().filter((path) => MANIFESTS.includes(nameOf(path)));
    const own = manifests.filter((path) => {
      const role = roleByName(path);
      return role === 'fixture' ? this.isListed(folderOf(path)) : role !== 'vendored';
    });
    this.files.snapshot.preload(own.filter(isManifest));
    return unique(own.map(folderOf).sort()).map((folder) => this.at(folder)!);
  });

  /** The root, whether or not it has a manifest, and the folder of every package. */
  folders(): string[] {
    return unique(['', ...this.all().map(({ folder }) => folder)]);
  }

  at(folder: string): Package | undefined {
    return remember(this.byFolder, folder, () => this.read(folder));
  }

  manifestIn(folder: string): Manifest {
    return this.at(folder)?.manifest ?? {};
  }

  /** The nearest package above a file. For a script, an npm package outranks a nearer other one. */
  owning(path: string): Package | undefined {
    const above = foldersAbove(path).flatMap((folder) => this.at(folder) ?? []);
    if (!isModule(path) && !path.endsWith('.json')) return above[0];
    const npm = above.filter((found) => isManifest(found.path));
    // A nameless manifest below another one, such as `{ "type": "module" }`, is only a marker.
    const isMarker = ({ name, manifest, isReadable }: Package): boolean =>
      name === undefined && isReadable && !isPrivate(manifest);
    return npm.find((found) => !isMarker(found)) ?? npm.at(-1) ?? above[0];
  }

  /** Of two with one name, the one nearest the root. */
  named(name: string): Package | undefined {
    return this.byName().get(name);
  }

  private readonly byName = once(() => {
    const depth = ({ path }: Package): number => path.split('/').length;
    const nearestLast = this.all().toSorted((a, b) => depth(a) - depth(b));
    return new Map(nearestLast.reverse().map((found) => [found.name, found]));
  });

  /** Whether `workspaces` or pnpm-workspace.yaml names a folder. */
  private isListed(folder: string): boolean {
    const { workspaces } = this.manifestIn('');
    const npm = isRecord(workspaces) ? workspaces.packages : workspaces;
    const pnpm = this.files.snapshot.read('pnpm-workspace.yaml') ?? '';
    const globs = [
      ...(Array.isArray(npm) ? npm.map(String) : []),
      ...Array.from(pnpm.matchAll(/^\s*-\s*['"]?([^'"\s#]+)/gm), ([, glob]) => glob!),
    ];
    // `packages/**` takes in fixtures too, without meaning to.
    return globs.some(
      (glob) =>
        /^[^!]/.test(glob) &&
        !glob.includes('**') &&
        picomatch.isMatch(folder, joinPath(glob) || '.'),
    );
  }

  private read(folder: string): Package | undefined {
    const path = MANIFESTS.map((name) => joinPath(folder, name)).find((at) => this.files.has(at));
    if (path === undefined) return undefined;
    if (!isManifest(path))
      return { folder, path, manifest: {}, isPublished: false, isReadable: true };
    const { value, isWhole } = parseLoosely(this.files.snapshot.read(path) ?? '');
    const manifest = isRecord(value) ? value : {};
    const isReadable = isWhole && isRecord(value);
    const isSample =
      servesTests(roleByName(joinPath(folder, 'index.js'))) && !this.isListed(folder);
    const isExample = EXAMPLES.test(folder) && !this.isListed(folder);
    return {
      folder,
      path,
      manifest,
      name: textOrNothing(manifest.name),
      version: textOrNothing(manifest.version),
      isPublished: isReadable && !isPrivate(manifest) && !isSample && !isExample,
      isSample,
      isReadable,
    };
  }
}
