import { ts } from 'ts-morph';
import { type Checker, isMadeReadonly, ownSymbolOf } from '../internals';
import { pathOf } from '../parse';
import { enter, onlyBy, unsure, type Position, reversed } from './difference';
import { assignability, compareLeaves } from './leaves';
import { marksOf, newMark } from './marks';
import { compareCallables } from './overloads';
import { defined, mayBeUndefined, propertyKey } from './shapes';
import { isForeign, isFrozen, isInternal, modifiersOf, resolveAlias } from './symbols';
import { comparePropTypes, compareWritten, unknownBasesOf } from './unresolved';
import { definesProp, isLoose, isUntypedField, isUntypedProp, isVueInstance } from './untyped';
import type { Walk } from './walk';

const { ModifierFlags, SymbolFlags, TypeFlags } = ts;

export function compareObjects(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const { checker } = walk;
  const isList = (type: ts.Type): boolean => checker.isArrayType(type) || checker.isTupleType(type);
  if (isList(before) && isList(after))
    return compareLists(walk, before as ts.TypeReference, after as ts.TypeReference, at);
  const isOwnDeclaration =
    at.trail.length === 0 && before.symbol === walk.unit.before && !isForeign(before.symbol);
  // Nobody writes a `Map` or a class instance as a literal, so only assignability matters for them.
  if (
    !isOwnDeclaration &&
    !at.role &&
    [before, after].some((type) => isList(type) || isInstanceType(type))
  ) {
    const { oldFits, newFits } = assignability(walk, before, after, at);
    const isLibrary = (type: ts.Type): boolean =>
      isList(type) || (isInstanceType(type) && !type.isIntersection() && isForeign(type.symbol));
    if (oldFits !== newFits || (!oldFits && [before, after].some(isLibrary)))
      return compareLeaves(walk, before, after, at);
  }
  // What a class inherits from a dependency that is not installed is unknown, not gone.
  const [oldBases, newBases] = [before, after].map((type) => unknownBasesOf(checker, type));
  if (isOwnDeclaration && walk.unit.meaning === 'type')
    compareWritten(walk, oldBases!, newBases!, at);
  const isKnown = !oldBases!.length === !newBases!.length;
  const place = isKnown && !isVueInstance(before) ? at : unsure(at);
  compareCallables(walk, before, after, place);
  compareProperties(walk, before, after, place);
  // The frameworks give a component's props, events and slots catch-alls of their own.
  if (!at.role) compareIndexes(walk, before, after, place);
}

function isInstanceType(type: ts.Type): boolean {
  // `window` is a `Window & typeof globalThis`.
  if (type.isIntersection()) return type.types.some(({ symbol }) => symbol?.name === 'globalThis');
  const symbol = type.symbol as ts.Symbol | undefined;
  if (!symbol || (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Anonymous) return false;
  return (
    !!(symbol.flags & SymbolFlags.Class) ||
    (!!(symbol.flags & SymbolFlags.Interface) &&
      isForeign(symbol) &&
      type.getProperties().length > 0)
  );
}

function compareLists(
  walk: Walk,
  before: ts.TypeReference,
  after: ts.TypeReference,
  at: Position,
): void {
  const { checker } = walk;
  const [old, now] = [before, after].map((type) => {
    const tuple = checker.isTupleType(type) ? (type.target as ts.TupleType) : undefined;
    const form = tuple?.elementFlags.join() ?? 'array';
    const elements = checker.getTypeArguments(type).slice(0, tuple?.elementFlags.length ?? 1);
    return { form, elements, isReadonly: tuple?.readonly ?? type.symbol.name === 'ReadonlyArray' };
  });
  if (old!.form !== now!.form) return compareLeaves(walk, before, after, at);
  if (old!.isReadonly !== now!.isReadonly)
    walk.note(now!.isReadonly ? 'widened' : 'narrowed', at, { before, after });
  old!.elements.forEach((element, index) =>
    walk.compare(
      element,
      now!.elements[index]!,
      enter(at, { kind: 'element', index, holder: before }),
    ),
  );
}

const flagsOf = (property: ts.Symbol): ts.ModifierFlags =>
  modifiersOf(property.valueDeclaration) |
  (property.name.startsWith('#') && property.valueDeclaration ? ModifierFlags.Private : 0);

function compareProperties(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const { checker, unit } = walk;
  // The members of a namespace are compared as exports of their own.
  const isExport = ({ declarations }: ts.Symbol): boolean =>
    at.trail.length === 0 &&
    unit.meaning === 'value' &&
    !!ts.findAncestor(
      declarations?.[0],
      (node) =>
        ts.isModuleBlock(node) &&
        !!unit.before.declarations?.concat(unit.after.declarations ?? []).includes(node.parent),
    );
  const [olds, news] = [before, after].map(
    (type) =>
      new Map(
        checker
          .getPropertiesOfType(type)
          .filter(({ name }) => !(name.startsWith('$') && isVueInstance(type)))
          .filter((property) => !(property.flags & SymbolFlags.Prototype) && !isExport(property))
          .map((property) => [propertyKey(property), property]),
      ),
  );
  const { role, isVue } = at;
  const place = (name: string, old?: ts.Symbol, now?: ts.Symbol): Position => {
    const step = {
      name,
      before: old?.declarations?.[0],
      after: now?.declarations?.[0],
      holder: before,
      // Vue declares each event as a prop for its handler.
      role: role === 'prop' && isVue && /^on[A-Z]/.test(name) ? 'event' : role,
    };
    const known = (old ?? now)!;
    const inside = enter(at, { kind: 'property', ...step });
    inside.isInternal ||= isInternal(known);
    inside.isFrozen ||= old && isFrozen(old);
    if (hasHiddenKey(checker, known)) return onlyBy('none', inside);
    return flagsOf(known) & ModifierFlags.Protected ? onlyBy('subclassing', inside) : inside;
  };

  // `{ info: Level }` became `Record<string, Level>`: `levels.info` still compiles.
  const [oldIndex, newIndex] = [before, after].map((type) =>
    checker.getIndexInfoOfType(type, ts.IndexKind.String),
  );
  const newEntries = role || oldIndex ? undefined : newIndex;
  for (const [name, old] of olds!) {
    const now = news!.get(name);
    if (now === old || flagsOf(old) & ModifierFlags.Private) continue;
    if (now) compareProperty(walk, old, now, place(name, old, now));
    else if (newEntries) {
      walk.note('removed', place(name, old), { out: 'undecided', in: 'none' });
      walk.compare(checker.getTypeOfSymbol(old), newEntries.type, place(name, old));
    } else {
      const isCovered = !role && newIndex !== undefined;
      const isHarmless =
        at.allowsExtraProperties ||
        isCovered ||
        checker.getTypeOfSymbol(old).flags & (TypeFlags.Undefined | TypeFlags.Never);
      walk.note('removed', place(name, old), isHarmless ? { in: 'none' } : {});
    }
  }
  for (const [name, now] of news!) {
    const old = olds!.get(name);
    const flags = flagsOf(now);
    if ((old && !(flagsOf(old) & ModifierFlags.Private)) || flags & ModifierFlags.Private) continue;
    const inside = place(name, undefined, now);
    const isOfClass =
      (unit.isClass && at.trail.length === 0) ||
      isInstanceType(after) ||
      !!(after.symbol?.flags & SymbolFlags.Class);
    if (flags & ModifierFlags.Abstract) walk.note('madeAbstract', inside);
    else
      walk.note(
        isOfClass || role === 'slot' || now.flags & SymbolFlags.Optional
          ? 'added'
          : 'requiredProperty',
        isUntypedProp(checker, now) ? onlyBy('untyped', inside) : inside,
      );
  }
}

/** Users cannot write `[kCache]` of an instance where that symbol never leaves its file. */
function hasHiddenKey(checker: Checker, { valueDeclaration: node }: ts.Symbol): boolean {
  const name = node && ts.isClassElement(node) ? node.name : undefined;
  const key = name && ts.isComputedPropertyName(name) && checker.getTypeAtLocation(name.expression);
  if (!key || !(key.flags & TypeFlags.UniqueESSymbol) || isForeign(key.symbol)) return false;
  const declaration = key.symbol.valueDeclaration!;
  const module = ownSymbolOf(declaration.getSourceFile());
  return (
    !!module &&
    ts.isVariableDeclaration(declaration) &&
    ts.isSourceFile(declaration.parent.parent.parent) &&
    !checker.getExportsOfModule(module).some((each) => resolveAlias(checker, each) === key.symbol)
  );
}

function compareProperty(walk: Walk, old: ts.Symbol, now: ts.Symbol, outer: Position): void {
  const { checker } = walk;
  const [oldFlags, newFlags] = [flagsOf(old), flagsOf(now)];
  const [gained, lost] = [newFlags & ~oldFlags, oldFlags & ~newFlags];
  if (gained & ModifierFlags.Private) return walk.note('madePrivate', outer);
  if (gained & ModifierFlags.Protected) return walk.note('madeProtected', outer);
  if (isInternal(now) !== isInternal(old))
    walk.note(
      isInternal(now) ? 'madeInternal' : 'added',
      isInternal(now) ? outer : { ...outer, isInternal: false },
    );
  if (isFrozen(old) && !isFrozen(now)) walk.note('unfrozen', outer);
  const mark = newMark(marksOf(old), marksOf(now));
  if (mark) walk.note('marked', outer, { mark });
  if (gained & ModifierFlags.Abstract) walk.note('madeAbstract', outer);
  if (lost & (ModifierFlags.Protected | ModifierFlags.Abstract)) walk.note('opened', outer);
  if (isReadonly(old) !== isReadonly(now) && !outer.trail.at(-1)?.role)
    walk.note(isReadonly(now) ? 'madeReadonly' : 'madeWritable', outer);

  const declaration = old.valueDeclaration;
  const isConstant =
    declaration &&
    ts.isPropertyDeclaration(declaration) &&
    (declaration.type
      ? declaration.type.getText() === declaration.initializer?.getText()
      : isReadonly(old));
  const place = definesProp(declaration) ? onlyBy('longerWay', outer) : outer;
  const at = isConstant ? { ...place, isConstant } : place;
  if (outer.trail.at(-1)?.role === 'prop' && outer.isVue) comparePropTypes(walk, at);
  let [before, after] = [checker.getTypeOfSymbol(old), checker.getTypeOfSymbol(now)];
  if ((old.flags ^ now.flags) & SymbolFlags.Optional) {
    // No template has to fill a slot.
    if (at.trail.at(-1)?.role === 'slot') walk.note('opened', at);
    else if (old.flags & SymbolFlags.Optional) walk.note('propertyMadeRequired', at);
    else walk.note('propertyMadeOptional', at, mayBeUndefined(before) ? { out: 'none' } : {});
    [before, after] = [defined(checker, before), defined(checker, after)];
  }
  const wasUntyped = isSpelledOut(checker, old, now, at) || isUntypedField(old);
  walk.compare(before, after, wasUntyped ? onlyBy('untyped', at) : at);
  // Subclasses supply an abstract member, and anyone may feed a setter.
  if (oldFlags & newFlags & ModifierFlags.Abstract)
    walk.compare(before, after, onlyBy('subclassing', reversed(at)));
  const [oldSetter, newSetter] = [old, now].map(
    ({ declarations }) => declarations?.find(ts.isSetAccessor)?.parameters[0]?.type,
  );
  if (oldSetter && newSetter && !ts.findAncestor(oldSetter, ts.isClassLike)?.typeParameters)
    walk.compare(
      checker.getTypeFromTypeNode(oldSetter),
      checker.getTypeFromTypeNode(newSetter),
      onlyBy('writing', reversed(at)),
    );
}

/**
 * A first type of the repository's own, which mostly writes down what users already supply.
 *
 *     size: Object;                    // became `Object as PropType<Size>`
 *     interface Props extends HTMLAttributes { id?: string }   // was `string | null` there
 */
function isSpelledOut(checker: Checker, old: ts.Symbol, now: ts.Symbol, at: Position): boolean {
  const [before, after] = [old, now].map((property) =>
    checker.getNonNullableType(checker.getTypeOfSymbol(property)),
  ) as [ts.Type, ts.Type];
  const isOwn = ({ declarations = [] }: ts.Symbol): boolean =>
    declarations.some((node) => pathOf(node) !== undefined);
  const isInComponent = !!at.trail.at(-1)?.role;
  if (isInComponent && checker.getTypeOfSymbol(old).flags & TypeFlags.Unknown) return true;
  if (before === after) return !!old.declarations && !isOwn(old) && isOwn(now);
  return isInComponent && isLoose(checker, before) && checker.isTypeAssignableTo(after, before);
}

const isReadonly = (property: ts.Symbol): boolean =>
  isMadeReadonly(property) ??
  (!!(flagsOf(property) & ModifierFlags.Readonly) ||
    (property.flags & SymbolFlags.Accessor) === (SymbolFlags.GetAccessor as number));

function compareIndexes(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const { checker } = walk;
  const [olds, news] = [before, after].map((type) => checker.getIndexInfosOfType(type));
  const place = (old?: ts.IndexInfo, now?: ts.IndexInfo): Position => {
    const name = checker.typeToString((old ?? now)!.keyType);
    return enter(at, {
      kind: 'index',
      name,
      before: old?.declaration,
      after: now?.declaration,
      holder: before,
    });
  };
  const covers = ({ keyType }: ts.IndexInfo, old: ts.IndexInfo): boolean =>
    checker.isTypeAssignableTo(old.keyType, keyType) ||
    !!(keyType.flags & TypeFlags.String && old.keyType.flags & TypeFlags.Number);
  for (const old of olds!) {
    const now =
      news!.find(({ keyType }) => keyType === old.keyType) ??
      news!.find((info) => covers(info, old));
    if (!now) walk.note('removed', place(old), at.allowsExtraProperties ? { in: 'none' } : {});
    else {
      if (old.isReadonly !== now.isReadonly)
        walk.note(now.isReadonly ? 'madeReadonly' : 'madeWritable', place(old, now));
      walk.compare(old.type, now.type, place(old, now));
    }
  }
  for (const now of news!)
    if (!olds!.some(({ keyType }) => keyType === now.keyType))
      walk.note('added', place(undefined, now));
}
