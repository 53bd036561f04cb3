import { ts } from 'ts-morph';
import { BREAKING, COMPATIBLE } from '../../api';
import {
  type Checker,
  constraintOf,
  hasRestParameter,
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
import { assignability } from './leaves';
import { isOptions } from './natures';
import { defined, mayBeUndefined, membersOf } from './shapes';
import { compareUnedited } from './unedited';
import type { Walk } from './walk';

export interface Parameters {
  /** How many have a position of their own. */
  count: number;
  least: number;
  /** The array type of the remaining ones. */
  rest?: ts.Type;
}

export function parametersOf(checker: Checker, signature: ts.Signature): Parameters {
  const { parameters } = signature;
  const least = leastArguments(signature);
  if (!hasRestParameter(signature)) return { count: parameters.length, least };
  const count = parameters.length - 1;
  const rest = checker.getTypeOfSymbol(parameters[count]!);
  if (!checker.isTupleType(rest)) return { count, least, rest };
  const { fixedLength, minLength, combinedFlags } = (rest as ts.TupleTypeReference).target;
  return {
    count: count + fixedLength,
    least: minLength > 0 ? count + Math.min(minLength, fixedLength) : least,
    rest: combinedFlags & ts.ElementFlags.Variable ? rest : undefined,
  };
}

export function compareSignatures(
  walk: Walk,
  old: ts.Signature,
  now: ts.Signature,
  outer: Position,
  withResult = true,
): void {
  const { checker } = walk;
  if (withResult && compareUnedited(walk, old, now, outer)) return;
  // A class's type parameters are its constructor's too, and are reported for the class.
  const isOfClass = now.typeParameters?.[0]?.symbol.declarations?.some(({ parent }) =>
    ts.isClassLike(parent),
  );
  const reporter = isOfClass ? walk.trial(() => undefined) : walk;
  const at = pairTypeParameters(
    reporter,
    old.typeParameters ?? [],
    now.typeParameters ?? [],
    isRecast(checker, old, now) ? capped(outer) : outer,
    [old, now],
  );
  const isMadeGeneric = !old.typeParameters && now.typeParameters !== undefined;
  const found = walk.trial((trial) => {
    compareThis(trial, old, now, at);
    compareParameters(trial, old, now, at);
    if (withResult) compareResults(trial, old, now, at);
  });
  // `f(a: string)` became `f<T>(a: Wrapped<T>)`. What old calls infer for `T` was only estimated,
  // so it is no sure break if the compiler finds that the new signature can stand in for the old.
  const { holder } = outer.trail.at(-1) ?? {};
  const after =
    isMadeGeneric && holder && now.declaration && checker.getTypeAtLocation(now.declaration);
  if (
    after &&
    found.differences.some(({ out }) => out === BREAKING) &&
    old.parameters.length <= now.parameters.length
  )
    if (checker.isTypeAssignableTo(after, holder))
      return walk.note('undecided', outer, { before: holder, after });
  walk.adopt(found);
}

function compareThis(walk: Walk, old: ts.Signature, now: ts.Signature, at: Position): void {
  const { checker } = walk;
  const [was, is] = [old.thisParameter, now.thisParameter];
  const place = enter(at, {
    kind: 'this',
    before: was?.valueDeclaration,
    after: is?.valueDeclaration,
  });
  if (was && is)
    return walk.compare(checker.getTypeOfSymbol(was), checker.getTypeOfSymbol(is), reversed(place));
  if (was) return walk.note('parameterMadeOptional', place);
  if (!is) return;
  // A method is called on its object; a plain function on nothing.
  const isMethod = at.trail.at(-2)?.kind === 'property';
  const takesNothing = checker.isTypeAssignableTo(
    checker.getVoidType(),
    checker.getTypeOfSymbol(is),
  );
  walk.note(takesNothing ? 'added' : 'requiredParameter', isMethod ? capped(place) : place);
}

function compareParameters(walk: Walk, old: ts.Signature, now: ts.Signature, at: Position): void {
  const { checker } = walk;
  const [was, is] = [parametersOf(checker, old), parametersOf(checker, now)];
  const place = (index: number): Position => {
    const [before, after] = [old, now].map((signature, side) => {
      const { count, rest } = side === 0 ? was : is;
      return index < count || rest
        ? (signature.parameters[index] ?? signature.parameters.at(-1))
        : undefined;
    });
    const name = (after ?? before)?.name.replace(/^__\d+$/, '');
    return enter(at, {
      kind: 'parameter',
      index,
      name,
      before: before?.valueDeclaration,
      after: after?.valueDeclaration,
    });
  };
  const count = Math.max(was.count, is.count);
  for (let index = 0; index < count; index++) {
    if (index >= is.count && !is.rest) walk.note('removed', place(index));
    else if (index >= was.count && !was.rest)
      walk.note(index < is.least ? 'requiredParameter' : 'added', place(index));
    else {
      let [before, after] = [
        checker.getParameterType(old, index),
        checker.getParameterType(now, index),
      ];
      const [wasRequired, isRequired] = [index < was.least, index < is.least];
      if (wasRequired !== isRequired) {
        // Untyped JavaScript only seems to let every argument go.
        const wasNeeded = isPlain(old.parameters[index]?.valueDeclaration);
        if (isRequired)
          walk.note('parameterMadeRequired', wasNeeded ? capped(place(index)) : place(index));
        else
          walk.note(
            'parameterMadeOptional',
            place(index),
            mayBeUndefined(before) || index >= is.count ? { in: COMPATIBLE } : {},
          );
        [before, after] = [defined(checker, before), defined(checker, after)];
      }
      // `f<T extends Base>(a: Base)` became `f<T extends Base>(a: T)`: calls infer what they passed.
      const isInferred =
        after.isTypeParameter() &&
        !before.isTypeParameter() &&
        now.typeParameters?.includes(after) &&
        assignability(walk, before, constraintOf(checker, after) ?? checker.getUnknownType(), at)
          .oldFits;
      walk.compare(before, after, reversed(isInferred ? capped(place(index)) : place(index)));
    }
  }
  if (was.rest && is.rest) {
    const isAligned = was.count === is.count && old.parameters.length === now.parameters.length;
    const [before, after] = [old, now].map((signature) =>
      checker.getParameterType(signature, count),
    );
    const isArray = [was.rest, is.rest].every(
      (type) => checker.isArrayType(type) || type.flags & ts.TypeFlags.Any,
    );
    const types = isAligned && !isArray ? [was.rest, is.rest] : [before, after];
    walk.compare(types[0]!, types[1]!, reversed(place(count)));
  } else if (was.rest ?? is.rest) {
    // An untyped JavaScript function that reads `arguments` only seems to declare one.
    const restAt = place(count);
    walk.note(
      was.rest ? 'removed' : 'added',
      was.rest && !restAt.trail.at(-1)!.before ? capped(restAt) : restAt,
    );
  }
}

const isPlain = (node?: ts.Node): boolean =>
  !!node &&
  ts.isParameter(node) &&
  !(node.type ?? node.initializer ?? node.questionToken ?? node.dotDotDotToken) &&
  ts.getJSDocParameterTags(node).length === 0;

function compareResults(walk: Walk, old: ts.Signature, now: ts.Signature, at: Position): void {
  const { checker } = walk;
  const place = enter(at, { kind: 'return', before: old.declaration, after: now.declaration });
  const [was, is] = [old, now].map((signature) => checker.getTypePredicateOfSignature(signature));
  if (was && is && was.kind === is.kind && was.parameterIndex === is.parameterIndex) {
    if (was.type && is.type) walk.compare(was.type, is.type, place);
    else if (was.type ?? is.type) walk.note(was.type ? 'guardLost' : 'guardGained', place);
    return;
  }
  if (was) walk.note('guardLost', place);
  else if (is) walk.note('guardGained', place);
  // A template calls a slot's `close()` for its effect.
  const isForEffect = now.getReturnType().flags & ts.TypeFlags.Void && at.trail[0]?.role;
  walk.compare(old.getReturnType(), now.getReturnType(), isForEffect ? capped(place) : place);
}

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
function isRecast(checker: Checker, old: ts.Signature, now: ts.Signature): boolean {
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
