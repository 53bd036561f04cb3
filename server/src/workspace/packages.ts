import type { Snapshot } from '../git/snapshot';
import { foldersAbove } from '../support/files';
import { isFixture, isManifest, isVendored } from '../support/file-kinds';
import { parseLoosely } from '../support/json';
import { compareText } from '../support/text';
import { remember } from '../support/maps';
import { folderOf, joinPath } from './paths';

export interface Package {
  /** Its package.json. */
  path: string;
  folder: string;
  name?: string;
  version?: string;
  isPublished: boolean;
  /** False where package.json is not valid JSON. */
  isReadable: boolean;
  manifest: Record<string, unknown>;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const textOrNothing = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

/** The packages of one snapshot. They are found by their manifests, so no workspace list is read. */
export class Packages {
  private readonly byFolder = new Map<string, Package | undefined>();
  private byName?: Map<string, Package>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly files: () => readonly string[],
  ) {}

  at(folder: string): Package | undefined {
    return remember(this.byFolder, folder, () => this.read(folder));
  }

  /** A nameless manifest below another one, such as `{ "type": "module" }`, is only a marker. */
  owning(path: string): Package | undefined {
    let nameless: Package | undefined;
    for (const folder of foldersAbove(path)) {
      const found = this.at(folder);
      if (found && (found.name !== undefined || !found.isPublished)) return found;
      nameless = found ?? nameless;
    }
    return nameless;
  }

  named(name: string): Package | undefined {
    return (this.byName ??= this.listByName()).get(name);
  }

  private listByName(): Map<string, Package> {
    const manifests = this.files()
      .filter((path) => isManifest(path) && !isVendored(path) && !isFixture(path))
      // Of two with one name the later wins: make that the one nearest the root.
      .sort((a, b) => b.split('/').length - a.split('/').length || compareText(b, a));
    this.snapshot.preload(manifests);
    const all = manifests.map((path) => this.at(folderOf(path)));
    return new Map(all.flatMap((found) => (found?.name ? [[found.name, found]] : [])));
  }

  private read(folder: string): Package | undefined {
    const path = joinPath(folder, 'package.json');
    const text = this.snapshot.read(path);
    if (text === undefined) return undefined;
    const { value, isWhole } = parseLoosely(text);
    const manifest = isRecord(value) ? value : {};
    const isReadable = isWhole && isRecord(value);
    return {
      path,
      folder,
      name: textOrNothing(manifest.name),
      version: textOrNothing(manifest.version),
      isPublished: isReadable && manifest.private !== true && manifest.private !== 'true',
      isReadable,
      manifest,
    };
  }
}
