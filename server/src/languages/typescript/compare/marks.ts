import { ts } from 'ts-morph';
import { remember } from '../../../support/maps';
import { ownSymbolOf } from '../internals';
import { type Mark, MARKS, tagsOf, UNPROMISED } from '../outline/tags';
import { pathOf } from '../parse';
import type { Step, Unit } from './difference';
import { isTaggedThroughout } from './symbols';

// What an author says of an API. A mark counts on either side, so also in the change that adds it.

export const hasMark = (node: ts.Node | undefined, mark: Mark): boolean =>
  !!node &&
  pathOf(node) !== undefined &&
  [node, ...constantsBeside(node)].some((each) => tagsOf(each).includes(mark));

/** `const Code` and `type Code` are written in place of an enum, under one comment. */
const constantsBeside = (node: ts.Node): ts.Node[] =>
  ts.isTypeAliasDeclaration(node)
    ? (ownSymbolOf(node)?.declarations?.filter(ts.isVariableDeclaration) ?? [])
    : [];

export const isUnpromising = (mark: Mark): boolean => UNPROMISED.some((each) => each === mark);

/** One overload's `@beta` is not the function's, while one part's `@sealed` is the interface's. */
export const marksOf = (symbol: ts.Symbol): Mark[] =>
  MARKS.filter((mark) =>
    isUnpromising(mark)
      ? isTaggedThroughout(symbol, (node) => hasMark(node, mark))
      : symbol.declarations?.some((node) => hasMark(node, mark)),
  );

/** A mark that takes a promise back. Going from `@alpha` to `@beta` takes none. */
export const newMark = (olds: Mark[], news: Mark[]): Mark | undefined =>
  news.find((mark) => !olds.includes(mark) && !(isUnpromising(mark) && olds.some(isUnpromising)));

export const isSealed = ({ meaning, before, after }: Unit): boolean =>
  [before, after].some(
    (symbol) =>
      (meaning === 'type' || symbol.flags & ts.SymbolFlags.Class) &&
      marksOf(symbol).includes('sealed'),
  );

const unpromised = new WeakMap<ts.Node, boolean>();

/** It, or the class, interface or namespace around it, is `@alpha`, `@beta` or `@experimental`. */
const isInUnpromised = (node?: ts.Node): boolean =>
  !!node &&
  remember(
    unpromised,
    node,
    () => UNPROMISED.some((mark) => hasMark(node, mark)) || isInUnpromised(node.parent),
  );

export const isUnpromised = (symbol: ts.Symbol): boolean =>
  isTaggedThroughout(symbol, isInUnpromised);

const isOfClass = (node: ts.Node): boolean =>
  ts.isClassLike(node.parent) ||
  ts.isParameterPropertyDeclaration(node, node.parent) ||
  (ts.isBinaryExpression(node) && /^this\.|\.prototype\./.test(node.left.getText()));

/** Whether the steps pass a member or an overload that is not promised, as a class's `_cache` is not. */
export const passesUnpromised = (trail: readonly Step[]): boolean =>
  trail.some(({ kind, name, before, after }) => {
    const node = before ?? after;
    const isMember = kind === 'property' && !!node;
    if (isMember && name!.startsWith('_') && isOfClass(node)) return true;
    // A method's step holds its first overload, which does not speak for the others.
    return [before, after].some((each) => {
      const symbol = isMember && each && ownSymbolOf(each);
      return symbol ? isUnpromised(symbol) : isInUnpromised(each);
    });
  });
