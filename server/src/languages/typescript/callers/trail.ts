import { addNew, remember } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import { dependents, exportsAmong, touchesAmbient } from '../impact/edits';
import { type Impact, takesFrom } from '../impact/impact';
import { importsTo, wordFinder } from '../impact/importers';
import { EVERYTHING, type Names, type Outline, outlineOf } from '../outline/outline';
import { reachesCheckedCode } from './checked';
import { givenWord, readWord, type UseWords } from './uses';

/** A word that a file gives its meaning to. */
export interface Start {
  path: string;
  word: string;
  /** The export that a use of it is blamed on. */
  origin: string;
  /** It needs no import of its own, like a global or a member of a namespace. */
  isShared?: boolean;
}

interface SharedWords {
  words: UseWords;
  areIn: (text: string) => boolean;
}

/**
 * The words by which each file can name some declarations, those that are made of them, and the
 * members that take or give one. Two files may mean different things by one name.
 */
export class Trail {
  private readonly byFile = new Map<string, UseWords>();
  /** Words that count in a file and in all that import it, however indirectly. */
  private readonly shared = new Map<string, UseWords>();
  private readonly sharedByHomes = new Map<string, SharedWords>();
  private readonly followed: Names = new Map();
  private readonly exported: Names = new Map();
  private readonly seenOutside = new Map<string, boolean>();
  private readonly declaring: Set<string>;
  /** A queue, since a chain of declarations can be longer than the call stack. */
  private readonly pending: (() => void)[] = [];

  /** `members` are not followed further, nor are declarations that are known already. */
  constructor(
    private readonly sides: Sides,
    private readonly impact: Impact,
    starts: Start[],
    members: Start[] = [],
    private readonly isKnown: (path: string, local: string) => boolean = () => false,
  ) {
    this.declaring = new Set(impact.files());
    for (const { path, word, origin } of members) wordsOf(this.shared, path).set(word, origin);
    for (const { path, word, origin, isShared } of starts)
      if (isShared) {
        for (const each of [word, readWord(word)]) this.addShared(path, each, origin);
      } else {
        this.addLocal(path, word, origin);
        this.addExport(path, word, origin);
      }
    for (const step of this.pending) step();
  }

  /** False where that shows without parsing the file. */
  mayReach(path: string): boolean {
    return (
      this.byFile.has(path) || this.sharedIn(path).areIn(this.sides.target.snapshot.read(path)!)
    );
  }

  wordsIn(path: string): UseWords {
    return new Map([...this.sharedIn(path).words, ...(this.byFile.get(path) ?? [])]);
  }

  /** Most files can get at the same few homes, whose words run to thousands in a large library. */
  private sharedIn(path: string): SharedWords {
    const homes = [...this.shared.keys()].filter((home) => this.impact.mayReach(home, path));
    return remember(this.sharedByHomes, homes.join('\0'), () => {
      const words = new Map(homes.flatMap((home) => [...this.shared.get(home)!]));
      const names = [...words.keys()].flatMap((word) => /[\w$]+/.exec(word) ?? []);
      return { words, areIn: wordFinder(new Set(names)) };
    });
  }

  private addShared(home: string, word: string, origin: string): void {
    wordsOf(this.shared, home).set(word, origin);
    if (addNew(this.followed, home, [word]).length === 0) return;
    for (const path of this.declaring)
      if (this.impact.mayReach(home, path))
        this.pending.push(() => this.follow(path, word, origin));
  }

  private addLocal(path: string, word: string, origin: string): void {
    const words = wordsOf(this.byFile, path);
    if (words.has(word)) return;
    words.set(word, origin);
    if (this.impact.globals.has(word)) this.addShared(path, word, origin);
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
          wordsOf(this.isSeenOutside(path, owner) ? this.shared : this.byFile, path)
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

  private addExport(path: string, name: string, origin: string): void {
    if (addNew(this.exported, path, [name]).length === 0) return;
    const isWhole = name === EVERYTHING || name === 'default';
    for (const { importer, specifier } of importsTo(this.sides, path)) {
      if (!this.impact.uses.has(importer) || !reachesCheckedCode(this.sides, importer)) continue;
      // Whether the module can still be found shows at its specifier.
      if (!this.sides.target.has(path)) this.addLocal(importer, specifier, origin);
      for (const { bindings } of this.outlinesOf(importer))
        for (const binding of bindings.get(specifier) ?? []) {
          const { imported, local, exported } = binding;
          if (exported === EVERYTHING) this.addExport(importer, name, origin);
          else if (imported === EVERYTHING && !isWhole)
            this.addShared(importer, readWord(name), origin);
          else if (takesFrom(binding, new Set([name])))
            for (const word of [local, exported ?? local]) this.addLocal(importer, word, origin);
        }
    }
  }

  private outlinesOf(path: string): Outline[] {
    return this.sides.holding(path).map(({ snapshot }) => outlineOf(snapshot, path));
  }
}

const wordsOf = (byPath: Map<string, UseWords>, path: string): UseWords =>
  remember(byPath, path, (): UseWords => new Map());
