import { ts } from 'ts-morph';
import { positionAt } from './parse';

/** Whether an offset lies in a comment, as opposed to a string, a template or JSX text. */
export function isInComment(tree: ts.SourceFile, offset: number): boolean {
  let node: ts.Node | undefined = tree;
  while (node && node.kind !== ts.SyntaxKind.JsxText) {
    if (offset < node.getStart(tree)) return true;
    node = node.getChildren(tree).find((child) => !ts.isJSDoc(child) && offset < child.end);
  }
  return false;
}

/** The matches of a global pattern that start in a comment. */
export const matchesInComments = (tree: ts.SourceFile, pattern: RegExp): RegExpExecArray[] =>
  [...tree.text.matchAll(pattern)].filter((match) => isInComment(tree, match.index));

/** 1-based. */
export const lineAt = (tree: ts.SourceFile, offset: number): number => positionAt(tree, offset)[0];
