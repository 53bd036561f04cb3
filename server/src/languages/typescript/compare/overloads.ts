import { ts } from 'ts-morph';
import { needsName, type Use } from '../../levels';
import { MARKS } from '../outline/tags';
import { enter, onlyBy, type Position, START } from './difference';
import { assignability } from './leaves';
import { hasMark, newMark } from './marks';
import { defined } from './shapes';
import { compareSignatures, parametersOf } from './signatures';
import { isTaggedInternal, modifiersOf } from './symbols';
import type { Walk } from './walk';

const { ModifierFlags } = ts;

/** Compares how two types are called, and how they are constructed. */
export function compareCallables(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  // A JavaScript constructor function has a call signature that no caller is meant to use.
  const isConstructor =
    before.getConstructSignatures().length > 0 &&
    !!((before.getSymbol()?.flags ?? 0) & ts.SymbolFlags.Class);
  for (const kind of isConstructor ? (['construct'] as const) : (['call', 'construct'] as const)) {
    const [olds = [], news = []] = [before, after].map((type) =>
      (kind === 'call' ? type.getCallSignatures() : type.getConstructSignatures()).filter(
        ({ declaration }, _, all) =>
          all.length === 1 || !declaration || !isTaggedInternal(declaration),
      ),
    );
    const outer =
      kind === 'construct' ? compareConstructors(walk, [before, after], [olds, news], at) : at;
    if (!outer) continue;
    const place: Placer = (old, now) => ({
      ...enter(outer, {
        kind,
        signature: old,
        before: old?.declaration,
        after: now?.declaration,
        holder: before,
      }),
      isConstant: false,
      allowsExtraProperties: false,
    });
    if (olds.length === 0) {
      if (news.length > 0) walk.note('overloadAdded', place(undefined, news[0]));
    } else if (news.length === 0) walk.note('removed', place(olds[0]));
    else if (olds.length + news.length === 2)
      compareSignatures(walk, olds[0]!, news[0]!, place(olds[0], news[0]));
    else
      compareOverloads(
        walk,
        olds,
        news,
        place,
        () => assignability(walk, before, after, at).newFits,
      );
  }
}

const sparesCalls = (use: Use): boolean => use === 'none' || needsName(use);

type Placer = (old?: ts.Signature, now?: ts.Signature) => Position;

/** Who may construct. Undefined where nobody outside could, or can. */
function compareConstructors(
  walk: Walk,
  types: ts.Type[],
  signatures: ts.Signature[][],
  at: Position,
): Position | undefined {
  const [old, now] = signatures.map((list) => list[0]);
  if (!old || !now) return at;
  const [oldFlags = 0, newFlags = 0] = [old, now].map(
    ({ declaration }, side) =>
      modifiersOf(declaration) |
      (modifiersOf((types[side]!.symbol as ts.Symbol | undefined)?.valueDeclaration) &
        ModifierFlags.Abstract),
  );
  const step = {
    signature: old,
    before: old.declaration,
    after: now.declaration,
    holder: types[0],
  };
  const forSubclasses = oldFlags & (ModifierFlags.Protected | ModifierFlags.Abstract);
  const outer = forSubclasses ? onlyBy('subclassing', at) : at;
  const place = enter(outer, { kind: 'construct', ...step });
  const [gained, lost] = [newFlags & ~oldFlags, oldFlags & ~newFlags];
  if (
    lost & (ModifierFlags.NonPublicAccessibilityModifier | ModifierFlags.Abstract) &&
    !(gained & ModifierFlags.Private)
  )
    walk.note('opened', place);
  if (oldFlags & ModifierFlags.Private) return undefined;
  if (gained & ModifierFlags.Private) return void walk.note('madePrivate', place);
  if (gained & ModifierFlags.Protected) walk.note('madeProtected', place);
  if (gained & ModifierFlags.Abstract) walk.note('classMadeAbstract', place);
  const [wasInternal, isInternal] = [old, now].map(
    ({ declaration }) => !!declaration && isTaggedInternal(declaration),
  );
  if (isInternal && !wasInternal) walk.note('madeInternal', place);
  return wasInternal ? { ...outer, isInternal: true } : outer;
}

/**
 * For each old overload, finds the new one that its calls now resolve to.
 *
 *     + function f(a: unknown): object;   // added in front, so it takes the old calls,
 *       function f(a: string): string;    // which now get `object`
 */
function compareOverloads(
  walk: Walk,
  olds: ts.Signature[],
  news: ts.Signature[],
  place: Placer,
  standsIn: () => boolean,
): void {
  const compare = (old: ts.Signature, now: ts.Signature): Walk =>
    walk.trial((trial) => compareSignatures(trial, old, now, place(old, now)));
  const afresh = (old: ts.Signature, now: ts.Signature): Position => {
    const { typeParameterPairs, addedTypeArguments } = place(old, now);
    return { ...START, typeParameterPairs, addedTypeArguments };
  };
  // Whether calls that fit the one also fit the other.
  const serves = (
    old: ts.Signature,
    now: ts.Signature,
    way: 'out' | 'in',
    isExact = false,
  ): boolean => {
    const [was, is] = [parametersOf(walk.checker, old), parametersOf(walk.checker, now)];
    const [caller, callee] = way === 'out' ? [was, is] : [is, was];
    if (callee.least > caller.least || (!callee.rest && callee.count < caller.count)) return false;
    const trial = walk.trial((each) => compareSignatures(each, old, now, afresh(old, now), false));
    return trial.differences.every(
      (difference) =>
        (isExact ? sparesCalls(difference[way]) : difference[way] !== 'ordinary') &&
        difference.kind !== 'undecided',
    );
  };

  // First those that stayed as they were; then the edited ones, in order.
  const partners = new Map<ts.Signature, ts.Signature>();
  const spare = new Set(news);
  const pair = (old: ts.Signature, fits: (now: ts.Signature) => boolean): void => {
    const now = partners.has(old) ? undefined : [...spare].find(fits);
    if (now && spare.delete(now)) partners.set(old, now);
  };
  const texts = new Map([...olds, ...news].map((each) => [each, each.declaration?.getText()]));
  for (const old of olds) pair(old, (now) => texts.get(old) === texts.get(now));
  for (const old of olds)
    pair(
      old,
      (now) =>
        old.parameters.length === now.parameters.length &&
        compare(old, now).differences.length === 0,
    );
  for (const old of olds) pair(old, (now) => serves(old, now, 'out'));
  const origins = (): Map<ts.Signature, number> =>
    new Map([...partners].map(([old, now]) => [now, olds.indexOf(old)]));

  const served = new Map(
    olds
      .filter((old) => !partners.has(old))
      .map((old) => [old, news.find((now) => serves(old, now, 'out'))]),
  );
  for (const [old, server] of served) {
    const isAsLong = (now: ts.Signature): boolean =>
      old.parameters.length === now.parameters.length;
    if (!server)
      pair(
        old,
        (now) => isAsLong(now) && old.typeParameters?.length === now.typeParameters?.length,
      );
    if (!server) pair(old, isAsLong);
    if (!server && olds.length === news.length) pair(old, () => true);
  }
  const cameFrom = origins();
  // `f(a, b?)` split into `f(a)` and `f(a, b)` fails only a call that passes `undefined` on.
  const isSplit = (old: ts.Signature): boolean => {
    const { least, count, rest } = parametersOf(walk.checker, old);
    const lengths = Array.from({ length: count - least + 1 }, (_, index) => least + index);
    const takes = (now: ts.Signature, length: number): boolean =>
      takesCall(walk, old, now, length) &&
      compare(old, now).differences.every(
        ({ at, out }) =>
          out !== 'ordinary' || at.trail[place(old).trail.length]?.kind === 'parameter',
      );
    return (
      !rest && least < count && lengths.every((length) => news.some((now) => takes(now, length)))
    );
  };
  olds.forEach((old, position) => {
    const now = partners.get(old) ?? served.get(old);
    const isUnserved = served.has(old) && !served.get(old);
    if (isUnserved && isSplit(old))
      return walk.note('overloadRemoved', onlyBy('forwarding', place(old)));
    // Generic overloads were merged, and only each call's inference can tell the rest.
    if (isUnserved && old.typeParameters && olds.length > news.length && standsIn())
      return walk.note('undecided', place(old));
    if (!now) return walk.note('overloadRemoved', place(old));
    if (!partners.has(old)) walk.note('overloadsReordered', place(old, now));
    const [was, is] = [old, now].map(({ declaration }) =>
      MARKS.filter((each) => hasMark(declaration, each)),
    );
    const mark = newMark(was!, is!);
    if (mark) walk.note('marked', place(old, now), { mark });
    // An overload that was not ahead of this one before may now take its calls.
    const ahead = news
      .slice(0, news.indexOf(now))
      .filter((other) => (cameFrom.get(other) ?? Infinity) > position);
    const taker = ahead.find((other) => serves(old, other, 'out'));
    if (taker && !serves(old, taker, 'out', true)) walk.note('undecided', place(old, taker));
    else walk.adopt(compare(old, taker ?? now));
    for (const other of taker ? [] : ahead.filter((each) => serves(old, each, 'in'))) {
      const isGeneric = old.typeParameters ?? other.typeParameters;
      const returned = compare(old, other).differences.filter(
        ({ at }) => at.trail[place(old).trail.length]?.kind === 'return',
      );
      for (const difference of returned.filter(() => !isGeneric)) walk.differences.push(difference);
    }
  });
  // A function that users wrote for an old overload may do for the new one as well.
  const isImplemented = (now: ts.Signature): boolean =>
    olds.some((old) =>
      walk
        .trial((each) => compareSignatures(each, old, now, afresh(old, now)))
        .differences.every((difference) => sparesCalls(difference.in)),
    );
  for (const now of spare)
    if (![...served.values()].includes(now))
      walk.note('overloadAdded', place(undefined, now), isImplemented(now) ? { in: 'none' } : {});
}

/** Whether `now` takes the calls of `old` that give this many arguments. */
function takesCall(
  { checker, pairing }: Walk,
  old: ts.Signature,
  now: ts.Signature,
  length: number,
): boolean {
  const { least, count, rest } = parametersOf(checker, now);
  const fits = (index: number): boolean =>
    checker.isTypeAssignableTo(
      pairing.translate(defined(checker, checker.getParameterType(old, index))),
      checker.getParameterType(now, index),
    );
  return (
    least <= length &&
    (length <= count || !!rest) &&
    Array.from({ length }, (_, index) => index).every(fits)
  );
}
