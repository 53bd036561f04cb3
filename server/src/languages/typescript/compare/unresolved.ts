import { ts } from 'ts-morph';
import { type Checker, isUnresolved, objectFlagsOf } from '../internals';
import { bothDirections, unsure, enter, type Position } from './difference';
import { operandsOf } from './shapes';
import { mentionedSymbols } from './symbols';
import type { Walk } from './walk';

// A type from a dependency that is not installed is known only by how it is written.

/** A union with an unresolved member keeps nothing of itself, so two of them look identical. */
export function holdsUnresolved(checker: Checker, type: ts.Type, depth = 0): boolean {
  if (isUnresolved(type)) return !type.aliasSymbol;
  if (depth > 2) return false;
  const parts =
    objectFlagsOf(type) & ts.ObjectFlags.Reference
      ? checker.getTypeArguments(type as ts.TypeReference)
      : (type.aliasTypeArguments ?? operandsOf(type));
  return parts.some((part) => holdsUnresolved(checker, part, depth + 1));
}

/** `Partial<Absent>` is `Absent` itself to the compiler. */
export const isWrapped = (type: ts.Type, { trail }: Position): boolean =>
  isUnresolved(type) &&
  [trail.at(-1)?.before, trail.at(-1)?.after].some(
    (node) => (writtenTypeOf(node) as ts.TypeReferenceNode | undefined)?.typeArguments,
  );

function declarationsAt({ unit }: Walk, { trail }: Position): (ts.Node | undefined)[] {
  const step = trail.findLast((each) => each.before ?? each.after);
  return step
    ? [step.before, step.after]
    : [unit.before, unit.after].map(({ declarations }) => declarations?.[0]);
}

export function compareUnresolved(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const { checker } = walk;
  if (!isUnresolved(before) || !isUnresolved(after)) return walk.note('unresolved', at);
  if (!before.aliasSymbol || !after.aliasSymbol) return compareSpelling(walk, at);
  const near = declarationsAt(walk, at);
  const [oldName, newName] = [before, after].map((type, side) =>
    originOf(checker, checker.getFullyQualifiedName(type.aliasSymbol!), near[side]),
  );
  const [olds = [], news = []] = [before.aliasTypeArguments, after.aliasTypeArguments];
  if (oldName !== newName || olds.length !== news.length) return walk.note('unresolved', at);
  olds.forEach((old, index) =>
    walk.compare(old, news[index]!, unsure(bothDirections(enter(at, { kind: 'argument', index })))),
  );
}

export function compareSpelling(walk: Walk, at: Position): void {
  const [old, now] = declarationsAt(walk, at).map(writtenTypeOf);
  if (old && now && old !== now) compareWritten(walk, partsOf(old), partsOf(now), at);
}

/** The type in `const a: Type`, or in `const a = value as Type`. */
function writtenTypeOf(node?: ts.Node): ts.TypeNode | undefined {
  const { type, initializer } = (node ?? {}) as Partial<ts.VariableDeclaration>;
  return type ?? (initializer && ts.isAsExpression(initializer) ? initializer.type : undefined);
}

const partsOf = (node: ts.TypeNode): ts.TypeNode[] =>
  ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node) ? [...node.types] : [node];

/** Vue gives `any` for a prop like `{ type: Object as PropType<Absent> }`, whatever `Absent` is. */
export function comparePropTypes(walk: Walk, at: Position): void {
  const [olds = [], news = []] = declarationsAt(walk, at).map((node) => {
    const value = node && ts.isPropertyAssignment(node) ? node.initializer : undefined;
    const holders = value && ts.isObjectLiteralExpression(value) ? value.properties : [node];
    return [...holders]
      .flatMap((holder) => writtenTypeOf(holder) ?? [])
      .filter(
        (type) =>
          ts.isTypeReferenceNode(type) &&
          type.typeArguments?.some((argument) =>
            isUnresolved(walk.checker.getTypeFromTypeNode(argument)),
          ),
      );
  });
  if (olds.length > 0 && news.length > 0) compareWritten(walk, olds, news, at);
}

/** What a class or an interface extends, and the compiler cannot find. */
export const unknownBasesOf = (checker: Checker, { symbol }: Partial<ts.Type>): ts.TypeNode[] =>
  (symbol?.declarations ?? [])
    .flatMap((node) => (node as ts.ClassDeclaration).heritageClauses ?? [])
    .flatMap(({ token, types }) => (token === ts.SyntaxKind.ExtendsKeyword ? types : []))
    .filter((base) => isUnresolved(checker.getTypeAtLocation(base)));

/** The parts of a union or an intersection, or the bases of a type, in any order. */
export function compareWritten(
  walk: Walk,
  olds: ts.TypeNode[],
  news: ts.TypeNode[],
  at: Position,
): void {
  const { checker } = walk;
  const [before, after] = [olds, news].map(
    (nodes) => new Map(nodes.map((node) => [spelling(checker, node), node])),
  );
  if (before!.size !== after!.size || [...before!.keys()].some((text) => !after!.has(text)))
    return walk.note('unresolved', at);
  for (const [text, old] of before!) followOwnTypes(walk, old, after!.get(text)!, at);
}

/** `Partial<Absent & Options>` keeps nothing of `Options`, which may have changed all the same. */
function followOwnTypes(walk: Walk, old: ts.Node, now: ts.Node, at: Position): void {
  const { checker, pairing } = walk;
  const [olds, news] = [old, now].map((node) => mentionedSymbols(checker, node));
  const isName = ts.isTypeReferenceNode(old) && !old.typeArguments;
  const place = unsure(isName ? at : bothDirections(at));
  for (const before of olds!) {
    const after = news!.find((each) => pairing.arePaired(before, each));
    if (!after || pairing.areUntouched(before, after)) continue;
    const meaning = before.flags & after.flags & ts.SymbolFlags.Type ? 'type' : 'value';
    walk.edges.push({ unit: pairing.unit(meaning, before, after), at: place });
  }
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
