import { ts } from 'ts-morph';
import { partOfSignature } from '../internals';
import { pathOf } from '../parse';
import {
  bothDirections,
  onlyBy,
  unsure,
  enter,
  pairingTypeParameters,
  type Position,
  reversed,
  withPolarity,
} from './difference';
import { isForeign, resolveAlias } from './symbols';
import { isComputed, varianceOf } from './variance';
import type { Walk } from './walk';

const { TupleType, RestType, ParenthesizedType, UnionType, IntersectionType } = ts.SyntaxKind;
/** Their parts flow as they do. */
const LISTS = [TupleType, RestType, ParenthesizedType, UnionType, IntersectionType];

/** The header of a generic signature whose every type is written out. */
function headerOf({ declaration, typeParameters }: ts.Signature): string | undefined {
  if (
    !declaration ||
    !typeParameters ||
    ts.isJSDocSignature(declaration) ||
    !declaration.typeParameters
  )
    return undefined;
  if (
    !declaration.type ||
    ts.isTypePredicateNode(declaration.type) ||
    pathOf(declaration) === undefined
  )
    return undefined;
  if (!declaration.parameters.every(({ type }) => type)) return undefined;
  return declaration
    .getSourceFile()
    .text.slice(declaration.typeParameters.pos, declaration.type.end);
}

/**
 * A generic signature that was not edited can differ only where it names something that was.
 * Following just those names spares instantiating the rest, which is most of the work in a
 * library of heavy types. False where the signatures have to be compared in full.
 *
 *     function get<K>(key: K, options: Options): Heavy<K>;   // only `Options` was edited
 */
export function compareUnedited(
  walk: Walk,
  old: ts.Signature,
  now: ts.Signature,
  outer: Position,
): boolean {
  const header = headerOf(old);
  if (header === undefined || header !== headerOf(now)) return false;
  const { checker, pairing } = walk;
  const [was, is] = [old.declaration, now.declaration] as ts.SignatureDeclaration[] as [
    ts.SignatureDeclaration,
    ts.SignatureDeclaration,
  ];
  const at = pairingTypeParameters(outer, old.typeParameters!, now.typeParameters!);
  const own = new Set(was.typeParameters!.map(({ name }) => name.text));
  /** Whether an outer type parameter, or `this`, stands for something else than its twin. */
  const isFilled = (before: ts.Node, after: ts.Node): boolean => {
    const [a, b] = [
      partOfSignature(checker, old, before as ts.TypeNode),
      partOfSignature(checker, now, after as ts.TypeNode),
    ];
    const twin = at.typeParameterPairs.targets[at.typeParameterPairs.sources.lastIndexOf(b)];
    return (
      a !== b &&
      (twin
        ? twin !== a
        : !a.isTypeParameter() || !b.isTypeParameter() || at.addedTypeArguments.sources.includes(b))
    );
  };
  const symbolsAt = (...names: ts.Node[]): (ts.Symbol | undefined)[] =>
    names
      .map((name) => checker.getSymbolAtLocation(name))
      .map((symbol) => symbol && resolveAlias(checker, symbol));

  const mayDiffer = (before: ts.Node, after: ts.Node): boolean => {
    if (
      ts.isTypeQueryNode(before) ||
      ts.isImportTypeNode(before) ||
      ts.isComputedPropertyName(before)
    )
      return true;
    if (before.kind === ts.SyntaxKind.ThisType) return isFilled(before, after);
    if (ts.isTypeReferenceNode(before) && !own.has(before.typeName.getText())) {
      const [a, b] = symbolsAt(before.typeName, (after as ts.TypeReferenceNode).typeName);
      if (!a || !b || checker.isUnknownSymbol(a)) return true;
      if (
        a.flags & ts.SymbolFlags.TypeParameter
          ? isFilled(before, after)
          : !pairing.areUntouched(a, b)
      )
        return true;
    }
    const others = childrenOf(after);
    return childrenOf(before).some((child, index) => mayDiffer(child, others[index]!));
  };

  const follow = (
    before: ts.TypeNode | undefined,
    after: ts.TypeNode | undefined,
    place: Position,
  ): void => {
    if (!before || !after || !mayDiffer(before, after)) return;
    const [olds, news] = [before, after].map((node) => childrenOf(node).filter(ts.isTypeNode)) as [
      ts.TypeNode[],
      ts.TypeNode[],
    ];
    if (LISTS.includes(before.kind))
      return olds.forEach((part, index) => follow(part, news[index], place));
    const isUse = ts.isTypeReferenceNode(before) && olds.length > 0;
    const [a, b] = isUse
      ? symbolsAt(before.typeName, (after as ts.TypeReferenceNode).typeName)
      : [];
    const [oldCount, newCount] = [a, b].map(
      (symbol) =>
        symbol && checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(symbol)?.length,
    );
    if (
      !a ||
      !b ||
      isForeign(a) ||
      !pairing.arePaired(a, b) ||
      isComputed(checker, a) ||
      isComputed(checker, b) ||
      oldCount !== newCount
    )
      return walk.compare(
        partOfSignature(checker, old, before),
        partOfSignature(checker, now, after),
        place,
      );
    if (!pairing.areUntouched(a, b))
      walk.edges.push({ unit: pairing.unit('type', a, b), at: place });
    olds.forEach((part, index) => {
      const variance = varianceOf(checker, b, index);
      const inside = enter(place, { kind: 'argument', index });
      follow(
        part,
        news[index],
        variance === undefined ? unsure(bothDirections(inside)) : withPolarity(inside, variance),
      );
    });
  };

  was.typeParameters!.forEach((before, index) => {
    const after = is.typeParameters![index]!;
    const place = enter(at, {
      kind: 'typeParameter',
      index,
      name: before.name.text,
      before,
      after,
    });
    follow(before.constraint, after.constraint, {
      ...reversed(place),
      allowsExtraProperties: true,
    });
    follow(before.default, after.default, onlyBy('none', place));
  });
  const skipped = old.thisParameter ? 1 : 0;
  was.parameters.forEach((before, position) => {
    const after = is.parameters[position]!;
    const step = {
      index: position - skipped,
      name: ts.isIdentifier(after.name) ? after.name.text : '',
      before,
      after,
    };
    follow(
      before.type,
      after.type,
      reversed(enter(at, { kind: position < skipped ? 'this' : 'parameter', ...step })),
    );
  });
  follow(was.type, is.type, enter(at, { kind: 'return', before: was, after: is }));
  return true;
}

function childrenOf(node: ts.Node): ts.Node[] {
  const children: ts.Node[] = [];
  ts.forEachChild(node, (child) => void children.push(child));
  return children;
}
