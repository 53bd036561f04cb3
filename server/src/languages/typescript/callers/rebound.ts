import { ts } from 'ts-morph';
import type { Sides } from '../../../workspace/sides';
import { type Binding, outlineOf } from '../outline/outline';
import { positionAt } from '../parse';
import type { CompileError, OwnProgram } from '../program/own-program';
import { lineOf } from '../report/places';

/** The imports that only the base's version of a file has, and those that only the target's has. */
export function changedImports(sides: Sides, path: string): Record<'dropped' | 'added', Binding[]> {
  const olds = outlineOf(sides.base.snapshot, sides.oldPath(path)).allBindings();
  const news = outlineOf(sides.target.snapshot, path).allBindings();
  const keyOf = ({ local, imported, specifier }: Binding): string =>
    `${local} ${imported} ${specifier}`;
  const without = (some: Binding[], others: Binding[]): Binding[] => {
    const keys = new Set(others.map(keyOf));
    return some.filter((binding) => !keys.has(keyOf(binding)));
  };
  return { dropped: without(olds, news), added: without(news, olds) };
}

/**
 * The errors on untouched lines that use one of the `names`, which the change gave a new meaning.
 * The old exports cannot tell whether such a line compiled, so the base itself is asked.
 *
 *     - import { tax } from './cart';
 *     + import { tax } from './prices';   // where it takes a rate
 *       tax(1);
 */
export function errorsOfReboundNames(
  sides: Sides,
  path: string,
  names: Set<string>,
  errors: CompileError[],
  base: () => OwnProgram,
): CompileError[] {
  const usesOne = (node: ts.Node): boolean | undefined =>
    ts.isIdentifier(node) ? names.has(node.text) : ts.forEachChild(node, usesOne);
  const oldLineOf = ({ place }: CompileError): number | undefined =>
    sides.changeAt(path)?.lineMap().backward(place.line);
  const suspects = errors.filter(
    (error) =>
      oldLineOf(error) && usesOne(ts.findAncestor(error.node, ts.isStatement) ?? error.statement),
  );
  if (suspects.length === 0) return [];
  const oldPath = sides.oldPath(path);
  const statements = statementsOn(
    base().file(oldPath)!,
    suspects.map((error) => oldLineOf(error)!),
  );
  const broken = base()
    .errors(oldPath, statements)
    .map(({ place }) => place.line);
  return suspects.filter((error) => !broken.includes(oldLineOf(error)!));
}

/** The top-level statements that hold one of these lines. */
export const statementsOn = (file: ts.SourceFile, lines: number[]): ts.Statement[] =>
  file.statements.filter((node) =>
    lines.some((line) => lineOf(node) <= line && line <= positionAt(file, node.end)[0]),
  );
