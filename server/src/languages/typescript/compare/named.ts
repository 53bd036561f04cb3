import { ts } from 'ts-morph';
import { BREAKING, COMPATIBLE } from '../../api';
import { type Checker, instantiate, objectFlagsOf } from '../internals';
import { capped, effectAt, enter, type Position, turn } from './difference';
import { assignability } from './leaves';
import { isDeferred, typeArgumentsOf, typeSymbolsOf } from './shapes';
import { isForeign } from './symbols';
import { isComputed, varianceOf } from './variance';
import type { Walk } from './walk';

const { SymbolFlags } = ts;

/**
 * Two uses of one declaration differ only in their type arguments: the declaration itself is
 * compared once, as a unit of its own. False where the types have to be opened instead.
 */
export function compareNamed(walk: Walk, before: ts.Type, after: ts.Type, at: Position): boolean {
  const { checker, pairing, unit } = walk;
  const isOwn = (symbol: ts.Symbol, meaning: string): boolean =>
    walk.isAtStart && symbol === unit.before && meaning === unit.meaning;

  const [oldValue, newValue] = [before, after].map((type) => valueSymbolOf(checker, type));
  if (oldValue && newValue && !isOwn(oldValue, 'value') && pairing.arePaired(oldValue, newValue)) {
    const meaning = oldValue.flags & newValue.flags & SymbolFlags.Enum ? 'type' : 'value';
    if (!pairing.areUntouched(oldValue, newValue))
      walk.edges.push({ unit: pairing.unit(meaning, oldValue, newValue), at });
    return true;
  }
  for (const old of typeSymbolsOf(before))
    for (const now of typeSymbolsOf(after))
      if (
        !isOwn(old, 'type') &&
        pairing.arePaired(old, now) &&
        compareUses(walk, [before, after], [old, now], at)
      )
        return true;
  return false;
}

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

function compareUses(
  walk: Walk,
  [before, after]: [ts.Type, ts.Type],
  [old, now]: [ts.Symbol, ts.Symbol],
  at: Position,
): boolean {
  const { checker, pairing } = walk;
  const isLocalAlias = old.declarations?.some(({ parent }) => ts.isBlock(parent));
  const oldArguments = typeArgumentsOf(checker, before, old);
  const newArguments = typeArgumentsOf(checker, after, now);
  const [oldParameters = [], newParameters = []] = [old, now].map(
    (symbol) => checker.getLocalTypeParametersOfClassOrInterfaceOrTypeAlias(symbol) ?? [],
  );
  if (isLocalAlias || !areAligned(oldParameters, newParameters)) return false;

  const isOpaque = isDeferred(checker, before) || isDeferred(checker, after);
  const inArguments = walk.trial((trial) =>
    newArguments.forEach((argument, index) => {
      const preset =
        index < oldArguments.length
          ? undefined
          : checker.getDefaultFromTypeParameter(newParameters[index]!);
      const filled = {
        sources: newParameters.slice(0, oldArguments.length),
        targets: oldArguments,
      };
      const given = oldArguments[index] ?? (preset && instantiate(checker, preset, filled));
      const variance = isOpaque ? undefined : varianceOf(checker, now, index);
      const kind = checker.isArrayType(before) ? 'element' : 'argument';
      const inside = { ...enter(at, { kind, index, holder: before }), isLenient: at.isLenient };
      const isExact = variance !== undefined;
      if (given)
        trial.compare(given, argument, isExact ? turn(inside, variance) : capped(turn(inside, 0)));
    }),
  );
  const isUntouched = pairing.areUntouched(old, now);
  if (isUntouched && inArguments.differences.length + inArguments.edges.length === 0) return true;
  // What `Pick` or a conditional type makes of its arguments shows only in the result.
  const isAlias = before.aliasSymbol === old;
  if (
    !isOpaque &&
    oldArguments.length > 0 &&
    isAlias &&
    (isComputed(checker, old) || isComputed(checker, now))
  )
    return false;
  if (!isOpaque && !isForeign(old) && inArguments.differences.length > 0 && isAlias) return false;

  if (!isOpaque && !isForeign(old)) deferToCompiler(walk, inArguments, [before, after], at);
  walk.adopt(inArguments);
  if (!isUntouched)
    walk.edges.push({ unit: pairing.unit('type', old, now), at: isOpaque ? capped(at) : at });
  return true;
}

/** Variance is only estimated here, so where an argument just widened or narrowed, the compiler decides. */
function deferToCompiler(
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
    out: newFits ? COMPATIBLE : BREAKING,
    in: oldFits ? COMPATIBLE : BREAKING,
  });
  for (const difference of estimated)
    for (const way of ['out', 'in'] as const)
      difference[way] = Math.min(difference[way], limit[way]);
}

/** Whether arguments at one position mean the same. Parameters may be renamed or appended. */
function areAligned(olds: ts.Type[], news: ts.Type[]): boolean {
  const names = news.map(({ symbol }) => symbol.name);
  return (
    olds.length <= news.length &&
    olds.every(({ symbol }, index) => [index, -1].includes(names.indexOf(symbol.name)))
  );
}
