import { ts } from 'ts-morph';
import { placeOf } from '../parse';
import type { CompileError, OwnProgram } from '../program/own-program';

const WRONG_ARGUMENT_COUNT = [2554, 2555, 2575];

/**
 * The errors of a file that the changed exports are to blame for. `old` are the errors of the same
 * code against the old exports, and `oldLineOf` finds a line in the text that `before` compiled.
 */
export function errorsCausedByChange(
  errors: CompileError[],
  old: CompileError[],
  before: OwnProgram,
  oldLineOf: (line: number) => number | undefined,
  isAddedLine: (line: number) => boolean,
): CompileError[] {
  // An error that both sides have, such as a missing test runner, says nothing about its line.
  const isSame = (was: CompileError, now: CompileError): boolean =>
    was.place.line === oldLineOf(now.place.line) &&
    was.code === now.code &&
    (was.message === now.message || was.place.column === now.place.column);
  const onlyOld = old.filter((was) => !errors.some((now) => isSame(was, now)));

  // The old lib has no `fresh`, so it cannot tell whether `parse` is to blame:
  //   import { parse, fresh } from './lib';   // added
  //   parse(fresh);
  const newImports = onlyOld.filter(
    ({ statement, place }) => ts.isImportDeclaration(statement) && isAddedLine(place.line),
  );
  const newUses = newImports.flatMap((error) => usesOfImport(before, error));
  const brokenLines = onlyOld
    .filter((was) => !newImports.includes(was))
    .map(({ place }) => place.line);

  return errors.filter((now) => {
    const line = oldLineOf(now.place.line);
    if (line === undefined || brokenLines.includes(line) || old.some((was) => isSame(was, now)))
      return false;
    // A call has too few or too many arguments whatever their types are.
    const call = WRONG_ARGUMENT_COUNT.includes(now.code)
      ? ts.findAncestor(now.node, ts.isCallOrNewExpression)
      : undefined;
    const { pos, end } = call?.expression ?? now.statement;
    return !newUses.some((use) => pos <= use.pos && use.end <= end);
  });
}

/**
 * The compiler marks only the import of a name that is gone, yet each use has to be mended.
 *
 *     import { total } from './cart';   // the error
 *     total(prices);                    // added here
 */
export function withUsesOfBrokenImports(
  program: OwnProgram,
  errors: CompileError[],
): CompileError[] {
  return errors.flatMap((error) => [
    error,
    ...usesOfImport(program, error).map((node) => ({
      ...error,
      place: placeOf(node.getSourceFile(), error.place.path, node.getStart(), node.end),
    })),
  ]);
}

/** Where its file uses the imported name that an error is reported at. */
function usesOfImport(program: OwnProgram, error: CompileError): ts.Node[] {
  const imported = ts.findAncestor(
    error.node,
    (node) => ts.isImportSpecifier(node) || ts.isImportClause(node),
  );
  return imported?.name ? program.referencesTo(imported.name) : [];
}
