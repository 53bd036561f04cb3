import { ts } from 'ts-morph';
import { constraintOf, keyParameterOf, mappedNodeOf, partOf } from '../internals';
import { bothDirections, unsure, pairingTypeParameters, type Position } from './difference';
import { assignability } from './leaves';
import { isDeferred, operandsOf } from './shapes';
import type { Walk } from './walk';

const { TypeFlags } = ts;

/**
 * Deferred types are compared part by part. What a changed part does to users cannot be decided.
 *
 *     type Name<T> = T extends User ? string : never;    // before
 *     type Name<T> = T extends Admin ? string : never;   // after: it depends on each user's `T`
 */
export function compareDeferred(walk: Walk, before: ts.Type, after: ts.Type, at: Position): void {
  const parts = walk.trial((trial) => {
    if (!compareParts(trial, before, after, unsure(at))) trial.note('undecided', at);
  });
  // What differs inside an object or a signature that it holds can be told as such.
  if (parts.differences.every((each) => each.at.trail.length > at.trail.length))
    return walk.adopt(parts);
  walk.edges.push(...parts.edges);
  const types = { before, after };
  // Relating two computed types can cost the compiler without bound; one against a plain type not.
  if (isDeferred(walk.checker, before) && isDeferred(walk.checker, after))
    return walk.note('undecided', at, types);
  const { oldFits, newFits } = assignability(walk, before, after, at);
  if (oldFits === newFits) walk.note('undecided', at, types);
  else walk.note(oldFits ? 'widened' : 'narrowed', unsure(at), types);
}

function compareParts(walk: Walk, before: ts.Type, after: ts.Type, at: Position): boolean {
  if (before.flags !== after.flags) return false;
  if (before.flags & TypeFlags.Conditional)
    return compareConditionals(walk, before as ts.ConditionalType, after as ts.ConditionalType, at);
  if (before.flags & TypeFlags.Object) return compareMapped(walk, before, after, at);
  const [olds, news] = [operandsOf(before), operandsOf(after)];
  const textOf = (type: ts.Type): string =>
    JSON.stringify([
      (type as ts.TemplateLiteralType).texts,
      (type.symbol as ts.Symbol | undefined)?.name,
    ]);
  if (olds.length !== news.length || textOf(before) !== textOf(after)) return false;
  olds.forEach((old, index) => walk.compare(old, news[index]!, at));
  return true;
}

function compareConditionals(
  walk: Walk,
  before: ts.ConditionalType,
  after: ts.ConditionalType,
  outer: Position,
): boolean {
  const [olds, news] = [
    before.root.inferTypeParameters ?? [],
    after.root.inferTypeParameters ?? [],
  ];
  if (olds.length !== news.length) return false;
  const at = pairingTypeParameters(outer, olds, news);
  walk.compare(before.checkType, after.checkType, bothDirections(at));
  walk.compare(before.extendsType, after.extendsType, bothDirections(at));
  olds.forEach((old, index) => {
    const [was, is] = [old, news[index]!].map(
      (parameter) => constraintOf(walk.checker, parameter) ?? walk.checker.getUnknownType(),
    );
    walk.compare(was!, is!, bothDirections(at));
  });
  // `type Find<T> = T extends [infer A, ...infer B] ? Find<B> : never` grows with each level, without end.
  const depth = walk.outerTypes.filter(
    (type) => (type as ts.ConditionalType).root === before.root,
  ).length;
  if (depth >= 2) return true;
  for (const branch of ['trueType', 'falseType'] as const) {
    const [old, now] = [before, after].map((type) =>
      partOf(walk.checker, type, type.root.node[branch]),
    );
    walk.compare(old!, now!, at);
  }
  return true;
}

function compareMapped(walk: Walk, before: ts.Type, after: ts.Type, outer: Position): boolean {
  const { checker } = walk;
  const [oldNode, newNode] = [mappedNodeOf(before), mappedNodeOf(after)];
  if (!oldNode || !newNode) return false;
  const formOf = ({ readonlyToken, questionToken, nameType, type }: ts.MappedTypeNode): string =>
    [readonlyToken, questionToken]
      .map((token) => token && token.kind === ts.SyntaxKind.MinusToken)
      .join() +
    !nameType +
    !type;
  if (formOf(oldNode) !== formOf(newNode)) return false;
  const at = pairingTypeParameters(
    outer,
    [keyParameterOf(checker, before)],
    [keyParameterOf(checker, after)],
  );
  const compare = (part: (node: ts.MappedTypeNode) => ts.TypeNode | undefined): void => {
    const [old, now] = [part(oldNode), part(newNode)];
    if (old && now) walk.compare(partOf(checker, before, old), partOf(checker, after, now), at);
  };
  compare((node) => node.typeParameter.constraint);
  compare((node) => node.nameType);
  compare((node) => node.type);
  return true;
}
