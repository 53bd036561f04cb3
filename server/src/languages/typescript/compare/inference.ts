import { ts } from 'ts-morph';
import { type Checker, constraintOf, leastArguments, objectFlagsOf } from '../internals';
import { defined, membersOf } from './shapes';

// What the calls of a generic function infer for its type parameters.

/** What old calls pass where the new signature has this type parameter: alone, as an argument of a type, or in a callback's result. */
export function inferredFor(
  checker: Checker,
  parameter: ts.Type,
  old: ts.Signature,
  now: ts.Signature,
): ts.Type | undefined {
  const search = (given: ts.Type, wanted: ts.Type, depth = 0): ts.Type | undefined => {
    const [before, after] = [
      defined(checker, given),
      defined(checker, wanted),
    ] as ts.TypeReference[];
    if (after === parameter) return before;
    const [was, is] = [before!, after!].map((type) => type.getCallSignatures()[0]?.getReturnType());
    if (was && is && depth < 3) return search(was, is, depth + 1);
    if (after!.isUnion())
      return after.types
        .filter((part) => part !== parameter)
        .flatMap((part) => membersOf(before!).flatMap((own) => search(own, part, depth) ?? []))[0];
    if (after!.isIntersection() && before!.isIntersection())
      return after.types.flatMap((part) =>
        before.types.flatMap((own) => (part === parameter ? [] : (search(own, part, depth) ?? []))),
      )[0];
    const isAlike =
      after!.target &&
      (before!.target === after!.target ||
        (!!after!.getSymbol() &&
          before!.getSymbol()?.name === after!.symbol.name &&
          !!before!.target) ||
        (checker.isArrayType(before!) && checker.isArrayType(after!)));
    if (!isAlike || !((after as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference))
      return undefined;
    return checker.getTypeArguments(before!)[checker.getTypeArguments(after!).indexOf(parameter)];
  };
  const count = Math.min(old.parameters.length, now.parameters.length);
  for (let index = 0; index < count; index++) {
    const found = search(
      checker.getParameterType(old, index),
      checker.getParameterType(now, index),
    );
    if (found) return found;
  }
  const [was, is] = [old.thisParameter, now.thisParameter];
  return was && is && search(checker.getTypeOfSymbol(was), checker.getTypeOfSymbol(is));
}

/**
 * Whether the type parameters now stand for other things, so that pairing them tells nothing.
 *
 *     orElse<A>(f: () => Result<A>): Result<A>;       // before
 *     orElse<R extends Result<unknown>>(f: () => R): R;   // after
 */
export function isRecast(checker: Checker, old: ts.Signature, now: ts.Signature): boolean {
  const [olds = [], news = []] = [old.typeParameters, now.typeParameters];
  const isWhole = (parameter: ts.Type | undefined, index: number): boolean => {
    const bound = parameter && constraintOf(checker, parameter);
    // What was written around the old parameter has become the bound of the new one.
    return (
      !!bound &&
      !constraintOf(checker, olds[index]!) &&
      !!(objectFlagsOf(membersOf(bound)[0]!) & ts.ObjectFlags.Reference) &&
      parametersText(old, olds[index]!) !== parametersText(now, parameter)
    );
  };
  return (
    old.parameters.length === now.parameters.length &&
    olds.every((each) => isInferable(each, old)) &&
    olds.some((_, index) => isWhole(news[index], index))
  );
}

const wordsOf = ({ valueDeclaration: node }: ts.Symbol): string[] =>
  (node as ts.HasType | undefined)?.type?.getText().match(/[\w$]+|\S/g) ?? [];

/** How the parameters' types are written around a type parameter. */
const parametersText = ({ parameters }: ts.Signature, { symbol }: ts.Type): string =>
  parameters
    .flatMap(wordsOf)
    .filter((word) => word !== symbol.name)
    .join(' ');

/** Every call gives an argument that holds it. */
export const isInferable = ({ symbol }: ts.Type, signature: ts.Signature): boolean =>
  signature.parameters.slice(0, leastArguments(signature)).flatMap(wordsOf).includes(symbol.name);
