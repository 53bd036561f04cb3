import { ts } from 'ts-morph';
import { isUnresolved } from '../internals';
import { compareComponentTypes, componentOf, isDefinedComponent } from './components';
import { compareDeferred } from './deferred';
import { type Effect, onlyBy } from './difference';
import { compareLeaves } from './leaves';
import { compareNamed } from './named';
import { compareObjects } from './objects';
import { isDeferred, isObjectLike } from './shapes';
import { compareIntersections, compareUnions } from './unions';
import { compareSpelling, compareUnresolved, holdsUnresolved, isWrapped } from './unresolved';
import type { Comparer } from './walk';

/** Picks the rule that compares two types. */
export const dispatch: Comparer = (walk, before, after, at) => {
  if (before === after)
    return holdsUnresolved(walk.checker, before) || isWrapped(before, at)
      ? compareSpelling(walk, at)
      : undefined;
  if (isUnresolved(before) || isUnresolved(after))
    return compareUnresolved(walk, before, after, at);
  if ((before.flags | after.flags) & ts.TypeFlags.Any) return compareAny(walk, before, after, at);
  // `{} | null` told users no more than `unknown` does.
  if (
    after.flags & ts.TypeFlags.Unknown &&
    walk.checker.isTypeAssignableTo(walk.checker.getNonNullableType(after), before)
  )
    return walk.note('widened', onlyBy('untyped', at), { before, after });
  const [old, now] = [before, after].map((type) => componentOf(walk.pairing, type));
  if (old && now) return void walk.edges.push({ unit: walk.pairing.unit('value', old, now), at });
  if ([before, after].every((type, side) => [old, now][side] ?? isDefinedComponent(type)))
    return compareComponentTypes(walk, before, after, { ...at, isVue: true, isConstant: false });
  if (compareNamed(walk, before, after, at)) return;
  if (before.isUnion() || after.isUnion()) compareUnions(walk, before, after, at);
  else if ((before.flags | after.flags) & ts.TypeFlags.Object)
    walk.open(before, after, at, compareParts);
  else compareParts(walk, before, after, at);
};

/** Assignability accepts `any` both ways, and so says nothing about it. */
const compareAny: Comparer = (walk, before, after, at) => {
  if (before.flags & after.flags & ts.TypeFlags.Any) return;
  if (after.flags & ts.TypeFlags.Any)
    return walk.note('widened', at, { before, after, out: 'none' });
  const effect: Partial<Effect> =
    after.flags & ts.TypeFlags.Unknown ? { out: 'ordinary', in: 'none' } : { out: 'untyped' };
  // A first type mostly writes down what users already supply. Only a parameter that says `any`
  // has promised to take anything.
  const step = at.trail.findLast(({ kind }) => kind !== 'element');
  const node = step?.before;
  const isUntyped = !!node && ts.isParameter(node) && !node.type && !ts.getJSDocType(node);
  const wasPromised = !step || (step.kind === 'parameter' && !isUntyped);
  const isMended = isUntyped || (!wasPromised && !(after.flags & ts.TypeFlags.Unknown));
  walk.note('changed', isMended ? onlyBy('untyped', at) : at, { before, after, ...effect });
};

const compareParts: Comparer = (walk, before, after, at) => {
  const { checker } = walk;
  if (isDeferred(checker, before) || isDeferred(checker, after))
    compareDeferred(walk, before, after, at);
  else if (after.isIntersection() && (before.isIntersection() || isMixin(before, after)))
    compareIntersections(walk, before, after, at);
  else if (isObjectLike(checker, before) && isObjectLike(checker, after))
    compareObjects(walk, before, after, at);
  else compareLeaves(walk, before, after, at);
};

/** `Client` became `Self & Client`. */
const isMixin = (before: ts.Type, { types }: ts.IntersectionType): boolean =>
  types.some((part) => part.isTypeParameter()) &&
  types.some((part) => !!before.symbol && part.symbol?.name === before.symbol.name);
