import { ts } from 'ts-morph';
import { unique } from '../../../support/maps';
import { type Checker, ownSymbolOf } from '../internals';
import { isAmbientBlock, isJavaScript } from '../outline/statements';
import type { Mark } from '../outline/tags';
import { BASE_GLOBALS, BASE_SUFFIX } from '../program/both-sides';
import { marksOf } from './marks';
import { isForeign, isFrozen, isInternal, isTaggedInternal, resolveAlias } from './symbols';

const { SymbolFlags } = ts;

/** What one side exports under a name. */
export interface Exported {
  symbol: ts.Symbol;
  /** The specifiers that pass it on, nearest first, and last its declaration. */
  sites: ts.Node[];
  isValue: boolean;
  isType: boolean;
  isInternal: boolean;
  isFrozen: boolean;
  /** Its own, and those of the specifiers that pass it on. */
  marks: Mark[];
  /** It comes from a module that cannot be found. */
  isUnknown: boolean;
}

export type Table = Map<string, Exported>;

/** Stands for all the names that an `export *` gives, where they cannot be listed. */
export const unknownExport = (site: ts.ExportDeclaration, isValue: boolean): Exported => ({
  symbol: ownSymbolOf(site.getSourceFile())!,
  sites: [site],
  isValue,
  isType: false,
  isInternal: false,
  isFrozen: false,
  marks: [],
  isUnknown: true,
});

export function moduleTable(
  checker: Checker,
  file: ts.SourceFile,
  wanted?: ReadonlySet<string>,
): Table {
  const own = ownSymbolOf(file);
  if (!own) return new Map();
  const module = checker.getMergedSymbol(own);
  const assigned = checker.resolveExternalModuleSymbol(module);
  const symbols = new Map(
    checker.getExportsOfModule(module).map((symbol) => [symbol.name, symbol]),
  );
  if (assigned !== module) {
    const type = checker.getTypeOfSymbol(assigned);
    const isCallable = type.getCallSignatures().length + type.getConstructSignatures().length > 0;
    const isBag = !isCallable && type.flags & ts.TypeFlags.Object && !checker.isArrayLikeType(type);
    // `module.exports = { a, b }` exports `a` and `b`; a function or a class is the default export.
    if (isBag)
      for (const property of type.getProperties())
        symbols.set(property.name, symbols.get(property.name) ?? property);
    else {
      // Its members are compared as its own. Only what the file exports beside it has a name.
      for (const name of symbols.keys())
        if (!own.exports?.has(ts.escapeLeadingUnderscores(name))) symbols.delete(name);
      symbols.set('default', assigned);
    }
  }
  symbols.delete('__esModule');
  symbols.delete(ts.InternalSymbolName.ExportEquals);
  // Svelte's tools export a JavaScript component a second time, under a name of their own.
  const named = [...symbols].filter(
    ([name]) => !name.endsWith('__SvelteComponent_') && (!wanted || wanted.has(name)),
  );
  return new Map(named.map(([name, symbol]) => [name, describe(checker, symbol, module)]));
}

export function namespaceTable(checker: Checker, symbol: ts.Symbol, typesOnly: boolean): Table {
  const members = symbol.flags & SymbolFlags.Module ? checker.getExportsOfModule(symbol) : [];
  const isStatement = ({ declarations }: ts.Symbol): boolean =>
    !!declarations?.some(
      (node) => !ts.isClassElement(node) && !ts.isEnumMember(node) && !ts.isExpression(node),
    );
  const table = members
    .filter((member) => isStatement(member) || symbol.declarations?.some(ts.isSourceFile))
    .map((member) => [member.name, describe(checker, member, symbol)] as const);
  return new Map(table.filter(([, { isValue }]) => !typesOnly || !isValue));
}

/** What a file itself adds to the global scope and to other modules, before anything merges. */
export function ambientTable(checker: Checker, file: ts.SourceFile): Table {
  const table: Table = new Map();
  const read = (statements: readonly ts.Statement[], prefix: string, isAmbient: boolean): void => {
    for (const statement of statements) {
      const block =
        ts.isModuleDeclaration(statement) &&
        (isAmbientBlock(statement) || statement.name.text === BASE_GLOBALS)
          ? statement
          : undefined;
      if (block?.body && ts.isModuleBlock(block.body)) {
        const module = ts.isStringLiteral(block.name)
          ? `${block.name.text.replace(BASE_SUFFIX, '')}:`
          : '';
        read(block.body.statements, module, true);
      } else if (isAmbient) {
        const declarations = ts.isVariableStatement(statement)
          ? statement.declarationList.declarations
          : [statement];
        for (const symbol of declarations.flatMap((node) => ownSymbolOf(node) ?? []))
          table.set(prefix + symbol.name, describe(checker, symbol));
      }
    }
  };
  read(file.statements, '', !ts.isExternalModule(file) && !isJavaScript(file));
  return table;
}

function describe(checker: Checker, alias: ts.Symbol, module?: ts.Symbol): Exported {
  const isUnmerged = !module && !(alias.flags & SymbolFlags.Alias);
  const symbol = isUnmerged ? alias : resolveAlias(checker, behindShorthand(checker, alias));
  const isUnknown = checker.isUnknownSymbol(symbol);
  const chain: ts.Symbol[] = [];
  for (
    let link: ts.Symbol | undefined = alias;
    link && link.flags & SymbolFlags.Alias && !chain.includes(link);
    link = checker.getImmediateAliasedSymbol(link)
  )
    chain.push(link);
  const isTypeOnly =
    checker.getTypeOnlyAliasDeclaration(alias) !== undefined ||
    (!!module &&
      !module.exports?.has(alias.escapedName) &&
      isTypeOnlyStar(checker, module, alias.name));
  return {
    symbol,
    sites: unique([alias, ...chain, symbol].flatMap(({ declarations }) => declarations?.[0] ?? [])),
    isValue: !!(symbol.flags & SymbolFlags.Value) && !isTypeOnly && !isUnknown,
    isType: !!(symbol.flags & SymbolFlags.Type),
    isInternal:
      isInternal(symbol) || chain.some(({ declarations }) => declarations?.some(isTaggedInternal)),
    isFrozen: [symbol, ...chain].some(isFrozen),
    marks: [symbol, ...chain].flatMap(marksOf),
    isUnknown,
  };
}

/** Whether a name comes to a module through `export type *` alone, at any step of the way. */
const isTypeOnlyStar = (checker: Checker, module: ts.Symbol, name: string): boolean =>
  !!module.exports?.has(ts.InternalSymbolName.ExportStar) &&
  !checker.getPropertyOfType(checker.getTypeOfSymbol(module), name);

/** `{ parse }` and `{ parse: parse }` stand for the function, with its tags and its place. */
function behindShorthand(checker: Checker, symbol: ts.Symbol): ts.Symbol {
  const node = symbol.valueDeclaration;
  if (!node || symbol.flags & SymbolFlags.Alias) return symbol;
  let value: ts.Symbol | undefined;
  if (ts.isShorthandPropertyAssignment(node))
    value = checker.getShorthandAssignmentValueSymbol(node);
  else if (ts.isPropertyAssignment(node) && ts.isIdentifier(node.initializer))
    value = checker.getSymbolAtLocation(node.initializer);
  return value && !isForeign(value) ? value : symbol;
}
