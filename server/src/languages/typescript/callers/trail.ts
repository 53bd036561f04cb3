import { addNew, remember } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import { dependents, exportsAmong, touchesAmbient } from '../impact/edits';
import { type Impact, takesFrom } from '../impact/impact';
import { importsTo, wordFinder } from '../impact/importers';
import { EVERYTHING, type Names, type Outline, outlineOf } from '../outline/outline';
import { givenWord, readWord, type UseWords } from './uses';

/** A declaration or an export of a file. Without `path`, it has this name wherever it is used. */
export interface Start {
  path?: string;
  name: string;
  /** The export that a use of it is blamed on. */
  origin: string;
}

/**
 * The words by which each file can name some declarations, those that are made of them, and the
 * members that take or give one. Two files may mean different things by one name.
 */
export class Trail {
  private readonly everywhere: UseWords;
  private readonly byFile = new Map<string, UseWords>();
  private readonly exported: Names = new Map();
  private readonly seenOutside = new Map<string, boolean>();
  private readonly declaring: Set<string>;
  private readonly holdsWord: (text: string) => boolean;
  /** A queue, since a chain of declarations can be longer than the call stack. */
  private readonly pending: (() => void)[] = [];

  /** `words` count in every file. Declarations that are known already are not followed. */
  constructor(
    private readonly sides: Sides,
    private readonly impact: Impact,
    starts: Start[],
    words: UseWords = new Map(),
    private readonly isKnown: (path: string, local: string) => boolean = () => false,
  ) {
    this.everywhere = new Map(words);
    this.declaring = new Set(impact.files());
    for (const { path, name, origin } of starts)
      if (path === undefined) {
        for (const word of [name, readWord(name)]) this.addEverywhere(word, origin);
      } else {
        this.addLocal(path, name, origin);
        this.addExport(path, name, origin);
      }
    for (const step of this.pending) step();
    const names = [...this.everywhere.keys()].flatMap((word) => /[\w$]+/.exec(word) ?? []);
    this.holdsWord = wordFinder(new Set(names));
  }

  /** False where that shows without parsing the file. */
  mayReach(path: string): boolean {
    return this.byFile.has(path) || this.holdsWord(this.sides.target.snapshot.read(path)!);
  }

  wordsIn(path: string): UseWords {
    return new Map([...this.everywhere, ...(this.byFile.get(path) ?? [])]);
  }

  private addEverywhere(word: string, origin: string): void {
    if (addNew(this.exported, '', [word]).length === 0) return;
    this.everywhere.set(word, origin);
    for (const path of this.declaring) this.pending.push(() => this.follow(path, word, origin));
  }

  private addLocal(path: string, word: string, origin: string): void {
    const words = this.ownWords(path);
    if (words.has(word)) return;
    words.set(word, origin);
    if (this.impact.globals.has(word)) this.addEverywhere(word, origin);
    this.pending.push(() => {
      this.follow(path, word, origin);
      for (const name of exportsAmong(this.outlinesOf(path), new Set([word])))
        this.addExport(path, name, origin);
    });
  }

  private follow(path: string, word: string, origin: string): void {
    for (const { declarations } of this.declaring.has(path) ? this.outlinesOf(path) : [])
      for (const holder of declarations.holders.get(word) ?? []) {
        const [owner = '', member] = holder.split('.');
        if (this.isKnown(path, owner)) continue;
        if (member === undefined) this.addLocal(path, owner, origin);
        else
          (this.isSeenOutside(path, owner) ? this.everywhere : this.ownWords(path))
            .set(readWord(member), origin)
            .set(givenWord(member), origin);
      }
  }

  /** Whether other files can get at a declaration, other than through those that are known. */
  private isSeenOutside(path: string, local: string): boolean {
    return remember(this.seenOutside, `${local} ${path}`, () => {
      const outlines = this.outlinesOf(path);
      const users = [...dependents(outlines, [local])].filter((user) => !this.isKnown(path, user));
      return (
        exportsAmong(outlines, new Set(users)).length > 0 ||
        outlines.some((outline) => touchesAmbient(outline, new Set(users)))
      );
    });
  }

  private ownWords(path: string): UseWords {
    return remember(this.byFile, path, (): UseWords => new Map());
  }

  private addExport(path: string, name: string, origin: string): void {
    if (addNew(this.exported, path, [name]).length === 0) return;
    const isWhole = name === EVERYTHING || name === 'default';
    for (const { importer, specifier } of importsTo(this.sides, path)) {
      if (!this.impact.uses.has(importer)) continue;
      // Whether the module can still be found shows at its specifier.
      if (!this.sides.target.has(path)) this.addLocal(importer, specifier, origin);
      for (const { bindings } of this.outlinesOf(importer))
        for (const binding of bindings.get(specifier) ?? []) {
          const { imported, local, exported } = binding;
          if (exported === EVERYTHING) this.addExport(importer, name, origin);
          else if (imported === EVERYTHING && !isWhole) this.addEverywhere(readWord(name), origin);
          else if (takesFrom(binding, new Set([name])))
            for (const word of [local, exported ?? local]) this.addLocal(importer, word, origin);
        }
    }
  }

  private outlinesOf(path: string): Outline[] {
    return this.sides.holding(path).map(({ snapshot }) => outlineOf(snapshot, path));
  }
}
