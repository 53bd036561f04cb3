import { ts } from 'ts-morph';
import { unique } from '../../../support/maps';
import type { Package } from '../../../workspace/packages';
import { isRelative } from '../../../workspace/paths';
import { isInternalSubpath } from '../../levels';
import { starsOf } from '../impact/edits';
import { EVERYTHING, outlineOf } from '../outline/outline';
import { pathOf } from '../parse';
import type { Unit } from './difference';
import {
  ambientTable,
  type Exported,
  moduleTable,
  namespaceTable,
  type Table,
  unknownExport,
} from './export-tables';
import { isUnpromised, isUnpromising } from './marks';
import type { Pairing } from './pairing';
import { isComponentSymbol, isEnum } from './symbols';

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

/** The exports of an exposure that the change may have touched. */
export function exportsOf(pairing: Pairing, exposure: Exposure): Export[] {
  const { checker, both } = pairing;
  const found: Export[] = [];
  const files = [both.before(exposure.before), both.after(exposure.after)];
  const [oldStars, newStars] = [
    unknownStars(pairing, 'base', files[0]),
    unknownStars(pairing, 'target', files[1]),
  ];
  // A star that was as unknown before cannot have taken over a name that the base listed.
  const mayRemain = !exposure.isAmbient && [...newStars.keys()].some((name) => !oldStars.has(name));

  const visit = (
    olds: Table,
    news: Table,
    names: string[],
    prefix: string,
    above: ts.Symbol[],
  ): void => {
    for (const key of names.sort()) {
      const [before, listed] = [olds.get(key), news.get(key)];
      const after =
        listed && before && !before.isUnknown && isDangling(pairing, listed) ? undefined : listed;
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
      if (before.isType && after.isType && !isComponentSymbol(old))
        record.units.push(pairing.unit('type', old, now));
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
      const [inOld, inNew] = [old, now].map((symbol) =>
        namespaceTable(checker, symbol, isReshaped),
      );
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
  if (exposure.isAmbient) followMoves(pairing, olds!, news!);
  visit(olds!, news!, unique([...olds!.keys(), ...news!.keys()]), '', []);
  for (const [specifier, before] of isAll && !exposure.isAmbient ? oldStars : []) {
    const after = newStars.get(specifier);
    if ((!after || (before.isValue && !after.isValue)) && !isRelative(specifier))
      found.push({ exposure, name: EVERYTHING, before, after, mayRemain, units: [] });
  }
  return found;
}

/** A global belongs to no file, so one that left this file for another, or came from one, stays. */
function followMoves({ checker, both }: Pairing, olds: Table, news: Table): void {
  const tableOf = (file?: ts.SourceFile): Table =>
    file ? ambientTable(checker, file) : new Map<string, Exported>();
  for (const { status, oldPath, path } of both.sides.files) {
    const [was, is] = [
      tableOf(status === 'added' ? undefined : both.before(oldPath)),
      tableOf(both.after(path)),
    ];
    for (const [name, entry] of is)
      if (olds.has(name) && !news.has(name) && !was.has(name)) news.set(name, entry);
    for (const name of was.keys()) if (!olds.has(name) && !is.has(name)) news.delete(name);
  }
}

export function formOf({
  symbol,
  isValue,
  isType,
  isInternal,
  isFrozen,
  isUnknown,
  marks,
}: Exported): string {
  const merges = symbol.flags & (SymbolFlags.Interface | SymbolFlags.Module);
  return [isValue, isType, isInternal, isFrozen, isUnknown, marks, merges].join();
}

/** Whether users may count on it: it is marked on neither side, and is not behind `pkg/internal`. */
export const isPromised = ({ exposure, before, after }: Export): boolean =>
  !isInternalSubpath(exposure.entry?.subpath) &&
  ![before, after].some(
    (side) => side && (side.marks.some(isUnpromising) || isUnpromised(side.symbol)),
  );

/** Whether a re-export is still written, though the repository file that it names lost it. */
function isDangling({ both: { sides } }: Pairing, { isUnknown, sites }: Exported): boolean {
  const site = isUnknown ? sites.at(-1) : undefined;
  const statement = ts.findAncestor(
    site,
    (node) => ts.isExportDeclaration(node) || ts.isImportDeclaration(node),
  );
  const specifier = statement?.moduleSpecifier;
  const path = site && pathOf(site);
  if (!specifier || !ts.isStringLiteral(specifier) || path === undefined) return false;
  const source = sides.target.resolve(specifier.text, path);
  if (source === undefined) return sides.base.resolve(specifier.text, path) !== undefined;
  return (
    sides.target.isCompilable(source) &&
    starsOf(outlineOf(sides.target.snapshot, source)).length === 0
  );
}

/** By specifier, each `export *` behind a file whose module is neither in the repository nor installed. */
function unknownStars(
  { checker, both }: Pairing,
  side: 'base' | 'target',
  start?: ts.SourceFile,
): Table {
  const stars: Table = new Map();
  const givesValues = new Map<ts.SourceFile, boolean>();
  const follow = (file: ts.SourceFile, withValues: boolean): void => {
    // A file is read again only when a later way to it gives values and the first did not.
    if (givesValues.get(file) || givesValues.get(file) === withValues) return;
    givesValues.set(file, withValues);
    for (const statement of file.statements.filter(ts.isExportDeclaration)) {
      const { moduleSpecifier: specifier, exportClause } = statement;
      if (exportClause || !specifier || !ts.isStringLiteral(specifier)) continue;
      const source = both.sides[side].resolve(specifier.text, pathOf(file)!);
      const loaded = side === 'base' ? both.before(source) : both.after(source);
      const isValue = withValues && !statement.isTypeOnly;
      const isMissing = source === undefined && !checker.getSymbolAtLocation(specifier);
      if (loaded) follow(loaded, isValue);
      else if (isMissing && !stars.get(specifier.text)?.isValue)
        stars.set(specifier.text, unknownExport(statement, isValue));
    }
  };
  if (start) follow(start, true);
  return stars;
}
