import { ts } from 'ts-morph';

const IS_UNDER_TEST =
  /^\(*\s*import\.meta(\s+as\s+\w+\s*\))?\.vitest\s*(!==?\s*(null|undefined)\s*)?\)*\s*(&&[^|?]*)?$/;

const guardsTests = (node: ts.Node | undefined): node is ts.IfStatement =>
  !!node && ts.isIfStatement(node) && IS_UNDER_TEST.test(node.expression.getText());

/** `if (import.meta.vitest) { … }`. What follows an `else` is the program's own code. */
export const isInSourceTest = (node: ts.Node): boolean =>
  (guardsTests(node) && !node.elseStatement) ||
  (guardsTests(node.parent) && node !== node.parent.elseStatement);
