import { ts } from 'ts-morph';
import { COMPATIBLE } from '../../api';
import {
  type Checker,
  constraintOf,
  instantiate,
  leastArguments,
  objectFlagsOf,
} from '../internals';
import {
  capped,
  enter,
  pairingTypeParameters,
  type Position,
  reversed,
  type Step,
} from './difference';
import { isOptions } from './natures';
import { defined, membersOf } from './shapes';
import type { Walk } from './walk';

/** Pairs type parameters by position. `signatures` is absent for those of a type. */
export function pairTypeParameters(
  walk: Walk,
  olds: readonly ts.Type[],
  news: readonly ts.Type[],
  outer: Position,
  signatures?: [ts.Signature, ts.Signature],
): Position {
  if (olds.length + news.length === 0) return outer;
  const { checker } = walk;
  const shared = Math.min(olds.length, news.length);
  let at = pairingTypeParameters(outer, olds.slice(0, shared), news.slice(0, shared));
  const place = (index: number): Position => {
    const [before, after] = [olds[index], news[index]].map(
      (type) => type?.symbol.declarations?.[0],
    );
    const name = (news[index] ?? olds[index])!.symbol.name;
    const step: Step = { kind: 'typeParameter', index, name, before, after };
    return {
      ...enter(at, step),
      allowsExtraProperties: true,
      ignoresDirection: at.ignoresDirection || !signatures,
    };
  };
  const boundOf = (parameter: ts.Type): ts.Type =>
    constraintOf(checker, parameter) ?? checker.getUnknownType();

  // Only a call that names its type arguments minds how many there are.
  const isNeverNamed = !!signatures && olds.every((old) => isEvident(checker, old, signatures[0]));
  const counted = (index: number): Position => (isNeverNamed ? capped(place(index)) : place(index));

  news.slice(shared).forEach((extra, offset) => {
    const preset = checker.getDefaultFromTypeParameter(extra);
    const isInferred = signatures !== undefined && olds.length === 0;
    walk.note(preset || isInferred ? 'added' : 'typeParameterRequired', counted(shared + offset));
    const bound = instantiate(checker, boundOf(extra), at.addedTypeArguments);
    const inferred = signatures && inferredFor(checker, extra, ...signatures);
    const fits =
      inferred &&
      checker.isTypeAssignableTo(
        walk.pairing.translate(inferred),
        instantiate(checker, bound, at.typeParameterPairs),
      );
    const value = fits
      ? inferred
      : inferred || !preset
        ? bound
        : instantiate(checker, preset, at.addedTypeArguments);
    at = {
      ...at,
      addedTypeArguments: {
        sources: [...at.addedTypeArguments.sources, extra],
        targets: [...at.addedTypeArguments.targets, value],
      },
    };
  });
  olds.forEach((old, index) => {
    const now = news[index];
    if (!now) return walk.note('typeParameterRemoved', counted(index));
    const [oldBound, newBound] = [boundOf(old), boundOf(now)];
    const isUnbound = (type: ts.Type): boolean =>
      !!(type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown));
    if (!isUnbound(oldBound) || !isUnbound(newBound))
      walk.compare(oldBound, newBound, reversed(place(index)));

    const [was, is] = [old, now].map((parameter) => checker.getDefaultFromTypeParameter(parameter));
    if (!was) return is && walk.note('parameterMadeOptional', place(index), { in: COMPATIBLE });
    if (!is && (!signatures || index > 0)) return walk.note('typeParameterRequired', place(index));
    // A default matters little where every call infers the argument.
    const unnamed = {
      ...place(index),
      allowsExtraProperties: false,
      ignoresDirection: at.ignoresDirection,
    };
    const isInferred = signatures && isInferable(old, signatures[0]);
    walk.compare(was, is ?? newBound, isInferred ? capped(unnamed, COMPATIBLE) : unnamed);
  });
  return at;
}

/** What old calls pass where the new signature has this type parameter: alone, as an argument of a type, or in a callback's result. */
function inferredFor(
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
  return undefined;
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
 *     function oneOf<T extends string>(values: T[]): Schema<T>;         // the literals are it
 */
function isEvident(checker: Checker, parameter: ts.Type, signature: ts.Signature): boolean {
  const carries = (type: ts.Type): boolean =>
    type.isUnionOrIntersection()
      ? type.types.some(carries)
      : type.getCallSignatures().some((call) => carries(call.getReturnType())) ||
        (!!(objectFlagsOf(type) & ts.ObjectFlags.Reference) &&
          !checker.isArrayType(type) &&
          type.getCallSignatures().length === 0 &&
          !isOptions(type) &&
          checker.getTypeArguments(type as ts.TypeReference).includes(parameter));
  const bound = constraintOf(checker, parameter);
  const isLiteral =
    !!bound &&
    membersOf(bound).every(({ flags }) => flags & (ts.TypeFlags.String | ts.TypeFlags.Number));
  const isCarried = (each: ts.Symbol): boolean => carries(checker.getTypeOfSymbol(each));
  return (
    (!!signature.thisParameter && isCarried(signature.thisParameter)) ||
    (isInferable(parameter, signature) && (isLiteral || signature.parameters.some(isCarried)))
  );
}

const isInferable = ({ symbol }: ts.Type, signature: ts.Signature): boolean =>
  signature.parameters.slice(0, leastArguments(signature)).some(({ valueDeclaration }) =>
    (valueDeclaration as ts.ParameterDeclaration | undefined)?.type
      ?.getText()
      .split(/[^\w$]+/)
      .includes(symbol.name),
  );
