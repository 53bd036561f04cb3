import { ts } from 'ts-morph';
import { constraintOf, instantiate } from '../internals';
import {
  onlyBy,
  enter,
  pairingTypeParameters,
  type Position,
  reversed,
  type Step,
} from './difference';
import { inferredFor, isInferable } from './inference';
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

  news.slice(shared).forEach((extra, offset) => {
    const preset = checker.getDefaultFromTypeParameter(extra);
    const isInferred = signatures !== undefined && olds.length === 0;
    walk.note(preset || isInferred ? 'added' : 'typeParameterRequired', place(shared + offset));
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
    if (!now) return walk.note('typeParameterRemoved', place(index));
    const [oldBound, newBound] = [boundOf(old), boundOf(now)];
    const isUnbound = (type: ts.Type): boolean =>
      !!(type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown));
    if (!isUnbound(oldBound) || !isUnbound(newBound))
      walk.compare(oldBound, newBound, reversed(place(index)));

    const [was, is] = [old, now].map((parameter) => checker.getDefaultFromTypeParameter(parameter));
    if (!was) return is && walk.note('parameterMadeOptional', place(index), { in: 'none' });
    if (!is && (!signatures || index > 0)) return walk.note('typeParameterRequired', place(index));
    // A default matters little where every call infers the argument.
    const unnamed = {
      ...place(index),
      allowsExtraProperties: false,
      ignoresDirection: at.ignoresDirection,
    };
    const isInferred = signatures && isInferable(old, signatures[0]);
    walk.compare(was, is ?? newBound, isInferred ? onlyBy('none', unnamed) : unnamed);
  });
  return at;
}
