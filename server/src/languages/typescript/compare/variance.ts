import { ts } from 'ts-morph';
import { remember } from '../../../support/maps';
import type { Checker } from '../internals';
import type { Polarity } from './difference';
import { modifiersOf, resolveAlias } from './symbols';

type Variance = Polarity | undefined;

const variances = new WeakMap<Checker, Map<ts.Symbol, Map<number, Variance>>>();
const computed = new WeakMap<Checker, Map<ts.Symbol, boolean>>();

/** Which way a generic type passes its argument on. Undefined where it only computes with it. */
export function varianceOf(checker: Checker, symbol: ts.Symbol, index: number): Variance {
  const bySymbol = remember(variances, checker, () => new Map<ts.Symbol, Map<number, Variance>>());
  const known = remember(bySymbol, symbol, () => new Map<number, Variance>());
  return remember(known, index, () => {
    // A use inside the type's own declaration adds nothing to what the other uses show.
    known.set(index, undefined);
    const uses = new Set<Polarity | 'method'>();
    for (const declaration of symbol.declarations ?? []) {
      const parameter = (declaration as ts.InterfaceDeclaration).typeParameters?.[index];
      const stated = modifiersOf(parameter) & (ts.ModifierFlags.In | ts.ModifierFlags.Out);
      if (stated)
        return stated & ts.ModifierFlags.In ? (stated & ts.ModifierFlags.Out ? 0 : -1) : 1;
      if (parameter) collectUses(checker, declaration, parameter.name.text, uses);
    }
    // Like the compiler, let `push(item: T)` not make an array invariant.
    if (uses.has(0) || (uses.has(1) && uses.has(-1))) return 0;
    if (uses.has(1)) return 1;
    return uses.size > 0 ? -1 : undefined;
  });
}

function collectUses(
  checker: Checker,
  declaration: ts.Node,
  name: string,
  uses: Set<Polarity | 'method'>,
): void {
  const visit = (node: ts.Node, polarity: Polarity, isInMethod: boolean): void => {
    const inside = (child: ts.Node, by: Polarity = 1, method = isInMethod): void =>
      visit(child, (polarity * by || 0) as Polarity, method);
    if (
      ts.isBlock(node) ||
      ts.isTypeParameterDeclaration(node) ||
      ts.isConstructorDeclaration(node)
    )
      return;
    // The compiler relates a property by what reading it gives.
    if (ts.isSetAccessor(node)) return;
    if (ts.isClassElement(node) && modifiersOf(node) & ts.ModifierFlags.Static) return;
    if (ts.isConditionalTypeNode(node))
      return [node.trueType, node.falseType].forEach((branch) => inside(branch));
    if (ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.KeyOfKeyword) return;
    if (ts.isParameter(node)) {
      const isMethod = ts.isMethodSignature(node.parent) || ts.isMethodDeclaration(node.parent);
      return node.type && inside(node.type, -1, isInMethod || isMethod);
    }
    if (!ts.isTypeReferenceNode(node) && !ts.isExpressionWithTypeArguments(node))
      return ts.forEachChild(node, (child) => void inside(child));

    const reference = ts.isTypeReferenceNode(node) ? node.typeName : node.expression;
    if (ts.isIdentifier(reference) && reference.text === name)
      uses.add(isInMethod && polarity !== 1 ? 'method' : polarity);
    node.typeArguments?.forEach((argument, index) => {
      if (!argument.getText().includes(name)) return;
      const symbol = checker.getSymbolAtLocation(reference);
      const variance = symbol && varianceOf(checker, resolveAlias(checker, symbol), index);
      if (variance !== undefined) inside(argument, variance);
    });
  };
  ts.forEachChild(declaration, (child) => visit(child, 1, false));
  if (!ts.isClassLike(declaration)) return;
  // `constructor(readonly value: T)` declares a property.
  for (const parameter of declaration.members.find(ts.isConstructorDeclaration)?.parameters ?? [])
    if (parameter.type && parameter.modifiers) visit(parameter.type, 1, false);
}

/** Whether an alias derives its result from its arguments, as `Pick` does, or just holds them. */
export function isComputed(checker: Checker, alias: ts.Symbol): boolean {
  const known = remember(computed, checker, () => new Map<ts.Symbol, boolean>());
  const computes = (node: ts.TypeNode): boolean => {
    if (ts.isParenthesizedTypeNode(node)) return computes(node.type);
    if (ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node))
      return node.types.some(computes);
    if (ts.isTypeReferenceNode(node)) {
      const symbol = node.typeArguments && checker.getSymbolAtLocation(node.typeName);
      return symbol !== undefined && isComputed(checker, resolveAlias(checker, symbol));
    }
    return (
      ts.isMappedTypeNode(node) ||
      ts.isConditionalTypeNode(node) ||
      ts.isIndexedAccessTypeNode(node) ||
      ts.isTemplateLiteralTypeNode(node) ||
      ts.isTypeOperatorNode(node)
    );
  };
  return remember(known, alias, () => {
    known.set(alias, false);
    const declaration = alias.declarations?.find(ts.isTypeAliasDeclaration);
    return declaration !== undefined && computes(declaration.type);
  });
}
