import type { Snapshot } from '../git/snapshot';
import { isFixture, isScript, isTest, isVendored } from '../support/file-kinds';
import { remember } from '../support/maps';
import { type Disk, withSlashes } from './disk';
import { type Entries, entriesOf, sourcesOf } from './entry-points';
import { isRecord, type Package, Packages, textOrNothing } from './packages';
import { bestPattern, folderOf, isRelative, joinPath, matchWildcard } from './paths';
import { Tsconfigs } from './tsconfig';

const EXTENSIONS = ['.ts', '.tsx', '.d.ts', '.js', '.jsx'];
const WRITTEN_AS: Record<string, string[]> = {
  '.js': EXTENSIONS,
  '.jsx': ['.tsx', '.ts', '.d.ts', '.jsx', '.js'],
  '.mjs': ['.mts', '.d.mts', '.mjs'],
  '.cjs': ['.cts', '.d.cts', '.cjs'],
};
const BUNDLED = [...EXTENSIONS, '.mts', '.mjs', '.cts', '.cjs', '.json'];
const FLOW_PRAGMA = /^(?:#!.*)?(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/|['"]use \w+['"];?)*/;

/** The files that an import of `path` may mean, in the compiler's order. */
export function* filesMeantBy(path: string): Generator<string> {
  const extension = /\.[^./]+$/.exec(path)?.[0] ?? '';
  const swaps = WRITTEN_AS[extension];
  if (swaps) for (const swap of swaps) yield path.slice(0, -extension.length) + swap;
  else if (extension) yield path;
  for (const added of BUNDLED) yield path + added;
  for (const added of BUNDLED) yield joinPath(path, `index${added}`);
}

/** One side of a change: its packages, its tsconfigs, and what its imports mean. */
export class Project {
  readonly root: string;
  readonly packages: Packages;
  readonly tsconfigs = new Tsconfigs(this);
  private listing?: readonly string[];
  private readonly entries = new Map<Package, Entries>();
  private readonly resolved = new Map<string, string | undefined>();

  constructor(
    readonly snapshot: Snapshot,
    root: string,
    readonly disk: Disk,
  ) {
    this.root = withSlashes(root).replace(/\/$/, '');
    this.packages = new Packages(snapshot, () => this.files());
  }

  files(): readonly string[] {
    return (this.listing ??= this.snapshot.list());
  }

  has(path: string): boolean {
    return this.snapshot.blobId(path) !== undefined;
  }

  /** A script that the compiler can read: tests are, vendored and Flow files are not. */
  isCode(path: string): boolean {
    if (!isScript(path) || isVendored(path)) return false;
    const text = this.snapshot.read(path);
    if (text === undefined) return false;
    const mayBeFlow = /\.[cm]?jsx?$/.test(path) && text.includes('@flow');
    return !mayBeFlow || !/@flow\b/.test(FLOW_PRAGMA.exec(text.slice(0, 10_000))?.[0] ?? '');
  }

  isSource(path: string): boolean {
    return !isTest(path) && !isFixture(path) && this.isCode(path);
  }

  absolute(path: string): string {
    return `${this.root}/${path}`;
  }

  relative(file: string): string | undefined {
    if (file === this.root) return '';
    return file.startsWith(`${this.root}/`) ? file.slice(this.root.length + 1) : undefined;
  }

  entriesOf(owner: Package): Entries {
    return remember(this.entries, owner, () => entriesOf(this, owner));
  }

  /** A file that a tsconfig extends: the snapshot's, a workspace sibling's, or an installed one. */
  readConfig(file: string): string | undefined {
    const [, name, rest = ''] = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)/.exec(file) ?? [];
    const sibling = name === undefined ? undefined : this.packages.named(name);
    const path = sibling ? joinPath(sibling.folder, rest) : this.relative(file);
    return path === undefined || isVendored(path) ? this.disk.read(file) : this.snapshot.read(path);
  }

  /** The repository file that an import means. Undefined for a dependency, and for nothing. */
  resolve(specifier: string, importer: string): string | undefined {
    if (isRelative(specifier)) {
      const folder = folderOf(importer);
      return remember(this.resolved, `${folder}\0${specifier}`, () =>
        this.fileAt(joinPath(folder, specifier.replace(/^\.\/(?=.)/, ''))),
      );
    }
    const config = this.tsconfigs.governing(importer);
    const owner = this.packages.owning(importer);
    return remember(this.resolved, `${config.path} ${owner?.folder} ${specifier}`, () => {
      for (const place of this.placesOf(specifier, importer)) {
        const found = this.fileAt(place);
        if (found) return found;
      }
      return specifier.startsWith('#')
        ? owner && this.privateImport(specifier, owner)
        : this.inWorkspace(specifier, owner);
    });
  }

  /** Where an import points by its path or by tsconfig, before any extension is tried. */
  placesOf(specifier: string, importer: string): string[] {
    if (isRelative(specifier)) return [joinPath(folderOf(importer), specifier)];
    const { paths = {}, ...options } = this.tsconfigs.governing(importer).options;
    const baseUrl = textOrNothing(options['baseUrl' as string]);
    const base = this.relative(baseUrl ?? textOrNothing(options.pathsBasePath) ?? '');
    if (base === undefined) return [];
    const pattern = bestPattern(Object.keys(paths), specifier) ?? '';
    const star = matchWildcard(pattern, specifier) ?? '';
    const mapped = (Array.isArray(paths[pattern]) ? paths[pattern] : []).map((place) => {
      const filled = String(place).replace('*', () => star);
      return this.relative(filled) ?? joinPath(base, filled);
    });
    return baseUrl === undefined ? mapped : [...mapped, joinPath(base, specifier)];
  }

  private fileAt(place: string): string | undefined {
    for (const path of filesMeantBy(place))
      if (this.has(path) && (isScript(path) || path.endsWith('.json'))) return path;
    const folder = place.startsWith('..') ? undefined : this.packages.at(place);
    return folder && this.entriesOf(folder).sources.get('.')?.[0];
  }

  private privateImport(specifier: string, owner: Package): string | undefined {
    const imports = isRecord(owner.manifest.imports) ? owner.manifest.imports : {};
    const pattern = bestPattern(Object.keys(imports), specifier);
    if (pattern === undefined) return undefined;
    return sourcesOf(this, owner, imports[pattern], matchWildcard(pattern, specifier))[0];
  }

  private inWorkspace(specifier: string, owner?: Package): string | undefined {
    const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const sibling = owner?.name === name ? owner : this.packages.named(name);
    if (!sibling) return undefined;
    const entry = this.entriesOf(sibling).sources.get(`.${rest}`)?.[0];
    if (entry !== undefined || sibling.manifest.exports !== undefined) return entry;
    return sourcesOf(this, sibling, `.${rest || '/index'}`)[0];
  }
}
