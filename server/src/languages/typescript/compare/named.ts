import { ts } from 'ts-morph';
import { rarer } from '../../levels';
import { type Checker, instantiate, objectFlagsOf } from '../internals';
import { bothDirections, unsure, effectAt, enter, type Position, withPolarity } from './difference';
import { assignability } from './leaves';
import { marksOf } from './marks';
import { isDeferred, typeArgumentsOf, typeSymbolsOf } from './shapes';
import { isForeign } from './symbols';
import { isComputed, varianceOf } from './variance';
import type { Walk } from './walk';

const { SymbolFlags } = ts;

/**
 * Two uses of one declaration are compared by their type arguments. The declaration itself is
 * compared once, as a unit that they lead to. False where their members have to be compared instead.
 *
 *     function f(): Box<string>;    // before
 *     function f(): Box<number>;    // after: compare `string` with `number`, and lead to `Box`
 */
export function compareNamed(walk: Walk, before: ts.Type, after: ts.Type, at: Position): boolean {
  const { checker, pairing, unit } = walk;
  const isBeingCompared = (symbol: ts.Symbol, meaning: string): boolean =>
    walk.isAtStart && symbol === unit.before && meaning === unit.meaning;

  const [oldValue, newValue] = [before, after].map((type) => valueSymbolOf(checker, type));
  if (
    oldValue &&
    newValue &&
    !isBeingCompared(oldValue, 'value') &&
    pairing.arePaired(oldValue, newValue)
  ) {
    const meaning = oldValue.flags & newValue.flags & SymbolFlags.Enum ? 'type' : 'value';
    if (!pairing.areUntouched(oldValue, newValue))
      walk.edges.push({ unit: pairing.unit(meaning, oldValue, newValue), at });
    return true;
  }
  // Nobody builds a `Readonly<Job>` who does not build a `Job`. A `Partial<Job>` is another matter.
  const [oldWhole, newWhole] = [before, after].map(behindReadonly);
  if (
    oldWhole &&
    newWhole &&
    typeSymbolsOf(newWhole).some((each) => marksOf(each).includes('sealed'))
  )
    return compareNamed(walk, oldWhole, newWhole, at);
  for (const old of typeSymbolsOf(before))
    for (const now of typeSymbolsOf(after))
      if (
        !isBeingCompared(old, 'type') &&
        pairing.arePaired(old, now) &&
        compareArguments(walk, [before, after], [old, now], at)
      )
        return true;
  return false;
}

const behindReadonly = ({ aliasSymbol, aliasTypeArguments }: ts.Type): ts.Type | undefined =>
  aliasSymbol?.name === 'Readonly' && isForeign(aliasSymbol) ? aliasTypeArguments?.[0] : undefined;

/** For `typeof parse`, the function, class or enum. */
function valueSymbolOf(checker: Checker, type: ts.Type): ts.Symbol | undefined {
  const symbol = type.symbol as ts.Symbol | undefined;
  const declaration = symbol?.valueDeclaration;
  if (!declaration || !(objectFlagsOf(type) & ts.ObjectFlags.Anonymous)) return undefined;
  const isStatement =
    ts.isFunctionDeclaration(declaration) ||
    ts.isClassDeclaration(declaration) ||
    ts.isEnumDeclaration(declaration);
  return isStatement && !ts.isBlock(declaration.parent) && checker.getTypeOfSymbol(symbol) === type
    ? symbol
    : undefined;
}

function compareArguments(
  walk: Walk,
  [before, after]: [ts.Type, ts.Type],
  [old, now]: [ts.Symbol, ts.Symbol],
  at: Position,
): boolean {
  const { checker, pairing } = walk;
  // An alias inside a function can use that function's type parameters, which its arguments omit.
  const isLocalAlias = old.declarations?.some(({ parent }) => ts.isBlock(parent));
  const oldArguments = typeArgumentsOf(checker, before, old);
  const newArguments = typeArgumentsOf(checker, after, now);
  const [oldParameters = [], newParameters = []] = [old, now].map(
    (symbol) => checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(symbol) ?? [],
  );
  // Svelte's `Snippet<[A, B]>` is a callback, and its argument the list of parameters.
  const isSnippet = old.name === 'Snippet' && isForeign(old);
  if (isLocalAlias || isSnippet || !areAligned(oldParameters, newParameters)) return false;

  const isUnevaluated = isDeferred(checker, before) || isDeferred(checker, after);
  // Vue's `Ref<T>` is a `Ref<T, T>`, whose second argument only says what may be written.
  const repeatsArgument = (index: number): boolean => {
    const earlier = newParameters.indexOf(
      checker.getDefaultFromTypeParameter(newParameters[index]!)!,
    );
    return earlier >= 0 && [oldArguments, newArguments].every((all) => all[earlier] === all[index]);
  };
  const inArguments = walk.trial((trial) =>
    newArguments.forEach((argument, index) => {
      // `Box<string>` became `Box<string, E>`: old uses had the default of the new parameter.
      const preset =
        index < oldArguments.length
          ? undefined
          : checker.getDefaultFromTypeParameter(newParameters[index]!);
      const filled = {
        sources: newParameters.slice(0, oldArguments.length),
        targets: oldArguments,
      };
      const given = oldArguments[index] ?? (preset && instantiate(checker, preset, filled));
      const variance = isUnevaluated ? undefined : varianceOf(checker, now, index);
      if (variance === undefined && repeatsArgument(index)) return;
      const kind = checker.isArrayType(before) ? 'element' : 'argument';
      const inside = {
        ...enter(at, { kind, index, holder: before }),
        allowsExtraProperties: at.allowsExtraProperties,
      };
      // What old calls infer for a new type parameter of a function is only estimated.
      const isExact =
        variance !== undefined && !(preset && at.addedTypeArguments.sources.length > 0);
      if (given)
        trial.compare(
          given,
          argument,
          isExact ? withPolarity(inside, variance) : unsure(bothDirections(inside)),
        );
    }),
  );
  const isUntouched = pairing.areUntouched(old, now);
  if (isUntouched && inArguments.differences.length + inArguments.edges.length === 0) return true;
  // `type Chain<Used> = Omit<{ min(): Chain<Used | 'min'> }, Used>` would be opened without end.
  const isRecursive = walk.outerTypes.some(({ aliasSymbol }) => aliasSymbol === old);
  if (!isForeign(old) && isRecursive && inArguments.differences.length === 0) {
    walk.adopt(inArguments);
    walk.edges.push({ unit: pairing.unit('type', old, now), at: unsure(at) });
    return true;
  }
  // `Pick<User, 'id'>` computes its members, so only they show what a changed argument does.
  const isAlias = before.aliasSymbol === old;
  if (
    !isUnevaluated &&
    oldArguments.length > 0 &&
    isAlias &&
    (isComputed(checker, old) || isComputed(checker, now))
  )
    return false;
  // The repository's own alias is cheap to open, and its members tell more than its variance.
  if (!isUnevaluated && !isForeign(old) && inArguments.differences.length > 0 && isAlias)
    return false;

  if (!isUnevaluated && !isForeign(old)) checkVariance(walk, inArguments, [before, after], at);
  walk.adopt(inArguments);
  if (!isUntouched)
    walk.edges.push({ unit: pairing.unit('type', old, now), at: isUnevaluated ? unsure(at) : at });
  return true;
}

/**
 * Variance is only estimated, so it may not call breaking what the compiler accepts.
 *
 *     interface Sink<T> { put(item: T): void }
 *     declare const sink: Sink<'a' | 'b'>;   // was Sink<'a'>, and still fits where that did
 */
function checkVariance(
  walk: Walk,
  { differences }: Walk,
  [before, after]: [ts.Type, ts.Type],
  at: Position,
): void {
  const estimated = differences.filter(
    ({ kind, at: { polarity } }) =>
      polarity !== at.polarity && (kind === 'widened' || kind === 'narrowed'),
  );
  if (estimated.length === 0) return;
  const { oldFits, newFits } = assignability(walk, before, after, at);
  const limit = effectAt(at, {
    out: newFits ? 'none' : 'ordinary',
    in: oldFits ? 'none' : 'ordinary',
  });
  for (const difference of estimated)
    for (const way of ['out', 'in'] as const) difference[way] = rarer(difference[way], limit[way]);
}

/** Whether arguments at one position mean the same. Parameters may be renamed or appended. */
function areAligned(olds: ts.Type[], news: ts.Type[]): boolean {
  const names = news.map(({ symbol }) => symbol.name);
  return (
    olds.length <= news.length &&
    olds.every(({ symbol }, index) => [index, -1].includes(names.indexOf(symbol.name)))
  );
}
