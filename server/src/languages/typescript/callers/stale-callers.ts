import { ts } from 'ts-morph';
import { addNew, append, remember, unique } from '../../../support/maps';
import { once } from '../../../support/once';
import { patched, type Sides } from '../../../workspace/sides';
import type { Tsconfig } from '../../../workspace/tsconfig';
import { workspaceOf } from '../../../workspace/workspace';
import type { ExportComparison, StaleCaller } from '../../api';
import type { Edits } from '../impact/edits';
import { Impact } from '../impact/impact';
import { wordFinder } from '../impact/importers';
import { EVERYTHING, type Names, outlineOf } from '../outline/outline';
import { type CompileError, OwnProgram } from '../program/own-program';
import { code } from '../report/wording';
import type { Cause } from './causes';
import { errorsCausedByChange, withUsesOfBrokenImports } from './new-errors';
import { statementsUsing, type UseWords, useWordsOf, wordsNear } from './uses';

// Up to here every file that a changed type reaches is checked. Past it, only the statements that
// name it, or a member that holds it, are: a core type reaches nearly every line of a project.
const MOST_FILES_IN_FULL = 25;
const MOST_TEXT_IN_FULL = 150_000;
const MOST_CAUSES_TRACED = 20;
// In type instantiations. Once a stale caller blocks, finding the rest is not worth a full compile.
const ENOUGH_WORK = 100_000;

// A missing JSX runtime, and a parameter that is implicitly `any`: types that are not installed cause both.
const SIDE_EFFECTS = [2874, 2875, 7006, 7031];

type Outcome = Pick<ExportComparison, 'staleCallers' | 'unchecked'>;

/** The uses that compiled against the old exports, and do not against the new ones. */
export const findStaleCallers = (sides: Sides, edits: Edits, causes: Cause[]): Outcome =>
  causes.length > 0 ? new Search(sides, edits, causes).run() : { staleCallers: [], unchecked: [] };

class Search {
  private readonly causesByPath = new Map<string, Cause[]>();
  private readonly causesByName = new Map<string, Cause[]>();
  private readonly impactByCause = new Map<Cause, Impact>();
  private readonly impact: Impact;

  constructor(
    private readonly sides: Sides,
    private readonly edits: Edits,
    private readonly causes: Cause[],
  ) {
    for (const cause of causes) {
      append(this.causesByName, cause.name, cause);
      for (const path of cause.paths) append(this.causesByPath, path, cause);
    }
    this.impact = this.impactOf(causes);
  }

  run(): Outcome {
    const { sides } = this;
    const outcome: Outcome = { staleCallers: [], unchecked: [] };
    const { groups, nearWords } = this.filesToCheck();
    const ambient = this.impact.ambientFiles();
    for (const paths of groups) {
      const now = new OwnProgram(sides, sides.target, paths, ambient);
      // Of the same files: any of them may add to a module or to the global scope.
      const before = once(() => new OwnProgram(sides, this.reverted(), paths, ambient));
      for (const path of paths)
        if (nearWords && outcome.staleCallers.length > 0 && now.work() > ENOUGH_WORK)
          outcome.unchecked.push(path);
        else
          outcome.staleCallers.push(
            ...this.check(path, this.wordsIn(path, nearWords), now, before),
          );
    }
    return outcome;
  }

  /** The files that may hold a stale use, grouped by tsconfig. */
  private filesToCheck(): { groups: string[][]; nearWords?: UseWords } {
    const { sides, impact, causes } = this;
    const { target } = sides;
    const withLostNames = sides.files
      .map(({ path }) => path)
      .filter((path) => this.lostNames(path).size > 0);
    const reached = unique([...impact.uses.keys(), ...this.causesByPath.keys(), ...withLostNames])
      .filter((path) => target.isCompilable(path) && !target.isFixture(path))
      .sort();
    const isLarge =
      reached.length > MOST_FILES_IN_FULL ||
      reached.reduce((sum, path) => sum + target.snapshot.read(path)!.length, 0) >
        MOST_TEXT_IN_FULL;
    const nearWords = isLarge ? wordsNear(sides, impact, causes) : undefined;
    // To use a changed member, a file has to name the member and also something that gives its type.
    const asWholes = causes.map((cause) => ({ ...cause, words: undefined }));
    const required = nearWords ? [nearWords, wordsNear(sides, impact, asWholes)] : [];
    const finders = required.map((words) => wordFinder(new Set(words.keys())));
    const isNameless = causes.some(({ isGone, name }) => isGone || name === 'default');

    const groups = new Map<Tsconfig, string[]>();
    for (const path of reached) {
      const config = target.tsconfigs.governing(path);
      const text = target.snapshot.read(path)!;
      if (!isNameless && !finders.every((holdsWord) => holdsWord(text))) continue;
      const isChecked =
        config.options.checkJs === true ||
        text.includes('@ts-check') ||
        !outlineOf(target.snapshot, path).isJavaScript;
      if (isChecked && this.wordsIn(path, nearWords).size > 0) append(groups, config, path);
    }
    return { groups: [...groups.values()], nearWords };
  }

  private check(
    path: string,
    words: UseWords,
    now: OwnProgram,
    before: () => OwnProgram,
  ): StaleCaller[] {
    const uses = statementsUsing(now.file(path)!, words);
    const errorsOf = (program: OwnProgram, statements: ts.Node[]): CompileError[] =>
      program.errors(path, statements).filter((error) => !this.isUnrelated(error));
    const errors = errorsOf(now, [...uses.keys()]);
    if (errors.length === 0) return [];

    const lost = this.lostNames(path);
    const stale = errors.filter(({ node }) => ts.isIdentifier(node) && lost.has(node.text));
    const oldFile = before().file(path);
    if (oldFile) {
      const isReverted = this.isReverted(path);
      const lineMap = this.sides.changeAt(path)?.lineMap();
      const starts = new Set(errors.map(({ statement }) => statement.pos));
      const oldUses = [...statementsUsing(oldFile, words).keys()].filter(
        ({ pos }) => isReverted || starts.has(pos),
      );
      const old = errorsOf(
        before(),
        unique([...oldUses, ...oldFile.statements.filter(ts.isImportDeclaration)]),
      );
      const oldLineOf = (line: number): number | undefined =>
        isReverted && lineMap ? (lineMap.backward(line) ?? this.movedFrom(path, line)) : line;
      const isAdded = (line: number): boolean =>
        !isReverted && !!lineMap && !lineMap.backward(line);
      stale.push(...errorsCausedByChange(errors, old, oldLineOf, isAdded));
    }
    const firstOnEachLine = new Map<number, CompileError>();
    for (const error of withUsesOfBrokenImports(now, stale))
      remember(firstOnEachLine, error.place.line, () => error);
    return [...firstOnEachLine.values()].map((error) =>
      this.describe(error, uses.get(error.statement)!),
    );
  }

  /** The target as it would be had these exports not changed. */
  private readonly reverted = once(() => {
    const { base, target, files } = this.sides;
    const swaps = new Map<string, string>();
    for (const { status, oldPath, path } of files)
      if (
        status === 'deleted' ||
        (status !== 'added' && (target.shapesPackage(path) || this.isReverted(path)))
      )
        swaps.set(oldPath, oldPath).set(path, oldPath);
    return workspaceOf(patched(target.snapshot, base.snapshot, swaps));
  });

  /** A file that declares one of the exports, or that was edited and passes one on. */
  private isReverted(path: string): boolean {
    const { base } = this.sides;
    if (this.causesByPath.has(path)) return true;
    if (!this.sides.differs(path) || !base.isCompilable(path)) return false;
    return outlineOf(base.snapshot, path)
      .allBindings()
      .some(
        ({ exported, specifier }) =>
          exported && this.causesByPath.has(base.resolve(specifier, path) ?? ''),
      );
  }

  /** The line of the base that has the same text as a line of the target. */
  private movedFrom(path: string, line: number): number | undefined {
    const { base, target } = this.sides;
    const text = target.snapshot.read(path)!.split('\n')[line - 1]?.trim();
    const oldLines = base.snapshot.read(this.sides.oldPath(path))?.split('\n') ?? [];
    return oldLines.findIndex((old) => old.trim() === text) + 1 || undefined;
  }

  private impactOf(causes: Cause[]): Impact {
    const exports: Names = new Map();
    for (const { paths, name } of causes.filter(({ isAmbient }) => !isAmbient))
      for (const path of paths)
        addNew(
          exports,
          path,
          this.edits.exports.get(path)?.has(EVERYTHING) ? [name, EVERYTHING] : [name],
        );
    const impact = new Impact(this.sides, this.edits);
    impact.spread(
      exports,
      unique(causes.flatMap(({ isAmbient, paths }) => (isAmbient ? paths : []))),
    );
    return impact;
  }

  /**
   * The names under which a changed file had one of the exports, and that it no longer declares.
   *
   *     - import { total } from './cart';
   *     + import { sum } from './cart';      // any `total` that is left is stale
   */
  private lostNames(path: string): UseWords {
    const { base, target } = this.sides;
    const oldPath = this.sides.oldPath(path);
    const lost: UseWords = new Map();
    if (!this.sides.differs(path) || !base.isCompilable(oldPath) || !target.isCompilable(path))
      return lost;
    const [old, now] = [outlineOf(base.snapshot, oldPath), outlineOf(target.snapshot, path)];
    for (const { imported, local, specifier } of old.allBindings())
      if (this.causesByName.has(imported) && base.resolve(specifier, oldPath) !== undefined)
        lost.set(local, imported);
    for (const { name } of this.causesByPath.get(path) ?? [])
      lost.set(old.exports.get(name)?.local ?? name, name);
    return new Map([...lost].filter(([local]) => !now.declares(local)));
  }

  /** An unknown name, such as a test runner's global, unless the change took that name away. */
  private isUnrelated({ code: number, message, place: { path } }: CompileError): boolean {
    if (SIDE_EFFECTS.includes(number)) return true;
    const name = /^Cannot find name '(.+?)'/.exec(message)?.[1];
    if (name === undefined || this.impact.globals.has(name) || this.lostNames(path).has(name))
      return false;
    return !this.edits.declarations.get(path)?.has(name);
  }

  /** The words that a use in this file holds. With `near`, those of other exports are left out. */
  private wordsIn(path: string, near?: UseWords): UseWords {
    const { base, target } = this.sides;
    const words = useWordsOf(outlineOf(target.snapshot, path), this.impact.uses.get(path) ?? []);
    const own = this.causesByPath.get(path) ?? [];
    if (near && words.size + own.length > 0) {
      for (const [word, name] of words)
        if (name !== EVERYTHING && !near.has(name)) words.delete(word);
      for (const [word, name] of near) words.set(word, name).set(`.${word}`, name);
    }
    for (const { name, paths, words: members = [] } of own) {
      words.set(outlineOf(base.snapshot, paths[0]!).exports.get(name)?.local ?? name, name);
      // A class uses its own members without naming itself.
      for (const member of members) words.set(`.${member}`, name);
    }
    return new Map([...words, ...this.lostNames(path)]);
  }

  private describe(
    { place, message, node, statement, code: number }: CompileError,
    origins: string[],
  ): StaleCaller {
    const line = this.sides.target.snapshot.read(place.path)!.split('\n')[place.line - 1] ?? '';
    const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];
    // The export is the one named nearest to the error, of those that can reach this file.
    const nearestFirst = [
      ...wordsOf(node.getText()).slice(0, 1),
      ...wordsOf(line),
      ...origins,
      ...wordsOf(statement.getText()),
    ];
    const named = unique(nearestFirst).flatMap((name) => this.causesByName.get(name) ?? []);
    const reachesFile = (cause: Cause): boolean =>
      cause.paths.includes(place.path) ||
      remember(this.impactByCause, cause, () => this.impactOf([cause])).uses.has(place.path);
    const candidates = [...named, ...this.causes.slice(0, MOST_CAUSES_TRACED)];
    const cause = (named.length === 1 ? undefined : candidates.find(reachesFile)) ?? candidates[0]!;
    const name = code(cause.name);
    return {
      declarations: cause.declarations,
      observation: {
        detail: `This no longer compiles, since ${name} ${cause.isGone ? 'is gone' : 'changed'}: ${message.replace(/(?<![.?])$/, '.')}`,
        ...place,
        symbol: cause.name,
        related: [
          { ...cause.place, note: `${name} ${cause.isGone ? 'was' : 'is declared'} here.` },
        ],
        identity: `${cause.name} ${number} ${line.replace(/\s+/g, '')}`,
      },
    };
  }
}
