import { ts } from 'ts-morph';
import { append, unique } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import type { Tsconfig } from '../../../workspace/tsconfig';
import type { Impact } from '../impact/impact';
import { wordFinder } from '../impact/importers';
import { EVERYTHING, outlineOf } from '../outline/outline';
import type { Cause } from './causes';
import { isChecked } from './checked';
import { statementsUsing, type UseWords, useWordsOf, wordsNear } from './uses';

// Up to here every statement that a changed type reaches is checked. Past it, only those that name
// the type, or a member that holds it, are: a core type reaches nearly every line of a project.
const MOST_FILES_IN_FULL = 25;
const MOST_TEXT_IN_FULL = 150_000;

/** The files and statements that may hold a stale use, found from their words alone. */
export class Candidates {
  /** By tsconfig. */
  readonly groups: string[][];
  /** Set where there is too much to check in full: words for what changed, and for what gives its type. */
  readonly narrowing?: { changed: UseWords; givers: UseWords };
  /** The whole of a module may be what changed, so a use need name nothing in it. */
  private readonly isNameless: boolean;

  constructor(
    private readonly sides: Sides,
    private readonly impact: Impact,
    private readonly causes: Cause[],
    private readonly causesByPath: Map<string, Cause[]>,
  ) {
    const { target, files } = sides;
    const changed = files.map(({ path }) => path).filter((path) => this.lostNames(path).size > 0);
    const reached = unique([...impact.uses.keys(), ...causesByPath.keys(), ...changed])
      .filter((path) => isChecked(target, path) && !target.isFixture(path))
      .sort();
    const textOf = (path: string): string => target.snapshot.read(path)!;
    const size = reached.reduce((sum, path) => sum + textOf(path).length, 0);
    if (reached.length > MOST_FILES_IN_FULL || size > MOST_TEXT_IN_FULL) {
      const asWholes = causes.map((cause) => ({ ...cause, words: undefined }));
      this.narrowing = {
        changed: wordsNear(sides, impact, causes),
        givers: wordsNear(sides, impact, asWholes),
      };
    }
    this.isNameless = causes.some(({ isGone, name }) => isGone || name === 'default');

    const finders = Object.values(this.narrowing ?? {}).map((words) =>
      wordFinder(new Set([...words.keys()].map((word) => word.replace(/^\./, '')))),
    );
    const groups = new Map<Tsconfig, string[]>();
    for (const path of reached)
      if (this.isNameless || finders.every((holdsWord) => holdsWord(textOf(path))))
        if (this.wordsIn(path, this.narrowing?.changed).size > 0)
          append(groups, target.tsconfigs.governing(path), path);
    this.groups = [...groups.values()];
  }

  /** The statements to check, each with the exports that it may use. */
  statementsIn(file: ts.SourceFile, path: string): Map<ts.Node, string[]> {
    const { narrowing } = this;
    const uses = statementsUsing(file, this.wordsIn(path, narrowing?.changed));
    if (!narrowing || this.causesByPath.has(path)) return uses;
    // `node.type` can mean the changed `Schema.type` only in a top-level statement that gets a `Schema`.
    const topOf = (node: ts.Node): ts.Node | undefined =>
      ts.findAncestor(node, ({ parent }) => parent === file);
    const given = new Set(
      [...statementsUsing(file, this.wordsIn(path, narrowing.givers)).keys()].map(topOf),
    );
    return new Map([...uses].filter(([statement]) => given.has(topOf(statement))));
  }

  /**
   * The names under which a changed file had one of the exports, and that it no longer declares.
   *
   *     - import { total } from './cart';
   *     + import { sum } from './cart';      // any `total` that is left is stale
   */
  lostNames(path: string): UseWords {
    const { base, target } = this.sides;
    const oldPath = this.sides.oldPath(path);
    const lost: UseWords = new Map();
    if (!this.sides.differs(path) || !base.isCompilable(oldPath) || !isChecked(target, path))
      return lost;
    const [old, now] = [outlineOf(base.snapshot, oldPath), outlineOf(target.snapshot, path)];
    const names = new Set(this.causes.map(({ name }) => name));
    for (const { imported, local, specifier } of old.allBindings())
      if (names.has(imported) && base.resolve(specifier, oldPath) !== undefined)
        lost.set(local, imported);
    for (const { name } of this.causesByPath.get(path) ?? [])
      lost.set(old.exports.get(name)?.local ?? name, name);
    return new Map([...lost].filter(([local]) => !now.declares(local)));
  }

  /** The words that a use in this file holds. With `near`, those of other exports are left out. */
  private wordsIn(path: string, near?: UseWords): UseWords {
    const { base, target } = this.sides;
    const words = useWordsOf(outlineOf(target.snapshot, path), this.impact.uses.get(path) ?? []);
    const own = this.causesByPath.get(path) ?? [];
    if (near && words.size + own.length > 0) {
      for (const [word, name] of words)
        if (name === EVERYTHING ? !this.isNameless : !near.has(name)) words.delete(word);
      // A declaration may be reached as a member of its module.
      for (const [word, name] of near) words.set(word, name).set(`.${word}`, name);
    }
    for (const { name, paths, words: members = [] } of own) {
      words.set(outlineOf(base.snapshot, paths[0]!).exports.get(name)?.local ?? name, name);
      // A class uses its own members without naming itself.
      for (const member of members) words.set(member, name);
    }
    return new Map([...words, ...this.lostNames(path)]);
  }
}
