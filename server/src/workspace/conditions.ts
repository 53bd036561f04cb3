import { foldersAbove } from '../support/files';
import { isRecord, type Manifest, type Package, type Packages, textOrNothing } from './packages';
import { bestPattern, joinPath, matchWildcard } from './paths';

/** package.json as it is published. */
export const publishedManifest = ({ manifest }: Package): Manifest => ({
  ...manifest,
  ...(isRecord(manifest.publishConfig) ? manifest.publishConfig : {}),
});

/** `exports` by subpath. Undefined where there is none, and so every file can be imported. */
export function exportsMap({ exports }: Manifest): Record<string, unknown> | undefined {
  if (exports === undefined || exports === null) return undefined;
  const bySubpath = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
  return bySubpath ? exports : { '.': exports };
}

/** The file that Node or a bundler with these conditions loads for a subpath. */
export function targetFor(
  manifest: Manifest,
  subpath: string,
  conditions: string[],
): string | undefined {
  const map = exportsMap(manifest);
  if (!map) {
    const fields = conditions.includes('browser') ? ['svelte', 'module', 'main'] : ['main'];
    const named = fields.map((field) => textOrNothing(manifest[field])).find(Boolean);
    return subpath === '.' ? named : subpath;
  }
  const pattern = bestPattern(Object.keys(map), subpath);
  if (pattern === undefined) return undefined;
  return choose(map[pattern], conditions)?.replaceAll('*', () => matchWildcard(pattern, subpath)!);
}

/** Null is a refusal, which ends the search; undefined lets it go on. */
function choose(value: unknown, conditions: string[]): string | null | undefined {
  if (typeof value === 'string' || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => choose(each, conditions)).find(Boolean);
  return Object.entries(isRecord(value) ? value : {})
    .filter(([name]) => name === 'default' || conditions.includes(name))
    .map(([, each]) => choose(each, conditions))
    .find((target) => target !== undefined);
}

/** Whether a file of a package is an ES module, as far as its name and the manifests say. */
export function isEsModule(packages: Packages, owner: Package, target: string): boolean {
  if (/\.(mjs|mts|vue|svelte)$/.test(target)) return true;
  // A build often writes a package.json of its own into such a folder, which git does not hold.
  if (/\.(cjs|cts|json|node|css)$|(^|\/)(cjs|commonjs)\//.test(target)) return false;
  const manifest = publishedManifest(owner);
  if (
    [manifest.module, manifest.svelte].some((field) => joinPath(String(field)) === joinPath(target))
  )
    return true;
  const nearest = foldersAbove(joinPath(owner.folder, target)).flatMap(
    (at) => packages.at(at) ?? [],
  )[0];
  return (nearest === owner ? manifest : nearest?.manifest)?.type === 'module';
}
