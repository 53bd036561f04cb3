import { ts } from 'ts-morph';
import { remember } from '../../../support/maps';
import type { Impact } from '../impact/impact';
import { type Checker, instantiate, localsOf, objectFlagsOf } from '../internals';
import { pathOf } from '../parse';
import type { BothSides } from '../program/both-sides';
import type { Unit } from './difference';
import { typeArgumentsOf } from './shapes';
import { isForeign, nameOf, outlineNames, resolveAlias } from './symbols';

const { SymbolFlags } = ts;

/** Which declaration of the target is which of the base. */
export class Pairing {
  readonly checker: Checker;
  /** In the order in which they were met. Whoever walks them sees those added meanwhile. */
  readonly units: Unit[] = [];
  /** Taken by all walks so far. */
  steps = 0;
  private readonly counterparts = new Map<ts.Symbol, ts.Symbol | undefined>();
  private readonly unitsByOld = new Map<ts.Symbol, Unit[]>();

  constructor(
    readonly both: BothSides,
    readonly impact: Impact,
  ) {
    this.checker = both.checker;
  }

  /** They are exported under one name, whatever they are called inside. */
  pair(before: ts.Symbol, after: ts.Symbol): void {
    if (!this.counterpart(before) && !isForeign(before)) this.counterparts.set(before, after);
  }

  arePaired(before: ts.Symbol, after: ts.Symbol): boolean {
    if (before === after) return true;
    if (isForeign(before) || isForeign(after)) return false;
    const known = this.counterpart(before);
    return known ? known === after : before.name === after.name;
  }

  /** Whether nothing that the change did can reach these two. */
  areUntouched(before: ts.Symbol, after: ts.Symbol): boolean {
    if (before === after) return true;
    const [old, now] = [before, after].map(({ declarations }) => declarations?.[0]);
    if (!old || !now || pathOf(old) !== pathOf(now) || before.name !== after.name) return false;
    const declarations = [...before.declarations!, ...after.declarations!];
    return !declarations.some((node) => this.isAffected(node));
  }

  isAffected(node: ts.Node): boolean {
    const path = pathOf(node);
    if (path === undefined) return false;
    return outlineNames(node)?.some((name) => this.impact.affects(path, name)) ?? true;
  }

  /** Whether the declaration around a node was itself edited. */
  isEdited(node: ts.Node): boolean {
    const path = pathOf(node);
    if (path === undefined) return false;
    return (
      outlineNames(node)?.some((name) => this.impact.isEdited(path, name)) ??
      this.both.sides.differs(path)
    );
  }

  unit(meaning: Unit['meaning'], before: ts.Symbol, after: ts.Symbol): Unit {
    const known = remember(this.unitsByOld, before, (): Unit[] => []);
    const found = known.find((unit) => unit.meaning === meaning && unit.after === after);
    if (found) return found;
    const isClass = meaning === 'type' && this.isConstructed(before);
    const unit: Unit = { meaning, before, after, isClass, differences: [], edges: [] };
    known.push(unit);
    this.units.push(unit);
    return unit;
  }

  /** An old type told in the target's declarations, so that two copies of a class are one. */
  translate(type: ts.Type, depth = 0): ts.Type {
    const { checker } = this;
    if (depth > 8) return type;
    const inner = (part: ts.Type): ts.Type => this.translate(part, depth + 1);
    const isReference = objectFlagsOf(type) & ts.ObjectFlags.Reference;
    const symbol = type.aliasSymbol ?? type.symbol;
    const isNamed = type.aliasSymbol || type.isClassOrInterface() || isReference;
    const other = symbol && isNamed && !isForeign(symbol) ? this.counterpart(symbol) : undefined;
    if (type.flags & ts.TypeFlags.EnumLike && !type.aliasSymbol) return this.translateEnum(type);
    if (!other || !(other.flags & SymbolFlags.Type)) {
      if (type.isUnion()) return checker.getUnionType(type.types.map(inner));
      if (!isReference) return type;
      const { target } = type as ts.TypeReference;
      const sources = target.typeParameters ?? [];
      const targets = checker.getTypeArguments(type as ts.TypeReference).slice(0, sources.length);
      return instantiate(checker, target, { sources, targets: targets.map(inner) });
    }
    const sources = checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(other) ?? [];
    const targets = typeArgumentsOf(checker, type, symbol).map(inner);
    // Parameters that the old type lacked get their defaults.
    for (const extra of sources.slice(targets.length)) {
      const preset = checker.getDefaultFromTypeParameter(extra);
      if (preset)
        targets.push(
          instantiate(checker, preset, {
            sources: sources.slice(0, targets.length),
            targets: [...targets],
          }),
        );
    }
    if (sources.length !== targets.length) return type;
    return instantiate(checker, checker.getDeclaredTypeOfSymbol(other), { sources, targets });
  }

  private translateEnum(type: ts.Type): ts.Type {
    const declaration = type.symbol.declarations?.[0];
    const isMember = declaration !== undefined && ts.isEnumMember(declaration);
    const whole = isMember
      ? this.checker.getSymbolAtLocation(declaration.parent.name)
      : type.symbol;
    const other = whole && this.counterpart(whole);
    const symbol = isMember ? other?.exports?.get(type.symbol.escapedName) : other;
    return symbol && symbol.flags & SymbolFlags.Type
      ? this.checker.getDeclaredTypeOfSymbol(symbol)
      : type;
  }

  /** The target's declaration of what a node of the base declares. */
  successorOf(node: ts.Node): ts.Node | undefined {
    const name = nameOf(node);
    const symbol = name && this.checker.getSymbolAtLocation(name);
    const declarations = symbol && this.counterpart(symbol)?.declarations;
    return declarations?.find(({ kind }) => kind === node.kind) ?? declarations?.[0];
  }

  /** What the same name means in the same file of the target. */
  private counterpart(before: ts.Symbol): ts.Symbol | undefined {
    return remember(this.counterparts, before, () => {
      const declaration = before.declarations?.[0];
      const path = declaration && pathOf(declaration);
      const name = nameOf(declaration);
      if (path === undefined || !name || !ts.isIdentifier(name)) return undefined;
      const names = outlineNames(declaration!);
      const isNested = ts.findAncestor(
        declaration!.parent,
        (node) => ts.isBlock(node) || ts.isModuleBlock(node),
      );
      const file = this.both.after(this.both.sides.newPath(path));
      const local = names && !isNested && file && localsOf(file)?.get(name.escapedText);
      if (!local) return undefined;
      const found = resolveAlias(this.checker, this.checker.getExportSymbolOfSymbol(local));
      return this.checker.isUnknownSymbol(found) || isForeign(found) ? undefined : found;
    });
  }

  /** A class, an interface with a constructor of its name, or one that extends either. */
  private isConstructed(start: ts.Symbol): boolean {
    const { checker } = this;
    const symbols = new Set([start]);
    for (const symbol of symbols) {
      if (symbol.flags & SymbolFlags.Class) return true;
      if (!(symbol.flags & SymbolFlags.Interface) || isForeign(symbol)) continue;
      const isVariable = symbol.flags & SymbolFlags.Variable;
      if (isVariable && checker.getTypeOfSymbol(symbol).getConstructSignatures().length > 0)
        return true;
      for (const base of checker.getDeclaredTypeOfSymbol(symbol).getBaseTypes() ?? [])
        if (base.symbol) symbols.add(base.symbol);
    }
    return false;
  }
}
