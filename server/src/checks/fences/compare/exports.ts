import { ts } from 'ts-morph';
import { BASE_GLOBALS, BASE_SUFFIX, pathOf } from '../compiler/both-sides';
import { type Checker, isTypeOnlyStar, ownSymbolOf } from '../compiler/internals';
import { EVERYTHING } from '../impact/outline';
import { isAmbientBlock, isJavaScript } from '../impact/statements';
import { unique } from '../maps';
import type { Package } from '../project/packages';
import { isForeign, isFrozen, isInternal, isTaggedInternal, resolveAlias } from './declarations';
import type { Unit } from './difference';
import type { Pairing } from './pairing';
import { isEnum } from './units';

const { SymbolFlags } = ts;

/** A way to reach exports: a package's subpath, or a plain file. */
export interface Exposure {
  /** The files behind it. */
  before?: string;
  after?: string;
  names: ReadonlySet<string>;
  /** Set for an entry point of a published package. */
  entry?: { owner: Package; subpath: string; isWithdrawn: boolean };
  /** The file's globals and `declare module` blocks are meant, not its exports. */
  isAmbient?: boolean;
}

/** What one side exports under a name. */
export interface Exported {
  symbol: ts.Symbol;
  /** The specifiers that pass it on, nearest first, and last its declaration. */
  sites: ts.Node[];
  isValue: boolean;
  isType: boolean;
  isInternal: boolean;
  isFrozen: boolean;
  /** It comes from a module that cannot be found. */
  isUnknown: boolean;
}

export interface Export {
  exposure: Exposure;
  /** Dotted inside a namespace. */
  name: string;
  before?: Exported;
  after?: Exported;
  /** The target exports names that cannot be listed, so this one may be among them. */
  mayRemain: boolean;
  units: Unit[];
}

type Table = Map<string, Exported>;

/** The exports of an exposure that the change may have touched. */
export function exportsOf(pairing: Pairing, exposure: Exposure): Export[] {
  const { checker, both } = pairing;
  const found: Export[] = [];
  const files = [both.before(exposure.before), both.after(exposure.after)];
  const mayRemain = !!files[1] && !exposure.isAmbient && hasUnknownStar(pairing, files[1]);

  const visit = (
    olds: Table,
    news: Table,
    names: string[],
    prefix: string,
    above: ts.Symbol[],
  ): void => {
    for (const key of names.sort()) {
      const [before, after] = [olds.get(key), news.get(key)];
      if (!before && !after) continue;
      const record: Export = { exposure, name: prefix + key, before, after, mayRemain, units: [] };
      if (!before || !after) {
        found.push(record);
        continue;
      }
      const [old, now] = [before.symbol, after.symbol];
      const isUntouched = before.isUnknown || after.isUnknown || pairing.areUntouched(old, now);
      if (!isUntouched || exposure.entry?.isWithdrawn || formOf(before) !== formOf(after))
        found.push(record);
      if (isUntouched) continue;
      pairing.pair(old, now);
      const areEnums = isEnum(old) && isEnum(now);
      const areNamespaces = [old, now].every(
        ({ flags }) => !(flags & SymbolFlags.Value & ~SymbolFlags.ValueModule),
      );
      if (before.isType && after.isType) record.units.push(pairing.unit('type', old, now));
      if (
        old.flags & SymbolFlags.Value &&
        now.flags & SymbolFlags.Value &&
        !areEnums &&
        !areNamespaces
      )
        record.units.push(pairing.unit('value', old, now));
      const hasMembers = [old, now].map(({ flags }) => !!(flags & SymbolFlags.Module));
      // Where a namespace became an object, or the reverse, its members were compared as properties.
      const isReshaped = !areNamespaces && hasMembers[0] !== hasMembers[1];
      if (!hasMembers.includes(true) || above.includes(old)) continue;
      const [inOld, inNew] = [old, now].map((symbol) => membersOf(checker, symbol, isReshaped));
      visit(inOld!, inNew!, unique([...inOld!.keys(), ...inNew!.keys()]), `${record.name}.`, [
        ...above,
        old,
      ]);
    }
  };

  const isAll = exposure.names.has(EVERYTHING);
  const [olds, news] = files.map((file) =>
    !file
      ? new Map<string, Exported>()
      : exposure.isAmbient
        ? ambientTable(checker, file)
        : moduleTable(checker, file, isAll ? undefined : exposure.names),
  );
  visit(olds!, news!, unique([...olds!.keys(), ...news!.keys()]), '', []);
  return found;
}

export const formOf = ({ isValue, isType, isInternal, isFrozen, isUnknown }: Exported): string =>
  [isValue, isType, isInternal, isFrozen, isUnknown].join();

function moduleTable(checker: Checker, file: ts.SourceFile, wanted?: ReadonlySet<string>): Table {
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
  const named = [...symbols].filter(([name]) => !wanted || wanted.has(name));
  return new Map(named.map(([name, symbol]) => [name, describe(checker, symbol, module)]));
}

function membersOf(checker: Checker, symbol: ts.Symbol, typesOnly: boolean): Table {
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
function ambientTable(checker: Checker, file: ts.SourceFile): Table {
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
  read(file.statements, '', !ts.isExternalModule(file) && !isJavaScript(file.fileName));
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
    isUnknown,
  };
}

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

/** Whether a file passes on all of a module that is neither in the repository nor installed. */
function hasUnknownStar({ checker, both }: Pairing, start: ts.SourceFile): boolean {
  const files = new Set([start]);
  for (const file of files)
    for (const { moduleSpecifier: specifier, exportClause } of file.statements.filter(
      ts.isExportDeclaration,
    )) {
      const path = pathOf(file);
      if (exportClause || !specifier || !ts.isStringLiteral(specifier) || path === undefined)
        continue;
      const source = both.sides.target.resolve(specifier.text, path);
      const loaded = both.after(source);
      if (loaded) files.add(loaded);
      // A star that was as unknown before cannot have taken over a name that the base listed.
      else if (
        source === undefined &&
        both.sides.differs(path) &&
        !checker.getSymbolAtLocation(specifier)
      )
        if (!both.sides.base.snapshot.read(path)?.includes(specifier.text)) return true;
    }
  return false;
}
