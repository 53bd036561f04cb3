import { ts } from 'ts-morph';
import type { Fact } from '../../../findings/finding';
import { fingerprintOf } from '../../../git/change';
import { once } from '../../../support/once';
import { listSome } from '../../../support/text';
import type { Analysis } from '../compare-exports';
import { shapesPackage } from '../exposures';
import type { Edits, Names } from '../impact/edits';
import { Impact } from '../impact/impact';
import { wordFinder } from '../impact/importers';
import { EVERYTHING, outlineOf } from '../outline/outline';
import { isJavaScript } from '../outline/statements';
import { addNew, append, remember, unique } from '../../../support/maps';
import { Workspace } from '../../../workspace/workspace';
import type { Tsconfig } from '../../../workspace/tsconfig';
import type { Claim } from '../report/changes';
import { code } from '../report/wording';
import { patched, type Sides } from '../../../workspace/sides';
import type { Cause } from './causes';
import { Callers, type CompileError } from './errors';
import { type Needles, needlesOf, statementsUsing, wordsNear } from './uses';

// Up to here every file that a changed type reaches is checked. Past it, only the statements that
// name it, or a member that holds it, are: a core type reaches nearly every line of a project.
const MOST_FILES_IN_FULL = 25;
const MOST_RELATED = 20;
// In type instantiations. Once a stale caller blocks, finding the rest is not worth a full compile.
const ENOUGH_WORK = 100_000;

interface Found {
  cause: Cause;
  fact: Fact;
}

/** Adds the uses that the change left behind, and links them with the findings that they follow from. */
export function staleCallers(
  sides: Sides,
  edits: Edits,
  causes: Cause[],
  claims: Claim[],
): Analysis {
  const search = causes.length > 0 ? new Search(sides, edits, causes) : undefined;
  const found = search?.run() ?? [];
  const byDeclaration = new Map<string, Fact[]>();
  for (const { cause, fact } of found)
    for (const key of unique(cause.declarations)) append(byDeclaration, key, fact);
  const linked = claims.map((claim) => {
    const callers =
      claim.fact.code === 'fence.compatible' && claim.member.startsWith('export ')
        ? undefined
        : byDeclaration.get(claim.declaration);
    const related = callers
      ?.slice(0, MOST_RELATED)
      .map(({ path, line, end_line, column, end_column }) => ({
        path: path!,
        line,
        end_line,
        column,
        end_column,
        note: 'This use no longer compiles.',
      }));
    return related ? { ...claim, fact: { ...claim.fact, related } } : claim;
  });
  const facts = found.map(({ fact }) => fact);
  // A finding of its own, so that overriding the others cannot pass what was never checked.
  if (search?.unchecked.length)
    facts.push({
      code: 'fence.stale_caller',
      detail: `The search for stale callers stopped early, before ${listSome(search.unchecked)}. Mend those reported, and check again.`,
      identity: fingerprintOf(sides.files),
    });
  return { claims: linked, facts };
}

class Search {
  readonly unchecked: string[] = [];
  private readonly causesByPath = new Map<string, Cause[]>();
  private readonly causesByName = new Map<string, Cause[]>();
  private readonly reaches = new Map<Cause, Impact>();
  private readonly impact: Impact;
  /** The target as it would be had these exports not changed. */
  private readonly reverted: Workspace;

  constructor(
    private readonly sides: Sides,
    private readonly edits: Edits,
    private readonly causes: Cause[],
  ) {
    for (const cause of causes) {
      append(this.causesByName, cause.name, cause);
      for (const path of cause.paths) append(this.causesByPath, path, cause);
    }
    this.impact = this.spread(causes);
    const { base, target } = sides;
    const undone = sides.files.filter(
      ({ status, path }) =>
        status === 'deleted' || shapesPackage(target, path) || this.causesByPath.has(path),
    );
    const swaps = new Map(
      undone
        .filter(({ status }) => status !== 'added')
        .flatMap(({ oldPath, path }) => [
          [oldPath, oldPath],
          [path, oldPath],
        ]),
    );
    this.reverted = new Workspace(patched(target.snapshot, base.snapshot, swaps));
  }

  run(): Found[] {
    const { target, checkpoint } = this.sides;
    const reached = unique([...this.impact.uses.keys(), ...this.causesByPath.keys()])
      .filter((path) => target.isCompilable(path) && !target.isFixture(path))
      .sort();
    const words =
      reached.length > MOST_FILES_IN_FULL
        ? wordsNear(this.sides, this.impact, this.causes)
        : undefined;
    // A member is used only where a value of its type was come by.
    const sources =
      words &&
      wordsNear(
        this.sides,
        this.impact,
        this.causes.map((cause) => ({ ...cause, words: undefined })),
      );
    const finders = [words, sources].flatMap((each) =>
      each ? [wordFinder(new Set(each.keys()))] : [],
    );
    const isNameless = this.causes.some(({ isGone, name }) => isGone || name === 'default');

    const groups = new Map<Tsconfig, string[]>();
    for (const path of reached) {
      const config = target.tsconfigs.governing(path);
      const text = target.snapshot.read(path)!;
      const isChecked =
        !isJavaScript(path) || config.options.checkJs === true || text.includes('@ts-check');
      const mayUse = isNameless || finders.every((holdsWord) => holdsWord(text));
      if (isChecked && mayUse && this.needles(path, words).size > 0) append(groups, config, path);
    }
    const ambient = this.impact.ambientFiles();
    const found: Found[] = [];
    for (const [config, paths] of groups) {
      const callers = new Callers(this.sides, target, config, paths, ambient);
      // The same files as before: any of them may add to a module or to the global scope.
      const before = once(() => new Callers(this.sides, this.reverted, config, paths, ambient));
      for (const path of paths) {
        if (words && found.length > 0 && callers.work() > ENOUGH_WORK) {
          this.unchecked.push(path);
          continue;
        }
        const uses = statementsUsing(callers.file(path)!, this.needles(path, words));
        const errors = callers
          .errors(path, [...uses.keys()])
          .filter((error) => !this.isUnrelated(path, error));
        for (const error of errors.length > 0 ? this.newAmong(before(), path, errors) : [])
          found.push(this.report(path, error, uses.get(error.statement)!));
      }
    }
    return found;
  }

  private spread(causes: Cause[]): Impact {
    const seeds: Names = new Map();
    for (const { paths, name } of causes.filter(({ isAmbient }) => !isAmbient))
      for (const path of paths)
        addNew(
          seeds,
          path,
          this.edits.exports.get(path)?.has(EVERYTHING) ? [name, EVERYTHING] : [name],
        );
    const impact = new Impact(this.sides, this.edits);
    impact.spread(
      seeds,
      unique(causes.filter(({ isAmbient }) => isAmbient).flatMap(({ paths }) => paths)),
    );
    return impact;
  }

  /** An unknown name, such as a test runner's global, unless the change took that name away. */
  private isUnrelated(path: string, { message }: CompileError): boolean {
    const name = /^Cannot find name '(.+?)'/.exec(message)?.[1];
    if (name === undefined) return false;
    return !this.impact.globals.has(name) && !this.edits.declarations.get(path)?.has(name);
  }

  private needles(path: string, near?: Needles): Needles {
    const { base, target } = this.sides;
    const needles = needlesOf(outlineOf(target.snapshot, path), this.impact.uses.get(path) ?? []);
    const own = this.causesByPath.get(path) ?? [];
    if (near && needles.size + own.length > 0) {
      for (const [word, name] of needles)
        if (name !== EVERYTHING && !near.has(name)) needles.delete(word);
      for (const [word, name] of near) needles.set(word, name).set(`.${word}`, name);
    }
    for (const { name, paths, words = [] } of own) {
      needles.set(outlineOf(base.snapshot, paths[0]!).exports.get(name)?.local ?? name, name);
      // A class uses its own members without naming itself.
      for (const word of words) needles.set(`.${word}`, name);
    }
    return needles;
  }

  /** The errors that the same code does not have against the old exports, one for each line. */
  private newAmong(before: Callers, path: string, errors: CompileError[]): CompileError[] {
    const file = before.file(path);
    if (!file) return [];
    const change = this.sides.changeAt(path);
    const isReverted = this.causesByPath.has(path);
    const oldLines = file.text.split('\n').map((line) => line.trim());
    const oldLineOf = ({ place: { line }, statement }: CompileError): number | undefined => {
      if (!isReverted || !change) return line;
      const text = statement.getSourceFile().text.split('\n')[line - 1]!.trim();
      return change.lineMap().backward(line) ?? (oldLines.indexOf(text) + 1 || undefined);
    };
    const candidates = errors.flatMap((error) => {
      const line = oldLineOf(error);
      return line === undefined ? [] : [{ error, line }];
    });
    const imports = file.statements.filter(ts.isImportDeclaration);
    const statements = candidates.flatMap(
      ({ error, line }) => statementAt(file, line, error.statement) ?? [],
    );
    const known = before
      .errors(path, unique([...statements, ...imports]))
      .filter((error) => !this.isUnrelated(path, error));

    // An error that both sides have, such as a missing test runner, says nothing about the line.
    const isSame = (old: CompileError, { error, line }: (typeof candidates)[number]): boolean =>
      old.place.line === line &&
      old.code === error.code &&
      (old.message === error.message || old.place.column === error.place.column);
    const own = known.filter((old) => !candidates.some((each) => isSame(old, each)));
    // New code that needs a new export never compiled, whatever else it uses.
    const lacking = own.filter(
      (old) =>
        ts.isImportDeclaration(old.statement) &&
        !isReverted &&
        change &&
        !change.lineMap().backward(old.place.line),
    );
    const newNames = wordFinder(
      new Set(
        lacking.map(({ place }) =>
          file.text.split('\n')[place.line - 1]!.slice(place.column - 1, place.end_column - 1),
        ),
      ),
    );
    const fresh = candidates.filter(
      (each) =>
        !known.some((old) => isSame(old, each)) &&
        !own.some(
          ({ place }) =>
            place.line === each.line && !lacking.some((other) => other.place === place),
        ) &&
        (ts.isImportDeclaration(each.error.statement) || !newNames(each.error.statement.getText())),
    );
    return [
      ...new Map(fresh.toReversed().map(({ error }) => [error.place.line, error])).values(),
    ].reverse();
  }

  private report(
    path: string,
    { place, message, statement, code: number }: CompileError,
    origins: string[],
  ): Found {
    const lines = statement.getSourceFile().text.split('\n');
    const line = lines[place.line - 1]!;
    const words = [line.slice(place.column - 1), line, statement.getText()].map(
      (text) => text.match(/[\w$]+/g) ?? [],
    );
    const isReached = (cause: Cause): boolean =>
      cause.paths.includes(path) ||
      remember(this.reaches, cause, () => this.spread([cause])).uses.has(path);
    const named = unique([
      ...words[0]!.slice(0, 1),
      ...words[1]!,
      ...origins,
      ...words[2]!,
    ]).flatMap((name) => this.causesByName.get(name) ?? []);
    const cause =
      named.length === 1
        ? named[0]!
        : ([...named, ...this.causes.slice(0, MOST_RELATED)].find(isReached) ?? this.causes[0]!);
    const fact: Fact = {
      code: 'fence.stale_caller',
      detail: `This no longer compiles, since ${code(cause.name)} ${cause.isGone ? 'is gone' : 'changed'}: ${message.replace(/(?<![.?])$/, '.')}`,
      ...place,
      symbol: cause.name,
      related: [
        {
          ...cause.place,
          note: `${code(cause.name)} ${cause.isGone ? 'was' : 'is declared'} here.`,
        },
      ],
      identity: `${cause.name} ${number} ${line.replace(/\s+/g, '')}`,
    };
    return { cause, fact };
  }
}

/** The statement of the old text that stands for `like`, around a line. */
function statementAt(file: ts.SourceFile, line: number, like: ts.Node): ts.Node | undefined {
  const starts = file.getLineStarts();
  const [start, end] = [starts[line - 1]!, starts[line] ?? file.end];
  const found: ts.Node[] = [];
  const visit = (node: ts.Node): void => {
    if (node.end <= start || node.getStart(file, true) >= end) return;
    if (ts.isStatement(node) && !ts.isBlock(node)) found.push(node);
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(file, visit);
  return found.find((node) => node.getText() === like.getText()) ?? found[0];
}
