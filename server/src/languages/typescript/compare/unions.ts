import { ts } from 'ts-morph';
import { append } from '../../../support/maps';
import { type Checker, idOf, writtenMembers } from '../internals';
import { onlyBy, unsure, type Position, START } from './difference';
import { assignability, compareLeaves, isEmptyField, isRevalued, singletonKey } from './leaves';
import { compareObjects } from './objects';
import { isDeferred, isObjectLike, membersOf, propertyKey, typeSymbolsOf } from './shapes';
import type { Walk } from './walk';

const { TypeFlags } = ts;
// Past this many members without an obvious partner, trying each against each costs too much.
const MOST_TRIALS = 400;

export function compareUnions(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const { checker } = walk;
  // `Align | undefined` is first tried as written, so that `Align` is compared as itself.
  const [oldParts, newParts] = [before, after].map((type) =>
    type.isUnion() ? writtenMembers(type) : [type],
  );
  if ([...oldParts!, ...newParts!].some((part) => part.isUnion())) {
    const asWritten = match(walk, oldParts!, newParts!, at);
    if (asWritten.lost.length + asWritten.gained.length === 0) return walk.adopt(asWritten.found);
  }
  const { found, lost, gained } = match(walk, membersOf(before), membersOf(after), at);
  walk.adopt(found);
  if (lost.length + gained.length === 0) return;
  if (at.isConstant && isRevalued(checker, before, after))
    return walk.note('revalued', at, { before, after });
  if (before.flags & TypeFlags.Void || isEmptyField(before, at))
    return compareLeaves(walk, before, after, at);

  const [old] = lost;
  const [now] = gained;
  if (
    old &&
    now &&
    lost.length + gained.length === 2 &&
    [old, now].every((type) => isOpenable(checker, type))
  )
    return walk.compare(old, now, at);

  // A member is accounted for if the other union takes it, or has a member that only grew.
  const isTaken = (member: ts.Type, way: 'in' | 'out'): boolean => {
    const fits =
      way === 'in'
        ? assignability(walk, member, after, at).oldFits
        : assignability(walk, before, member, at).newFits;
    const others = way === 'in' ? gained : lost;
    if (fits || !isOpenable(checker, member) || lost.length * gained.length > MOST_TRIALS)
      return fits;
    return others
      .filter((other) => isOpenable(checker, other))
      .some((other) => {
        const [a, b] = way === 'in' ? [member, other] : [other, member];
        const trial = walk.trial((each) => each.compare(a, b, afresh(at)));
        return trial.differences.every((difference) => difference[way] !== 'ordinary');
      });
  };
  const refused = lost.filter((member) => !isTaken(member, 'in'));
  const unexpected = gained.filter((member) => !isTaken(member, 'out'));
  const types = { before, after };
  const place = [...lost, ...gained].some((type) => isDeferred(checker, type)) ? unsure(at) : at;
  if (refused.length > 0)
    walk.note(before.isUnion() ? 'memberLost' : 'narrowed', place, { ...types, members: refused });
  if (unexpected.length > 0) {
    const isMatchedOn =
      before.isUnion() &&
      unexpected.some((type) => !(type.flags & (TypeFlags.Undefined | TypeFlags.Null)));
    const kinds = membersOf(before).map(literalKindOf);
    walk.note(isMatchedOn ? 'memberGained' : 'widened', place, {
      ...types,
      members: unexpected,
      isMoreOfAKind: unexpected.map(literalKindOf).every((kind) => kind && kinds.includes(kind)),
    });
  }
  if (refused.length + unexpected.length === 0) walk.note('equivalent', at, types);
}

/** `string & {}` counts as a string literal: it is how a union says "these, or any other". */
function literalKindOf(type: ts.Type): string | undefined {
  if (type.flags & TypeFlags.EnumLike) return undefined;
  const isOpen = type.isIntersection() && type.types.some(({ flags }) => flags & TypeFlags.String);
  if (isOpen || type.flags & (TypeFlags.StringLiteral | TypeFlags.TemplateLiteral)) return 'string';
  return type.flags & (TypeFlags.NumberLiteral | TypeFlags.BigIntLiteral)
    ? String(type.flags)
    : undefined;
}

export function compareIntersections(
  walk: Walk,
  before: ts.Type,
  after: ts.IntersectionType,
  at: Position,
): void {
  const { checker } = walk;
  const olds = before.isIntersection() ? before.types : [before];
  const { found, lost, gained } = match(walk, olds, after.types, at, false);
  // A property may have moved from one part to another, so what differs is judged on the whole.
  const isAlike = lost.length + gained.length + found.differences.length === 0;
  if (!isAlike && isObjectLike(checker, before) && isObjectLike(checker, after))
    return compareObjects(walk, before, after, at);
  if (lost.length === gained.length && lost.length <= 1) {
    walk.adopt(found);
    return lost.forEach((old) => walk.compare(old, gained[0]!, at));
  }
  walk.edges.push(...found.edges);
  const isOpen =
    [...lost, ...gained].some((type) => isDeferred(checker, type)) ||
    gained.some((type) => type.isTypeParameter());
  const isBrand = olds.some((type) => !(type.flags & (TypeFlags.Object | TypeFlags.Instantiable)));
  if (lost.length > 0 && gained.length > 0 && !isBrand)
    return walk.note('undecided', at, { before, after });
  if (lost.length === 0)
    walk.note('narrowed', isOpen ? unsure(at) : at, { before, after, out: 'none' });
  else compareLeaves(walk, before, after, isOpen ? unsure(at) : at);
}

/** The same scope, as ordinary use sees it and with no reversal, so that a trial shows each difference at its worst. */
const afresh = ({
  typeParameterPairs,
  addedTypeArguments,
  trail,
  allowsExtraProperties,
}: Position): Position => ({
  ...START,
  typeParameterPairs,
  addedTypeArguments,
  trail,
  allowsExtraProperties,
});

const isOpenable = (checker: Checker, type: ts.Type): boolean =>
  isObjectLike(checker, type) || type.isIntersection() || isDeferred(checker, type);

const isCatchAll = (checker: Checker, type: ts.Type): boolean =>
  isObjectLike(checker, type) &&
  !!checker.getIndexInfoOfType(type, ts.IndexKind.String) &&
  type.getProperties().length === 0;

/** Pairs members that are evidently the same one, and compares those. */
function match(
  walk: Walk,
  olds: readonly ts.Type[],
  news: readonly ts.Type[],
  at: Position,
  isUnion = true,
): { found: Walk; lost: ts.Type[]; gained: ts.Type[] } {
  const { checker } = walk;
  const found = walk.trial(() => undefined);
  const [inOld, inNew] = [new Set(olds), new Set(news)];
  const lost = new Set(olds.filter((type) => !inNew.has(type)));
  const gained = new Set(news.filter((type) => !inOld.has(type)));
  const catchAlls = isUnion ? news.filter((type) => isCatchAll(checker, type)) : [];
  const take = (old: ts.Type, now: ts.Type, mustBeAlike: boolean): boolean => {
    // In `{ a: 1 } | Record<string, 1>`, the record takes whatever the first member no longer does.
    const isHarmless = catchAlls.some(
      (other) =>
        other !== now && isObjectLike(checker, old) && assignability(walk, old, other, at).oldFits,
    );
    const trial = walk.trial((each) =>
      each.compare(old, now, isHarmless ? onlyBy('none', at) : at),
    );
    if (mustBeAlike && trial.differences.length > 0) return false;
    found.adopt(trial);
    return lost.delete(old) && gained.delete(now);
  };

  for (const keyOf of [
    nameKey,
    (type: ts.Type) => shapeKey(checker, type, true),
    (type: ts.Type) => shapeKey(checker, type, false),
    (type: ts.Type) => shapeKey(checker, type, false, TypeFlags.StringLiteral),
  ]) {
    const groups = [lost, gained].map((types) => {
      const byKey = new Map<string | undefined, ts.Type[]>();
      for (const type of types) append(byKey, keyOf(type), type);
      return byKey;
    });
    for (const [key, group] of groups[0]!) {
      const partners = key === undefined ? [] : (groups[1]!.get(key) ?? []);
      if (group.length * partners.length > 1 && group.length * partners.length <= MOST_TRIALS)
        for (const old of group) partners.some((now) => gained.has(now) && take(old, now, true));
      const [rest, spare] = [
        group.filter((type) => lost.has(type)),
        partners.filter((type) => gained.has(type)),
      ];
      if (rest.length === 1 && spare.length === 1) take(rest[0]!, spare[0]!, false);
    }
  }
  if (lost.size * gained.size <= MOST_TRIALS)
    for (const old of [...lost].filter((type) => !(type.flags & TypeFlags.Literal)))
      [...gained].some((now) => now.flags === old.flags && take(old, now, true));
  return { found, lost: [...lost], gained: [...gained] };
}

const nameKey = (type: ts.Type): string | undefined =>
  singletonKey(type) ?? typeSymbolsOf(type)[0]?.name;

/** An object's property names, or else only its tags: `{ kind: 'circle' }`. */
function shapeKey(
  checker: Checker,
  type: ts.Type,
  byNames: boolean,
  tags = TypeFlags.Literal,
): string | undefined {
  if (!isObjectLike(checker, type) || checker.isArrayType(type) || checker.isTupleType(type))
    return undefined;
  const parts = checker.getPropertiesOfType(type).flatMap((property) => {
    const value = checker.getTypeOfSymbol(property);
    const isTag = value.flags & tags && !(property.flags & ts.SymbolFlags.Optional);
    const tag = isTag ? (singletonKey(value) ?? idOf((value as ts.FreshableType).regularType)) : '';
    return isTag || byNames ? [`${propertyKey(property)}=${tag}`] : [];
  });
  return parts.length > 0 ? parts.sort().join() : undefined;
}
