import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import { remember } from '../../../support/maps';
import type { Checker } from '../internals';
import { isTypedef, localNames } from '../outline/statements';
import { tagsOf } from '../outline/tags';
import { pathOf } from '../parse';
import { BASE_GLOBALS } from '../program/both-sides';

const namesByStatement = new WeakMap<ts.Node, string[] | undefined>();

/** The outline's names for the top-level statement around a node; undefined where it has none. */
export function outlineNames(node: ts.Node): string[] | undefined {
  const top = ts.findAncestor(
    node,
    (each) => isTypedef(each) || (!!each.parent && ts.isSourceFile(each.parent)),
  );
  if (!top) return undefined;
  return remember(namesByStatement, top, () => {
    if (isTypedef(top)) return top.name && [top.name.text];
    const names = localNames(top);
    return names.includes(BASE_GLOBALS) ? undefined : names;
  });
}

/** The named declaration, in a file or a namespace, that a node is part of. */
export const ownerOf = (node: ts.Node): ts.Node | undefined =>
  ts.findAncestor(node, (each) => {
    const statement = ts.isVariableDeclaration(each) ? each.parent.parent : each;
    const holder = statement.parent as ts.Node | undefined;
    return isTypedef(each) || (!!holder && (ts.isSourceFile(holder) || ts.isModuleBlock(holder)));
  });

export const nameOf = (node: ts.Node | undefined): ts.Node | undefined =>
  node && ts.getNameOfDeclaration(node as ts.Declaration);

export const isWithin = (node: ts.Node | undefined, holders: readonly ts.Node[] = []): boolean =>
  ts.findAncestor(node, (each) => holders.includes(each)) !== undefined;

/** Declared by a library or a dependency, whatever the repository adds to it. */
export const isForeign = (symbol: ts.Symbol): boolean =>
  symbol.declarations?.some((declaration) => pathOf(declaration) === undefined) ?? true;

export const resolveAlias = (checker: Checker, symbol: ts.Symbol): ts.Symbol =>
  checker.getMergedSymbol(
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  );

export const modifiersOf = (node?: ts.Node): ts.ModifierFlags =>
  node ? ts.getCombinedModifierFlags(node as ts.Declaration) : ts.ModifierFlags.None;

/** Overloads may be tagged one by one, so a tag holds for a symbol only if all of it has one. */
export function isTaggedThroughout(
  { declarations = [] }: ts.Symbol,
  isTagged: (node: ts.Node) => boolean,
): boolean {
  const visible = declarations.filter(
    (each, _, all) => all.length === 1 || !isImplementation(each),
  );
  return (visible.length > 0 ? visible : declarations).every(isTagged) && declarations.length > 0;
}

export const isInternal = (symbol: ts.Symbol): boolean =>
  isTaggedThroughout(symbol, isTaggedInternal);

export const isTaggedInternal = (node: ts.Node): boolean =>
  pathOf(node) !== undefined && tagsOf(node).includes('internal');

export const isFrozen = ({ declarations = [] }: ts.Symbol): boolean =>
  declarations.some((node) => pathOf(node) !== undefined && tagsOf(node).includes('frozen'));

const isImplementation = (node: ts.Node): boolean =>
  (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node)) && node.body !== undefined;

/** The repository's types and values that a declaration names outside its bodies, or a whole file anywhere. */
export function mentionedSymbols(checker: Checker, declaration: ts.Node): ts.Symbol[] {
  const found: ts.Symbol[] = [];
  const visit = (node: ts.Node): void => {
    if (
      (ts.isBlock(node) && !ts.isSourceFile(declaration)) ||
      (ts.isClassElement(node) && modifiersOf(node) & ts.ModifierFlags.Private)
    )
      return;
    const name = referenceIn(node);
    const symbol = name && checker.getSymbolAtLocation(name);
    const resolved = symbol && resolveAlias(checker, symbol);
    if (resolved && !isForeign(resolved) && !(resolved.flags & ts.SymbolFlags.TypeParameter))
      found.push(resolved);
    // Asked of a part of a tag, the compiler can answer with that same tag.
    if (node.flags & ts.NodeFlags.JavaScriptFile && !(node.flags & ts.NodeFlags.JSDoc))
      for (const tag of ts.getJSDocTags(node)) if (!isTypedef(tag)) visit(tag);
    ts.forEachChild(node, visit);
  };
  visit(declaration);
  return found;
}

function referenceIn(node: ts.Node): ts.Node | undefined {
  if (ts.isTypeReferenceNode(node)) return node.typeName;
  if (ts.isTypeQueryNode(node)) return node.exprName;
  if (ts.isExpressionWithTypeArguments(node)) return node.expression;
  return ts.isImportTypeNode(node) ? node.qualifier : undefined;
}

/** The default export of a `.vue` or `.svelte` file. */
export const isComponentSymbol = ({ name, valueDeclaration: node }: ts.Symbol): boolean =>
  !!node &&
  isComponent(pathOf(node) ?? '') &&
  (name === 'default' || name.endsWith('__SvelteComponent_'));

export const isEnum = ({ flags }: ts.Symbol): boolean => (flags & ts.SymbolFlags.Enum) !== 0;
