import { LRUCache } from 'lru-cache';
import type { DiskCache } from '../support/disk-cache';
import { isDeclaration, isModule, isVendored } from '../support/file-kinds';
import { append, remember, unique } from '../support/maps';
import { once } from '../support/once';
import type { Files } from './files';
import type { Packages } from './packages';
import { folderOf, isRelative, nameOf, withoutExtension } from './paths';
import type { Resolver } from './resolver';

export interface Import {
  importer: string;
  specifier: string;
}

// A text search is far cheaper than parsing. It may find too much, in a comment or a string.
const SPECIFIER =
  /\b(?:from|import|require|module|(?:require|import)Actual|reference path=|(?<=<(?:style|script|template)\b[^<>]{0,200})src=)[\s(]*(?:\/\*.*?\*\/\s*)*['"`]([^'"`\n]+)['"`]/g;

const MOST_READ_EACH_RUN = 100;
const specifiersByBlob = new LRUCache<string, string[]>({ max: 100_000 });

/** Who imports whom, among scripts and components. A specifier that is computed is not seen. */
export class Imports {
  cache?: DiskCache;
  private readonly known = new Map<string, Import[]>();

  constructor(
    private readonly files: Files,
    private readonly packages: Packages,
    private readonly resolver: Resolver,
  ) {}

  /** Every file that can import another. */
  readonly modules = once(() =>
    this.files
      .files()
      .filter((path) => isModule(path) && !isVendored(path))
      .sort(),
  );

  specifiersIn(path: string): string[] {
    const { snapshot } = this.files;
    return remember(specifiersByBlob, snapshot.blobId(path) ?? '', () => {
      const matches = (snapshot.read(path) ?? '').matchAll(SPECIFIER);
      // A slice would keep the whole text alive, so each is copied.
      return unique(Array.from(matches, (match) => structuredClone(match[1]!)));
    });
  }

  /** Learns the specifiers of every module: from an earlier run, where there are many to read. */
  readAll(): void {
    const { snapshot } = this.files;
    const idOf = (path: string): string => snapshot.blobId(path)!;
    const unread = (): string[] =>
      this.modules().filter((path) => !specifiersByBlob.has(idOf(path)));
    if (unread().length > MOST_READ_EACH_RUN)
      for (const [id, names] of this.cache?.get<[string, string[]][]>('imports', '') ?? [])
        specifiersByBlob.set(id, names);
    const paths = unread();
    snapshot.preload(paths);
    for (const path of paths) this.specifiersIn(path);
    if (paths.length > MOST_READ_EACH_RUN)
      this.cache?.set(
        'imports',
        '',
        this.modules().map((path) => [idOf(path), this.specifiersIn(path)]),
      );
  }

  /** The imports that lead straight to a file. */
  to(path: string): Import[] {
    return remember(this.known, path, () => {
      const { byLastWord, byFile } = this.index();
      const name = lastWord(path);
      // A folder is imported for its index file, or for the entry point of its package.
      const folders = [name === 'index' && folderOf(path), this.packages.owning(path)?.folder];
      const words = folders.flatMap((at) => (typeof at === 'string' ? [lastWord(at), ''] : []));
      const relative = unique([name, ...words])
        .flatMap((word) => byLastWord.get(word) ?? [])
        .filter(({ importer, specifier }) => this.resolver.resolve(specifier, importer) === path);
      return [...relative, ...(byFile.get(path) ?? [])];
    });
  }

  /** These files, then every file that imports one, however indirectly. Nearest first. */
  *dependents(paths: Iterable<string>): Generator<string> {
    const found = new Set(paths);
    for (const path of found) {
      yield path;
      // The compiler takes an import of a.js to mean a.d.ts, but it is a.js that runs.
      const declarations = isDeclaration(path) ? [] : [path.replace(/\.([cm]?)jsx?$/, '.d.$1ts')];
      for (const file of unique([path, ...declarations]))
        for (const { importer } of this.to(file)) found.add(importer);
    }
  }

  /** These files and all that they import, however indirectly. */
  closureOf(paths: string[]): Set<string> {
    const found = new Set(paths.filter((path) => this.files.has(path)));
    for (const path of found)
      for (const specifier of this.specifiersIn(path))
        found.add(this.resolver.resolve(specifier, path) ?? path);
    return found;
  }

  /** Resolving is the costly part, so a relative import waits until a file of its name is asked for. */
  private readonly index = once(() => {
    const byLastWord = new Map<string, Import[]>();
    const byFile = new Map<string, Import[]>();
    this.readAll();
    for (const importer of this.modules())
      for (const specifier of this.specifiersIn(importer)) {
        if (isRelative(specifier)) append(byLastWord, lastWord(specifier), { importer, specifier });
        else {
          const path = this.resolver.resolve(specifier, importer);
          if (path !== undefined) append(byFile, path, { importer, specifier });
        }
      }
    return { byLastWord, byFile };
  });
}

/** `a` for `./a`, `../a.js` and `src/a.ios.ts`; empty for `.` and `..`. */
export const lastWord = (path: string): string =>
  withoutExtension(nameOf(path.replace(/\/$|\?.*/, ''))).split('.')[0]!;
