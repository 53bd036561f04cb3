import type { SemVer } from 'semver';
import coerce from 'semver/functions/coerce';
import { foldersAbove } from '../support/files';
import { parseLoosely } from '../support/json';
import type { Disk } from './disk';
import { isRecord, textOrNothing } from './packages';
import { joinPath } from './paths';
import type { Workspace } from './workspace';

/** What `latest` and `next` mean at the least. */
const LATEST = '7.0.0';

/** The TypeScript that compiles a file: the installed one, or else the one that its manifests ask for. */
export function compilerVersion(side: Workspace, path: string, disk: Disk): SemVer | undefined {
  for (const folder of foldersAbove(path)) {
    const text = disk.read(side.absolute(joinPath(folder, 'node_modules/typescript/package.json')));
    const { value } = parseLoosely(text ?? '');
    const installed = isRecord(value) && coerce(textOrNothing(value.version));
    if (installed) return installed;
  }
  for (const folder of foldersAbove(path)) {
    const { devDependencies, dependencies } = side.packages.manifestIn(folder);
    const named = textOrNothing(devDependencies?.typescript ?? dependencies?.typescript);
    if (named === undefined) continue;
    const range = named.startsWith('catalog:') ? rangeInCatalog(side) : named;
    return coerce(/^(latest|next|\*)$/.test(range) ? LATEST : range) ?? undefined;
  }
  return undefined;
}

/** pnpm and Yarn keep their catalogs in YAML, and Bun in the root's manifest. */
function rangeInCatalog({ snapshot }: Workspace): string {
  const texts = ['pnpm-workspace.yaml', '.yarnrc.yml', 'package.json'].map((name) =>
    snapshot.read(name),
  );
  return (
    /[\s'"]typescript['"]?:[ \t]*['"]?(?!catalog:)([^\s'"]+)/.exec(texts.join('\n'))?.[1] ?? ''
  );
}
