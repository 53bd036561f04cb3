import { ts } from 'ts-morph';
import { append, remember, unique } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import type { Tsconfig } from '../../../workspace/tsconfig';
import type { Impact } from '../impact/impact';
import { wordFinder } from '../impact/importers';
import { outlineOf } from '../outline/outline';
import { parse } from '../parse';
import { settingsOf } from '../program/own-program';
import type { Cause } from './causes';
import { isChecked } from './checked';
import type { Clues } from './clues';
import { changedImports } from './rebound';
import { Trail } from './trail';
import { placesIn, statementsUsing, type UseWords, useWordsOf } from './uses';

// Up to here every statement that a changed type reaches is checked. Past it, only those that name
// the type, or a member that holds it, are: a core type reaches nearly every line of a project.
const MOST_FILES_IN_FULL = 25;
const MOST_TEXT_IN_FULL = 150_000;

/** The files and statements that may hold a stale use, found from their words alone. */
export class Candidates {
  /** Those that can be compiled together. */
  readonly groups: string[][];
  /** Set where there is too much to check in full: words for what changed, and for what gives its type. */
  readonly narrowing?: { changed: Trail; givers: Trail };
  private readonly statements = new Map<ts.SourceFile, Map<ts.Node, string[]>>();
  private readonly formerByPath = new Map<string, UseWords>();

  constructor(
    private readonly sides: Sides,
    private readonly impact: Impact,
    private readonly causes: Cause[],
    private readonly causesByPath: Map<string, Cause[]>,
    private readonly clues: Clues,
  ) {
    const { target, files } = sides;
    const changed = files.map(({ path }) => path).filter((path) => this.formerNames(path).size > 0);
    const reached = unique([
      ...impact.uses.keys(),
      ...causesByPath.keys(),
      ...changed,
      ...this.usersOfAmbientMembers(),
    ])
      .filter((path) => isChecked(target, path) && !target.isFixture(path))
      .sort();
    const textOf = (path: string): string => target.snapshot.read(path)!;
    const size = reached.reduce((sum, path) => sum + textOf(path).length, 0);
    if (reached.length > MOST_FILES_IN_FULL || size > MOST_TEXT_IN_FULL) {
      const isKnown = (path: string, local: string): boolean => clues.knows(path, local);
      this.narrowing = {
        changed: new Trail(sides, impact, clues.wholes, clues.members, isKnown),
        givers: new Trail(sides, impact, clues.sources),
      };
    }

    const mayHoldUse = (path: string): boolean =>
      changed.includes(path) ||
      Object.values(this.narrowing ?? {}).every((trail) => trail.mayReach(path));
    const groups = new Map<string, string[]>();
    const settings = new Map<Tsconfig, string>();
    for (const path of reached.filter(mayHoldUse))
      if (this.statementsIn(parse(target.snapshot, path)!, path).size > 0)
        append(
          groups,
          remember(settings, target.tsconfigs.governing(path), () => settingsOf(sides, path)),
          path,
        );
    this.groups = [...groups.values()];
  }

  /** `window.track` names neither `Window` nor the file that added the member to it. */
  private usersOfAmbientMembers(): string[] {
    const { imports, snapshot } = this.sides.target;
    const starts = this.clues.members.filter(({ path }) => this.isAmbient(path));
    if (starts.length === 0) return [];
    const mentionsOne = wordFinder(
      new Set(starts.flatMap(({ word }) => /[\w$]+/.exec(word) ?? [])),
    );
    snapshot.preload(imports.modules());
    return imports.modules().filter((path) => mentionsOne(snapshot.read(path) ?? ''));
  }

  private isAmbient(path: string): boolean {
    return this.causesByPath.get(path)?.some(({ isAmbient }) => isAmbient) ?? false;
  }

  /** The statements to check, each with the exports that it may use. */
  statementsIn(file: ts.SourceFile, path: string): Map<ts.Node, string[]> {
    return remember(this.statements, file, () => this.search(file, path));
  }

  private search(file: ts.SourceFile, path: string): Map<ts.Node, string[]> {
    const { narrowing } = this;
    const places = placesIn(file);
    const using = (trail?: Trail): Map<ts.Node, string[]> =>
      statementsUsing(file, places, this.wordsIn(path, trail), !!trail);
    const uses = using(narrowing?.changed);
    if (!narrowing || uses.size === 0 || this.causesByPath.has(path)) return uses;
    // `node.type` can mean the changed `Schema.type` only in a top-level statement that gets a `Schema`.
    const topOf = (node: ts.Node): ts.Node | undefined =>
      ts.findAncestor(node, ({ parent }) => parent === file);
    const given = new Set([...using(narrowing.givers).keys()].map(topOf));
    return new Map([...uses].filter(([statement]) => given.has(topOf(statement))));
  }

  /**
   * The names under which a changed file had one of the exports, and that it no longer declares.
   *
   *     - import { total } from './cart';
   *     + import { sum } from './cart';      // any `total` that is left is stale
   */
  lostNames(path: string): UseWords {
    const { snapshot } = this.sides.target;
    return new Map(
      [...this.formerNames(path)].filter(([local]) => !outlineOf(snapshot, path).declares(local)),
    );
  }

  /** Those, and the names that it now imports from elsewhere or declares itself. */
  formerNames(path: string): UseWords {
    return remember(this.formerByPath, path, () => this.findFormerNames(path));
  }

  private findFormerNames(path: string): UseWords {
    const { base, target } = this.sides;
    const oldPath = this.sides.oldPath(path);
    const former: UseWords = new Map();
    if (!this.sides.differs(path) || !base.isCompilable(oldPath) || !isChecked(target, path))
      return former;
    const [old, now] = [outlineOf(base.snapshot, oldPath), outlineOf(target.snapshot, path)];
    const names = new Set(this.causes.map(({ name }) => name));
    for (const { imported, local, specifier } of changedImports(this.sides, path).dropped)
      if (names.has(imported) && base.resolve(specifier, oldPath) !== undefined)
        former.set(local, imported);
    for (const { name } of this.causesByPath.get(path) ?? []) {
      const local = old.exports.get(name)?.local ?? name;
      if (!now.declares(local)) former.set(local, name);
    }
    return former;
  }

  /** The words that a use in this file holds: those of the trail, or else of all that is affected. */
  private wordsIn(path: string, trail?: Trail): UseWords {
    const { base, target } = this.sides;
    if (trail) return new Map([...trail.wordsIn(path), ...this.formerNames(path)]);
    const words = useWordsOf(outlineOf(target.snapshot, path), this.impact.uses.get(path) ?? []);
    const own = this.causesByPath.get(path) ?? [];
    for (const { name, paths } of own)
      words.set(outlineOf(base.snapshot, paths[0]!).exports.get(name)?.local ?? name, name);
    // A class uses its own members without naming itself.
    return new Map([
      ...words,
      ...this.clues.members.flatMap((start) =>
        start.path === path || this.isAmbient(start.path)
          ? [[start.word, start.origin] as const]
          : [],
      ),
      ...this.formerNames(path),
    ]);
  }
}
