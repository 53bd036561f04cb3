import { ts } from 'ts-morph';
import type { ApiChange } from '../../api';
import type { Pairing } from '../compare/pairing';
import { isForeign, mentionedSymbols } from '../compare/symbols';
import type { Judged } from './drafts';
import { keyOf } from './subjects';

const isOwnObject = (type: ts.Type): boolean =>
  type.isUnionOrIntersection()
    ? type.types.some(isOwnObject)
    : type.getProperties().some((member) => !isForeign(member));

/** An interface that became a union is told as one change, whatever became of its members. */
export function hiddenBehind(pairing: Pairing, judged: Judged[]): ApiChange['hides'] {
  if (judged.some(({ use }) => use === 'undecided')) return 'anything';
  const replaced = judged.filter(({ difference: { before, members } }) =>
    (members ?? (before ? [before] : [])).some(isOwnObject),
  );
  const nodes = new Set<ts.Node>();
  for (const { subject } of replaced) {
    const node = subject.member?.after ?? subject.after;
    // An inferred type does not show what it is made of.
    if (!node || !(ts.isInterfaceDeclaration(node) || (node as ts.HasType).type)) return 'anything';
    nodes.add(node);
  }
  for (const node of nodes)
    for (const { declarations = [] } of mentionedSymbols(pairing.checker, node))
      for (const declaration of declarations) nodes.add(declaration);
  return [...nodes].map((after) => keyOf(pairing, { after }));
}
