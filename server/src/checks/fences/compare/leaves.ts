import { ts } from 'ts-morph';
import { type Checker, instantiate, isUnresolved } from '../compiler/internals';
import { capped, COMPATIBLE, enter, type Position } from './difference';
import { typeSymbolsOf } from './named';
import type { Walk } from './walk';

/** Asks the compiler whether old values fit the new type, and new values the old one. */
export function assignability(
  walk: Walk,
  before: ts.Type,
  after: ts.Type,
  at: Position,
): { oldFits: boolean; newFits: boolean } {
  const { checker, pairing } = walk;
  const now = instantiate(checker, after, at.twins);
  // The declaration being compared must not be taken for its successor.
  const isOwn = typeSymbolsOf(before).includes(walk.unit.before) && at.trail.length === 0;
  const translated = before.isUnion()
    ? checker.getUnionType(before.types.map((member) => pairing.translate(member)))
    : isOwn
      ? before
      : pairing.translate(before);
  const olds = translated === before ? [before] : [translated, before];
  return {
    oldFits: olds.some((old) => checker.isTypeAssignableTo(old, now)),
    newFits: olds.some((old) => checker.isTypeAssignableTo(now, old)),
  };
}

export function compareLeaves(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  if (areSameUnit(before, after)) return;
  const types = { before, after };
  if (at.isConstant && isRevalued(walk.checker, before, after))
    return walk.note('revalued', at, types);
  const { oldFits, newFits } = assignability(walk, before, after, at);
  // Nobody could use the `void` that was handed out.
  if (before.flags & ts.TypeFlags.Void)
    walk.note(oldFits ? 'widened' : 'changed', at, { ...types, out: COMPATIBLE });
  else if (after.flags & ts.TypeFlags.Void && at.trail.at(-1)?.kind === 'return')
    walk.note('widened', at, {
      ...types,
      ...(before.flags & ts.TypeFlags.Undefined ? { out: COMPATIBLE } : {}),
    });
  else if (oldFits) walk.note(newFits ? 'equivalent' : 'widened', at, types);
  else walk.note(newFits ? 'narrowed' : 'changed', at, types);
}

/** Each side has its own copy of an enum member and of a unique symbol. */
export function unitKey(type: ts.Type): string | undefined {
  if (type.flags & ts.TypeFlags.UniqueESSymbol) return `symbol ${type.symbol.name}`;
  if (type.flags & ts.TypeFlags.Undefined) return 'undefined';
  if (type.flags & ts.TypeFlags.Null) return 'null';
  if (type.flags & ts.TypeFlags.Never) return 'never';
  if (!(type.flags & ts.TypeFlags.EnumLike) || type.isUnion()) return undefined;
  return `enum ${type.symbol.name} ${JSON.stringify((type as ts.LiteralType).value)}`;
}

const areSameUnit = (before: ts.Type, after: ts.Type): boolean =>
  unitKey(before) !== undefined && unitKey(before) === unitKey(after);

/** Whether a literal became another value of its kind, or just that kind. */
export function isRevalued(checker: Checker, before: ts.Type, after: ts.Type): boolean {
  if (checker.isTupleType(before)) return checker.isTupleType(after) || checker.isArrayType(after);
  const kindOf = (type: ts.Type): string =>
    checker.typeToString(checker.getBaseTypeOfLiteralType(type));
  return (before.flags & ts.TypeFlags.Freshable) !== 0 && kindOf(before) === kindOf(after);
}

/** A type from a dependency that is not installed is known only by how it is written. */
export function compareUnresolved(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const { checker } = walk;
  const step = at.trail.findLast((each) => each.before ?? each.after);
  const holders = step
    ? [step.before, step.after]
    : [walk.unit.before, walk.unit.after].map(({ declarations }) => declarations?.[0]);
  const types = { before, after };
  if (!isUnresolved(before) || !isUnresolved(after)) return walk.note('unresolved', at, types);

  if (before.aliasSymbol && after.aliasSymbol) {
    const [oldName, newName] = [before, after].map((type, side) =>
      originOf(checker, checker.getFullyQualifiedName(type.aliasSymbol!), holders[side]),
    );
    const [olds = [], news = []] = [before.aliasTypeArguments, after.aliasTypeArguments];
    if (oldName !== newName || olds.length !== news.length)
      return walk.note('unresolved', at, types);
    return olds.forEach((old, index) =>
      walk.compare(old, news[index]!, {
        ...capped(enter(at, { kind: 'argument', index })),
        polarity: 0,
      }),
    );
  }
  // A union or an intersection with such a member keeps nothing of the others.
  const [oldNode, newNode] = holders.map((holder) => (holder as ts.HasType | undefined)?.type);
  if (!oldNode || !newNode) return;
  if (spelling(checker, oldNode) !== spelling(checker, newNode))
    return walk.note('unresolved', at, types);
  const [olds, news] = [oldNode, newNode].map((node) => resolvedParts(checker, node));
  if (oldNode.getText() === newNode.getText() && olds!.length === news!.length)
    olds!.forEach((old, index) => walk.compare(old, news![index]!, capped(at)));
}

function resolvedParts(checker: Checker, node: ts.TypeNode): ts.Type[] {
  if (!ts.isUnionTypeNode(node) && !ts.isIntersectionTypeNode(node)) return [];
  return node.types
    .map((part) => checker.getTypeFromTypeNode(part))
    .filter((type) => !isUnresolved(type));
}

/** The module and export that a name was imported from, so that a local alias makes no difference. */
function originOf(checker: Checker, name: string, near?: ts.Node): string {
  const [head = '', ...rest] = name.split('.');
  const symbol = near && checker.resolveName(head, near, ts.SymbolFlags.All, false);
  const declaration = symbol?.declarations?.[0];
  const specifier = ts.findAncestor(declaration, ts.isImportDeclaration)?.moduleSpecifier;
  if (declaration && ts.isTypeParameterDeclaration(declaration)) return 'a type parameter';
  if (!declaration || !specifier || !ts.isStringLiteral(specifier)) return name;
  const imported = ts.isImportSpecifier(declaration)
    ? [(declaration.propertyName ?? declaration.name).text]
    : [];
  return [specifier.text.replace(/^node:|^\..*\//, ''), ...imported, ...rest].join('.');
}

function spelling(checker: Checker, node: ts.Node): string {
  if (ts.isParenthesizedTypeNode(node)) return spelling(checker, node.type);
  if (ts.isLiteralExpression(node)) return JSON.stringify(node.text);
  if (ts.isIdentifier(node) && ts.isParameter(node.parent)) return '';
  if (ts.isEntityName(node)) return originOf(checker, node.getText(), node);
  const parts: string[] = [];
  ts.forEachChild(node, (child) => void parts.push(spelling(checker, child)));
  const isUnordered =
    ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node) || ts.isTypeLiteralNode(node);
  return `${node.kind}(${(isUnordered ? parts.sort() : parts).join()})`;
}
