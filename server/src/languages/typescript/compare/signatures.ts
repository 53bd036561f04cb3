import { ts } from 'ts-morph';
import { type Checker, constraintOf, hasRestParameter, leastArguments } from '../internals';
import { enter, onlyBy, unsure, type Position, reversed } from './difference';
import { isRecast } from './inference';
import { assignability } from './leaves';
import { defined, mayBeUndefined } from './shapes';
import { pairTypeParameters } from './type-parameters';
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
    isRecast(checker, old, now) ? unsure(outer) : outer,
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
    found.differences.some(({ out }) => out === 'ordinary') &&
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
  walk.note(takesNothing ? 'added' : 'requiredParameter', isMethod ? unsure(place) : place);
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
    const name = after ? nameAt(checker, now, index) : before && nameAt(checker, old, index);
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
    if (index >= is.count && !is.rest) {
      // Vue's tools give every slot a parameter, also one that hands over nothing.
      const isEmpty =
        at.trail.at(-2)?.role === 'slot' &&
        checker.typeToString(checker.getParameterType(old, index)) === '{}';
      if (!isEmpty) walk.note('removed', place(index));
    } else if (index >= was.count && !was.rest)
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
          walk.note(
            'parameterMadeRequired',
            wasNeeded ? onlyBy('untyped', place(index)) : place(index),
          );
        else
          walk.note(
            'parameterMadeOptional',
            place(index),
            mayBeUndefined(before) || index >= is.count ? { in: 'none' } : {},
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
      walk.compare(before, after, reversed(isInferred ? unsure(place(index)) : place(index)));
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
      was.rest && !restAt.trail.at(-1)!.before ? onlyBy('untyped', restAt) : restAt,
    );
  }
}

/** In `(...args: [value: string])`, the label. Empty where there is no name. */
function nameAt(checker: Checker, signature: ts.Signature, index: number): string {
  const { parameters } = signature;
  const last = parameters.length - 1;
  const parameter = parameters[Math.min(index, last)]!;
  const rest = index >= last && hasRestParameter(signature) && checker.getTypeOfSymbol(parameter);
  if (!rest || !checker.isTupleType(rest)) return parameter.name.replace(/^__\d+$/, '');
  const label = (rest as ts.TupleTypeReference).target.labeledElementDeclarations?.[index - last];
  return label && ts.isIdentifier(label.name) ? label.name.text : '';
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
  walk.compare(old.getReturnType(), now.getReturnType(), place);
}
