import { posix } from 'node:path';
import { ts } from 'ts-morph';
import { addNew, append, remember, unique } from '../../../support/maps';
import { once } from '../../../support/once';
import { patched, type Sides } from '../../../workspace/sides';
import { workspaceOf } from '../../../workspace/workspace';
import type { ExportComparison, StaleCaller } from '../../api';
import type { Edits } from '../impact/edits';
import { Impact } from '../impact/impact';
import { EVERYTHING, type Names, outlineOf } from '../outline/outline';
import { type CompileError, OwnProgram } from '../program/own-program';
import { code } from '../report/wording';
import { Candidates } from './candidates';
import type { Cause } from './causes';
import { isChecked, reachesCheckedCode } from './checked';
import type { Clues } from './clues';
import { errorsCausedByChange, withUsesOfBrokenImports } from './new-errors';
import { plainMessage } from './plain-message';
import { changedImports, errorsOfReboundNames, statementsOn } from './rebound';

const MOST_CAUSES_TRACED = 20;
// In type instantiations. Once a stale caller blocks, finding the rest is not worth a full compile.
const ENOUGH_WORK = 100_000;

// Types that are not installed cause these: a missing JSX runtime, a parameter that is implicitly
// `any`, and a method of a later `lib`, which `@types/node` would have brought in.
const SIDE_EFFECTS = [2874, 2875, 7006, 7031, 2550];

const UNKNOWN_PROPERTY = [2339, 2353, 2551, 2561];

type Outcome = Pick<ExportComparison, 'staleCallers' | 'unchecked'>;

/** The same files in the target, in the target with the old exports, and in the base. */
interface Programs {
  now: OwnProgram;
  before: () => OwnProgram;
  base: () => OwnProgram;
}

/** The uses that compiled against the old exports, and do not against the new ones. */
export function findStaleCallers(sides: Sides, edits: Edits, all: Cause[], clues: Clues): Outcome {
  const causes = all.filter(({ paths }) => paths.some((path) => reachesCheckedCode(sides, path)));
  return causes.length > 0
    ? new Search(sides, edits, causes, clues).run()
    : { staleCallers: [], unchecked: [] };
}

class Search {
  private readonly causesByPath = new Map<string, Cause[]>();
  private readonly causesByName = new Map<string, Cause[]>();
  private readonly impactByCause = new Map<Cause, Impact>();
  private readonly impact: Impact;
  private readonly candidates: Candidates;

  constructor(
    private readonly sides: Sides,
    private readonly edits: Edits,
    private readonly causes: Cause[],
    clues: Clues,
  ) {
    for (const cause of causes) {
      append(this.causesByName, cause.name, cause);
      for (const path of cause.paths) append(this.causesByPath, path, cause);
    }
    this.impact = this.impactOf(causes);
    this.candidates = new Candidates(sides, this.impact, causes, this.causesByPath, clues);
  }

  run(): Outcome {
    const { sides, candidates } = this;
    const outcome: Outcome = { staleCallers: [], unchecked: [] };
    const ambient = this.impact.ambientFiles();
    for (const paths of candidates.groups) {
      const now = new OwnProgram(sides, sides.target, paths, ambient);
      // Of the same files: any of them may add to a module or to the global scope.
      const before = once(() => new OwnProgram(sides, this.reverted(), paths, ambient));
      const oldPaths = paths.map((path) => sides.oldPath(path));
      const base = once(() => new OwnProgram(sides, sides.base, oldPaths, ambient));
      for (const path of paths)
        if (candidates.narrowing && outcome.staleCallers.length > 0 && now.work() > ENOUGH_WORK)
          outcome.unchecked.push(path);
        else outcome.staleCallers.push(...this.check(path, { now, before, base }));
    }
    return outcome;
  }

  private check(path: string, { now, before, base }: Programs): StaleCaller[] {
    const uses = this.candidates.statementsIn(now.file(path)!, path);
    const errors = this.errorsOf(now, path, [...uses.keys()]);
    if (errors.length === 0) return [];

    const lost = this.candidates.lostNames(path);
    const stale = errors.filter(({ node }) => ts.isIdentifier(node) && lost.has(node.text));
    const isReverted = this.isReverted(path);
    // What was not checked before, as when it moves to TypeScript, was not known to compile.
    const wasChecked = isChecked(this.sides.base, this.sides.oldPath(path));
    if (wasChecked || !isReverted) stale.push(...this.absentFrom(before(), path, errors));
    if (wasChecked && !isReverted && this.sides.differs(path)) {
      const rebound = new Set([
        ...this.candidates.formerNames(path).keys(),
        ...changedImports(this.sides, path).added.map(({ local }) => local),
      ]);
      const rest = errors.filter((error) => !stale.includes(error));
      stale.push(...errorsOfReboundNames(this.sides, path, rebound, rest, base));
    }
    const firstOnEachLine = new Map<number, CompileError>();
    for (const error of withUsesOfBrokenImports(now, stale))
      remember(firstOnEachLine, error.place.line, () => error);
    return [...firstOnEachLine.values()].map((error) =>
      this.describe(error, uses.get(error.statement)!),
    );
  }

  private errorsOf(program: OwnProgram, path: string, statements: ts.Node[]): CompileError[] {
    return program
      .errors(path, statements)
      .filter(
        (error) =>
          !this.isUnrelated(error) &&
          !(UNKNOWN_PROPERTY.includes(error.code) && program.hasUnknownMembers(error.node)),
      );
  }

  /** Those of a file's errors that it does not have against the old exports. */
  private absentFrom(before: OwnProgram, path: string, errors: CompileError[]): CompileError[] {
    const oldFile = before.file(path);
    if (!oldFile) return [];
    const isReverted = this.isReverted(path);
    const lineMap = this.sides.changeAt(path)?.lineMap();
    const starts = new Set(errors.map(({ statement }) => statement.pos));
    const oldUses = [...this.candidates.statementsIn(oldFile, path).keys()].filter(
      ({ pos }) => isReverted || starts.has(pos),
    );
    const oldLineOf = (line: number): number | undefined =>
      isReverted && lineMap ? (lineMap.backward(line) ?? this.movedFrom(path, line)) : line;
    // A statement may have had its error before it came to use the export.
    const oldLines = isReverted ? errors.flatMap(({ place }) => oldLineOf(place.line) ?? []) : [];
    const imports = oldFile.statements.filter(ts.isImportDeclaration);
    const statements = unique([...oldUses, ...imports, ...statementsOn(oldFile, oldLines)]);
    const old = this.errorsOf(before, path, statements);
    const isAdded = (line: number): boolean => !isReverted && !!lineMap && !lineMap.backward(line);
    return errorsCausedByChange(errors, old, before, oldLineOf, isAdded);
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

  /** An unknown name, such as a test runner's global, unless the change took that name away. */
  private isUnrelated({ code: number, message, place: { path } }: CompileError): boolean {
    if (SIDE_EFFECTS.includes(number)) return true;
    const name = /^Cannot find name '(.+?)'/.exec(message)?.[1];
    if (
      name === undefined ||
      this.impact.globals.has(name) ||
      this.candidates.lostNames(path).has(name)
    )
      return false;
    return !this.edits.declarations.get(path)?.has(name);
  }

  private describe(error: CompileError, origins: string[]): StaleCaller {
    const { place, node, statement, code: number } = error;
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
    const name = code(
      cause.name === 'default'
        ? posix.basename(cause.paths.at(cause.isGone ? 0 : -1)!)
        : cause.name,
    );
    const lost = this.candidates.lostNames(place.path);
    const isReplaced = [...this.candidates.formerNames(place.path)].some(
      ([local, exported]) => exported === cause.name && !lost.has(local),
    );
    const fate = !cause.isGone ? 'changed' : isReplaced ? 'was replaced' : 'is gone';
    return {
      declarations: cause.declarations,
      observation: {
        detail: `This no longer compiles, since ${name} ${fate}: ${plainMessage(error)}`,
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
