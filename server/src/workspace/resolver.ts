import { ts } from 'ts-morph';
import { isVendored } from '../support/file-kinds';
import { remember } from '../support/maps';
import type { EntryPoints } from './entry-points';
import type { Files } from './files';
import { allDependencies, isRecord, type Package, type Packages } from './packages';
import { bestPattern, folderOf, isRelative, joinPath, matchWildcard, nameOf } from './paths';
import type { Tsconfigs } from './tsconfig';

const ROUTING = ['paths', 'pathsBasePath', 'baseUrl', 'rootDirs', 'moduleSuffixes'];
/** Bundlers and Node load these too, where the compiler wants the extension spelled or declared. */
const OTHER_ENDINGS = ['', '.mts', '.mjs', '.cts', '.cjs', '.json', '.vue'];

/** Which file of the repository an import means. */
export class Resolver {
  private readonly known = new Map<string, string | undefined>();

  constructor(
    private readonly files: Files,
    private readonly packages: Packages,
    private readonly tsconfigs: Tsconfigs,
    private readonly entryPoints: EntryPoints,
  ) {}

  /** Undefined for a dependency, and for nothing. */
  resolve(specifier: string, importer: string): string | undefined {
    return remember(
      this.known,
      `${folderOf(importer)}\0${specifier}\0${this.tsconfigs.governing(importer).path}`,
      () =>
        this.byPath(specifier, importer, (path) => this.files.has(path)) ??
        this.byManifest(specifier, this.packages.owning(importer)),
    );
  }

  /** The compiler's answer for a relative path or an alias, among the files that `exists` admits. */
  byPath(written: string, importer: string, exists: (path: string) => boolean): string | undefined {
    // Bundlers allow `./icon.svg?url`.
    const specifier = written.replace(/\?.*/, '');
    const options = this.routingFor(importer);
    if (!isRelative(specifier) && !options.paths && !('baseUrl' in options)) return undefined;

    const tried: string[] = [];
    const fileExists = (file: string): boolean => {
      const path = this.files.relative(file);
      // A manifest names built files, which are not there: `entryPoints` traces them instead.
      if (path === undefined || isVendored(path)) return false;
      if (nameOf(path) === 'package.json' && nameOf(specifier) !== 'package.json') return false;
      tried.push(path);
      return exists(path);
    };
    const host = { fileExists, readFile: () => undefined };
    const found = ts.resolveModuleName(specifier, this.files.absolute(importer), options, host);
    if (found.resolvedModule) return this.files.relative(found.resolvedModule.resolvedFileName);

    const places = tried.flatMap((path) => /^(.*)\.tsx$/s.exec(path)?.[1] ?? []);
    const folders = places.filter((place) => nameOf(place) === 'index').map(folderOf);
    const entryOf = (owner?: Package): string[] =>
      (owner && this.entryPoints.of(owner).sources.get('.')) ?? [];
    return [
      ...places.flatMap((place) => OTHER_ENDINGS.map((ending) => place + ending)),
      ...folders.flatMap((folder) => entryOf(this.packages.at(folder))),
    ].find(exists);
  }

  /** The files that an import could mean, where it can only mean a file of the repository. */
  candidates(specifier: string, importer: string): string[] {
    const mapped = this.inImportsField(specifier, importer);
    if (mapped) return this.candidates(mapped, this.packages.owning(importer)!.path);
    const tried: string[] = [];
    this.byPath(specifier, importer, (path) => !tried.push(path));
    return tried;
  }

  /** `@/*` and `$lib` stand for the repository's files. `*` and `@*` match the names of packages too. */
  isAlias(specifier: string, importer: string): boolean {
    const pattern = bestPattern(Object.keys(this.routingFor(importer).paths ?? {}), specifier);
    return (
      !!this.inImportsField(specifier, importer) ||
      (pattern !== undefined && !/(^|[^/])\*/.test(pattern))
    );
  }

  /** The one path that the manifest gives for a `#private` import. */
  private inImportsField(specifier: string, importer: string): string | undefined {
    const imports = this.packages.owning(importer)?.manifest.imports;
    if (!specifier.startsWith('#') || !isRecord(imports)) return undefined;
    const pattern = bestPattern(Object.keys(imports), specifier);
    const target = pattern && imports[pattern];
    if (typeof target !== 'string' || !isRelative(target)) return undefined;
    return target.replaceAll('*', () => matchWildcard(pattern!, specifier)!);
  }

  private routingFor(importer: string): ts.CompilerOptions {
    const { options: own } = this.tsconfigs.governing(importer);
    const options: ts.CompilerOptions = {
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      allowJs: true,
      resolveJsonModule: true,
    };
    for (const key of ROUTING) if (own[key]) options[key] = own[key];
    // SvelteKit declares its alias in a generated tsconfig, which git does not hold.
    const owner = this.packages.owning(importer);
    if (owner && allDependencies(owner.manifest).includes('@sveltejs/kit')) {
      const lib = this.files.absolute(joinPath(owner.folder, 'src/lib'));
      options.paths = { $lib: [lib], '$lib/*': [`${lib}/*`], ...options.paths };
      options.pathsBasePath ??= this.files.root;
    }
    return options;
  }

  /** `#private` imports, and packages of the workspace by name. */
  private byManifest(specifier: string, owner?: Package): string | undefined {
    if (isRelative(specifier)) return undefined;
    if (specifier.startsWith('#')) {
      const imports = isRecord(owner?.manifest.imports) ? owner.manifest.imports : {};
      const pattern = bestPattern(Object.keys(imports), specifier);
      if (!owner || pattern === undefined) return undefined;
      const star = matchWildcard(pattern, specifier);
      return this.entryPoints.sourcesOf(owner, imports[pattern], star)[0];
    }
    const [, name = '', rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const sibling = owner?.name === name ? owner : this.packages.named(name);
    if (!sibling) return undefined;
    const entry = this.entryPoints.of(sibling).sources.get(`.${rest}`)?.[0];
    if (entry !== undefined || sibling.manifest.exports !== undefined) return entry;
    const asWritten = joinPath(sibling.folder, rest);
    const [traced] = this.entryPoints.sourcesOf(sibling, `.${rest || '/index'}`);
    return traced ?? (this.files.has(asWritten) ? asWritten : undefined);
  }
}
