import { ts } from 'ts-morph';
import { type Checker, instantiate } from '../internals';
import type { Position } from './difference';
import { typeSymbolsOf } from './shapes';
import type { Walk } from './walk';

/** Asks the compiler whether old values fit the new type, and new values the old one. */
export function assignability(
  walk: Walk,
  before: ts.Type,
  after: ts.Type,
  at: Position,
): { oldFits: boolean; newFits: boolean } {
  const { checker, pairing } = walk;
  const now = instantiate(checker, after, at.typeParameterPairs);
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
  if (areSameSingleton(before, after)) return;
  const types = { before, after };
  if (at.isConstant && isRevalued(walk.checker, before, after))
    return walk.note('revalued', at, types);
  const { oldFits, newFits } = assignability(walk, before, after, at);
  // Nobody could use the `void` that was handed out, nor the `never` of a `Driver<never>`.
  const isPlaceholder = before.flags & ts.TypeFlags.Never && at.trail.at(-1)?.kind !== 'return';
  if (before.flags & ts.TypeFlags.Void || isPlaceholder)
    walk.note(oldFits ? 'widened' : 'changed', at, { ...types, out: 'none' });
  else if (isEmptyField(before, at))
    walk.note(oldFits ? 'widened' : 'changed', at, { ...types, out: 'literal' });
  else if (after.flags & ts.TypeFlags.Void && at.trail.at(-1)?.kind === 'return')
    walk.note('widened', at, {
      ...types,
      ...(before.flags & ts.TypeFlags.Undefined ? { out: 'none' } : {}),
    });
  else if (oldFits) walk.note(newFits ? 'equivalent' : 'widened', at, types);
  else walk.note(newFits ? 'narrowed' : 'changed', at, types);
}

/** A field that was always `null` has had little use, and so has an event's empty `detail`. */
export const isEmptyField = ({ flags }: ts.Type, { trail }: Position): boolean =>
  trail[0]?.role === 'event'
    ? !!(flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined))
    : !!(flags & ts.TypeFlags.Null) && trail.at(-1)?.kind === 'property';

/** Each side has its own copy of an enum member and of a unique symbol. */
export function singletonKey(type: ts.Type): string | undefined {
  if (type.flags & ts.TypeFlags.UniqueESSymbol) return `symbol ${type.symbol.name}`;
  if (type.flags & ts.TypeFlags.Undefined) return 'undefined';
  if (type.flags & ts.TypeFlags.Null) return 'null';
  if (type.flags & ts.TypeFlags.Never) return 'never';
  if (!(type.flags & ts.TypeFlags.EnumLike) || type.isUnion()) return undefined;
  return `enum ${type.symbol.name} ${JSON.stringify((type as ts.LiteralType).value)}`;
}

const areSameSingleton = (before: ts.Type, after: ts.Type): boolean =>
  singletonKey(before) !== undefined && singletonKey(before) === singletonKey(after);

/** Whether a literal became another value of its kind, or just that kind. */
export function isRevalued(checker: Checker, before: ts.Type, after: ts.Type): boolean {
  if (checker.isTupleType(before)) return checker.isTupleType(after) || checker.isArrayType(after);
  const kindOf = (type: ts.Type): string =>
    checker.typeToString(checker.getBaseTypeOfLiteralType(type));
  return (before.flags & ts.TypeFlags.Freshable) !== 0 && kindOf(before) === kindOf(after);
}
