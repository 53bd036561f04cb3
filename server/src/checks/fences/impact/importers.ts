import { LRUCache } from 'lru-cache';
import { isManifest, isScript, isVendored } from '../../../support/file-kinds';
import { append, remember, unique } from '../../../support/maps';
import { folderOf, isRelative, isTsconfig, withoutExtension } from '../../../workspace/paths';
import type { Project } from '../../../workspace/project';
import type { Sides } from '../sides';

export interface Import {
  importer: string;
  specifier: string;
}

// A text search is far cheaper than parsing. What it finds in comments and strings is weeded out
// later, by the outline.
const SPECIFIER = /\b(?:from|import|require|module)[\s(]*(?:\/\*.*?\*\/\s*)*['"`]([^'"`\n]+)['"`]/g;

const specifiersByBlob = new LRUCache<string, string[]>({ max: 100_000 });

const indexes = new WeakMap<Sides, Importers>();

export const importersOf = (sides: Sides): Importers =>
  remember(indexes, sides, () => new Importers(sides));

/** Source files with an import that means another file now, as `paths` or `exports` changed. */
export function redirectedImporters(sides: Sides): string[] {
  const routesOf = (side: Project, path: string): string => {
    const { exports, imports, main, module, types } = isManifest(path)
      ? (side.packages.at(folderOf(path))?.manifest ?? {})
      : {};
    const options = isTsconfig(path) ? side.tsconfigs.at(path)?.options : undefined;
    return JSON.stringify([
      exports,
      imports,
      main,
      module,
      types,
      options?.paths,
      options?.['baseUrl' as string],
    ]);
  };
  const isRerouted = sides.files.some(
    ({ path, status }) =>
      status === 'modified' &&
      path.endsWith('.json') &&
      routesOf(sides.base, path) !== routesOf(sides.target, path),
  );
  return isRerouted
    ? [...importersOf(sides).redirected].filter((path) => sides.target.isSource(path))
    : [];
}

/** Who imports a file. Only imports whose last word fits that file are ever resolved. */
export class Importers {
  private readonly byLastWord = new Map<string, Import[]>();
  private readonly byFile = new Map<string, Import[]>();
  private readonly known = new Map<string, Import[]>();
  readonly redirected = new Set<string>();
  readonly scripts: string[];

  constructor(private readonly sides: Sides) {
    const { base, target } = sides;
    const isWanted = (path: string): boolean => isScript(path) && !isVendored(path);
    this.scripts = target.files().filter(isWanted).sort();
    target.snapshot.preload(
      this.scripts.filter((path) => !specifiersByBlob.has(target.snapshot.blobId(path)!)),
    );
    const areAliasesAlike = !sides.files.some(
      ({ status, path }) => status !== 'modified' || path.endsWith('.json'),
    );
    for (const path of this.scripts)
      this.add(target, path, areAliasesAlike ? [target] : [base, target]);
    for (const { oldPath } of sides.files)
      if (isWanted(oldPath) && base.has(oldPath)) this.add(base, oldPath, [base]);
  }

  of(path: string): Import[] {
    return remember(this.known, path, () => this.search(path));
  }

  private search(path: string): Import[] {
    const name = lastWord(path);
    const { packages } = this.sides.target;
    // A folder is imported for its index file, or for the entry point of its package.
    const folders = [name === 'index' ? folderOf(path) : undefined, packages.owning(path)?.folder];
    const words = unique([
      name,
      ...folders.flatMap((folder) => (folder === undefined ? [] : [lastWord(folder), ''])),
    ]);
    const { base, target } = this.sides;
    const found = words
      .flatMap((word) => this.byLastWord.get(word) ?? [])
      .filter(({ importer, specifier }) =>
        [base, target].some((side) => side.has(path) && side.resolve(specifier, importer) === path),
      );
    return [...found, ...(this.byFile.get(path) ?? [])];
  }

  private add(side: Project, importer: string, resolvers: Project[]): void {
    for (const specifier of specifiersIn(side, importer)) {
      if (isRelative(specifier)) {
        append(this.byLastWord, lastWord(specifier), { importer, specifier });
        continue;
      }
      const paths = unique(resolvers.map((each) => each.resolve(specifier, importer)));
      if (paths.length > 1) this.redirected.add(importer);
      for (const path of paths)
        if (path !== undefined) append(this.byFile, path, { importer, specifier });
    }
  }
}

/** Empty for `.` and `..`. */
const lastWord = (path: string): string =>
  withoutExtension(/([^/]*)\/?$/.exec(path)![1]!).replace(/^\.\.?$/, '');

function specifiersIn({ snapshot }: Project, path: string): string[] {
  return remember(specifiersByBlob, snapshot.blobId(path)!, () => {
    const matches = (snapshot.read(path) ?? '').matchAll(SPECIFIER);
    // A slice would keep the whole text alive, so each is copied.
    return unique(Array.from(matches, (match) => structuredClone(match[1]!)));
  });
}

/** A test for whether a text holds one of the words, cheap for few words and for many. */
export function wordFinder(words: ReadonlySet<string>): (text: string) => boolean {
  const list = [...words];
  if (list.length <= 8 || list.some((word) => /[^\w$]/.test(word)))
    return (text) => list.some((word) => text.includes(word));
  return (text) => text.match(/[\w$]+/g)?.some((word) => words.has(word)) ?? false;
}
