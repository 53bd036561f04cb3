import { ts } from 'ts-morph';
import { type Checker, constraintOf, leastArguments, objectFlagsOf } from '../internals';
import { defined, membersOf } from './shapes';

// What the calls of a generic function infer for its type parameters, and what they have to name.

const { Any, Unknown, NonPrimitive, Intersection } = ts.TypeFlags;
const SHAPES = Any | Unknown | NonPrimitive | Intersection | ts.TypeFlags.Object;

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
      parametersText(old).replaceAll(olds[index]!.symbol.name, '') !==
        parametersText(now).replaceAll(parameter.symbol.name, '')
    );
  };
  return (
    old.parameters.length === now.parameters.length &&
    olds.every((each) => isInferable(each, old)) &&
    olds.some((_, index) => isWhole(news[index], index))
  );
}

const parametersText = ({ parameters }: ts.Signature): string =>
  parameters
    .map(({ valueDeclaration: node }) => (node as ts.HasType | undefined)?.type?.getText())
    .join();

/**
 * Whether a call gains nothing by naming this type argument, as it does in `state<Id | null>(null)`.
 *
 *     function optional<T>(schema: Schema<T>): Schema<T | undefined>;   // the argument carries it
 *     function then<T>(next: () => Result<T>): Result<T>;               // its result does
 *     function pick<K extends keyof Row>(keys: K[]): Pick<Row, K>;      // the values given are it
 */
export function isEvident(checker: Checker, parameter: ts.Type, signature: ts.Signature): boolean {
  const carries = (type: ts.Type): boolean => {
    if (type.isUnionOrIntersection()) return type.types.some(carries);
    if (type.getCallSignatures().some((call) => carries(call.getReturnType()))) return true;
    // Settings and plain callbacks are written in place, and have no type of their own to carry.
    const isWritten = type.getProperties().every(({ flags }) => flags & ts.SymbolFlags.Optional);
    return (
      !checker.isArrayType(type) && !isWritten && argumentsOf(checker, type).includes(parameter)
    );
  };
  const isCarried = (each: ts.Symbol): boolean => carries(checker.getTypeOfSymbol(each));
  // `T extends object` leaves a shape to be named. A literal, a key or an outer type parameter does not.
  const bound = constraintOf(checker, parameter);
  const isChoice = !!bound && !membersOf(bound).some(({ flags }) => flags & SHAPES);
  return (
    (!!signature.thisParameter && isCarried(signature.thisParameter)) ||
    (isChoice && isMentioned(parameter, signature.parameters)) ||
    (isInferable(parameter, signature) && signature.parameters.some(isCarried))
  );
}

const argumentsOf = (checker: Checker, type: ts.Type): readonly ts.Type[] =>
  objectFlagsOf(type) & ts.ObjectFlags.Reference
    ? checker.getTypeArguments(type as ts.TypeReference)
    : (type.aliasTypeArguments ?? []);

/** Every call gives an argument that holds it. */
export const isInferable = (parameter: ts.Type, signature: ts.Signature): boolean =>
  isMentioned(parameter, signature.parameters.slice(0, leastArguments(signature)));

const isMentioned = ({ symbol }: ts.Type, parameters: readonly ts.Symbol[]): boolean =>
  parameters.some(({ valueDeclaration }) =>
    (valueDeclaration as ts.ParameterDeclaration | undefined)?.type
      ?.getText()
      .split(/[^\w$]+/)
      .includes(symbol.name),
  );
