import { ts } from 'ts-morph';
import { isInSourceTest } from '../in-source-tests';

// Code whose mutants would waste a reader's minute: no one tests it, or they change nothing.

const LOGS =
  /(^|[.#])_?(console|logger|log|consola|debug|trace|warn|emitWarning|deprecate|stderr)\d?(\??\.(?!push|add|set|unshift|pop|shift|splice)\w+)?$/i;
const TIDIES =
  /(^|\.)(clearTimeout|clearInterval|clearImmediate|unref|captureStackTrace|setPrototypeOf|freeze)$/;
const ERROR = /(Error|Exception)$/;
const WORDING = /(message|msg|description|hint|reason)$/i;
const CACHE = /cache|memo(?!ry)/i;
const ENVIRONMENT =
  /^(typeof (window|document|process|self|global\w*|Deno|Bun|navigator)\b|process\.(env\.NODE_ENV|platform)|import\.meta\.|require\.main|__DEV__)/;

const isLogging = (node: ts.Node): boolean =>
  ts.isExpressionStatement(node)
    ? isLogging(node.expression)
    : ts.isBlock(node)
      ? node.statements.length > 0 && node.statements.every(isLogging)
      : ts.isCallExpression(node) &&
        LOGS.test(node.expression.getText()) &&
        !node.expression.getText().startsWith('Math.');

/** Nothing at or below this node is mutated. */
export function isLeftAlone(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isExpressionStatement(node) && ts.isCallExpression(node.expression))
    if (TIDIES.test(node.expression.expression.getText())) return true;
  return (
    (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
    ts.isEnumDeclaration(node) ||
    ts.isDecorator(node) ||
    ts.isComputedPropertyName(node) ||
    (ts.canHaveModifiers(node) &&
      !!ts.getModifiers(node)?.some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword)) ||
    isInSourceTest(node) ||
    isLogging(node) ||
    (ts.isExpressionStatement(node) && isWording(node.expression)) ||
    (ts.isIfStatement(node) && !node.elseStatement && isLogging(node.thenStatement)) ||
    (ts.isIfStatement(parent) && node === parent.expression && CACHE.test(node.getText())) ||
    (ts.isBinaryExpression(node) && !isLogical(node) && ENVIRONMENT.test(node.getText())) ||
    isWording(node)
  );
}

export const isLogical = ({ operatorToken: { kind } }: ts.BinaryExpression): boolean =>
  kind === ts.SyntaxKind.AmpersandAmpersandToken || kind === ts.SyntaxKind.BarBarToken;

/** What an error says, or is called. */
function isWording(node: ts.Node): boolean {
  const { parent } = node;
  if ((ts.isNewExpression(parent) || ts.isCallExpression(parent)) && node !== parent.expression)
    return (
      ts.isThrowStatement(parent.parent) ||
      ERROR.test(parent.expression.getText()) ||
      (parent.expression.kind === ts.SyntaxKind.SuperKeyword && isInErrorClass(node))
    );
  if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node) || ts.isParameter(node))
    return (
      WORDING.test(node.name.getText()) &&
      !!node.initializer &&
      /['"`]/.test(node.initializer.getText()) &&
      !ts.isFunctionLike(node.initializer)
    );
  const name = ts.isBinaryExpression(node)
    ? node.operatorToken.kind === ts.SyntaxKind.EqualsToken && node.left.getText()
    : ts.isPropertyDeclaration(node) && node.name.getText();
  return !!name && /^(this\.)?(name|message)$/.test(name) && isInErrorClass(node);
}

const isInErrorClass = (node: ts.Node): boolean =>
  ts
    .findAncestor(node, ts.isClassLike)
    ?.heritageClauses?.some(({ types: [base] }) => ERROR.test(base?.expression.getText() ?? '')) ??
  false;

/** Filling a cache changes only how long the next call takes. */
export const fillsCache = (statement: ts.ExpressionStatement): boolean =>
  CACHE.test(/^[^(=]*/.exec(statement.getText())![0]) &&
  !/\.(delete|clear)\(|^delete /.test(statement.getText());

/**
 * Where both sides of the boundary give the same result.
 *   a > b ? a : b          if (n > most) most = n
 *   for (…; i < list.length; …)   one more round reads `undefined`, which most loops shrug off
 */
export function isBoundaryIdle({ left, right, parent }: ts.BinaryExpression): boolean {
  const sides = [left.getText(), right.getText()].sort().join();
  const areSides = (a: ts.Node, b: ts.Node): boolean =>
    [a.getText(), b.getText()].sort().join() === sides;
  if (ts.isConditionalExpression(parent)) return areSides(parent.whenTrue, parent.whenFalse);
  if (ts.isForStatement(parent) || ts.isWhileStatement(parent))
    return /\b(length|len)$/.test(right.getText());
  if (!ts.isIfStatement(parent)) return false;
  const { thenStatement: body } = parent;
  const [only, more] = ts.isBlock(body) ? body.statements : [body];
  const step = only && !more && ts.isExpressionStatement(only) ? only.expression : undefined;
  return !!step && ts.isBinaryExpression(step) && areSides(step.left, step.right);
}
