import { ts } from 'ts-morph';
import type { Snapshot } from '../../git/snapshot';
import { append } from '../../support/maps';
import type { Routine, Scope, Statement, Statements } from '../statement-model';
import { lineAt } from './comments';
import { isArrowResult, startsStatement } from './executable';
import { parse } from './parse';
import { declaredBy, importAliases, isPropertyName, labelOf } from './statement-names';

const { SyntaxKind: Kind } = ts;

// They change nothing that a statement does, and moving code is when they come and go.
const IDLE_TOKENS = new Set([
  Kind.ExportKeyword,
  Kind.DefaultKeyword,
  Kind.PublicKeyword,
  Kind.PrivateKeyword,
  Kind.ProtectedKeyword,
  Kind.ReadonlyKeyword,
  Kind.OverrideKeyword,
  Kind.QuestionToken,
  Kind.ExclamationToken,
  Kind.JsxClosingElement,
]);

/** Where a node stands. */
interface Context {
  /** The name of the outermost function. */
  body: string;
  routine?: Routine;
  scope?: Scope;
  /** Where a `var` is declared. */
  functionScope?: Scope;
  /** The statement that takes its tokens. None in a header or a type. */
  statement?: Statement;
  outer?: Statement;
}

/** The statements of a script, in a form that no formatter changes. */
export function scriptStatements(snapshot: Snapshot, file: string): Statements {
  const tree = parse(snapshot, file)!;
  const aliases = importAliases(tree);
  const bodies: Statements['bodies'] = new Map();
  const declared: string[] = [];
  const fields = new Set<string>();
  const textPlaces = new Map<Statement, number>();

  const enter = (node: ts.Node, around: Context): Context => {
    let context = around;
    if (startsStatement(node)) {
      const kind = String(isArrowResult(node) ? Kind.ReturnStatement : node.kind);
      const { routine, outer } = around;
      const lines = [lineAt(tree, node.getStart(tree))];
      const tokens = { shape: '', names: [], scopes: [], texts: '' };
      const statement = { kind, ...tokens, lines, outer, routine };
      append(bodies, around.body, statement);
      context = { ...around, statement, outer: statement };
    } else if (around.statement && holdsNoTokens(node))
      context = { ...around, statement: undefined };

    const declaration = declaredBy(node);
    if (declaration) {
      const { name, reach } = declaration;
      const scope = { block: around.scope, function: around.functionScope }[reach as string];
      if (scope) scope.names.add(name);
      else if (reach === 'field') fields.add(name);
      else declared.push(name);
    }

    if (!opensScope(node)) return context;
    const scope = { names: new Set<string>(), outer: around.scope };
    if (!ts.isFunctionLike(node)) return { ...context, scope };
    const [label, line] = [labelOf(node), lineAt(tree, node.getStart(tree))];
    const routine = { name: around.routine ? `${around.routine.name}/${label}` : '', line };
    const body = around.routine ? around.body : label;
    return { ...context, scope, functionScope: scope, routine, body, outer: undefined };
  };

  const mark = ({ lines }: Statement, word: ts.Node): void => {
    const last = lineAt(tree, word.end);
    if (last === lines.at(-1)) return;
    const first = Math.max(lineAt(tree, word.getStart(tree)), lines.at(-1)! + 1);
    for (let line = first; line <= last; line++) lines.push(line);
  };

  const addName = (statement: Statement, name: string, scope?: Scope): void => {
    statement.shape += '$';
    statement.names.push(name);
    statement.scopes.push(scope);
  };

  /** Returns whether the node is a word, with nothing in it to visit. */
  const addWord = (node: ts.Node, statement: Statement, scope?: Scope): boolean => {
    const text = textOf(node);
    if (ts.isMemberName(node) || (ts.isStringLiteral(node) && isPropertyName(node))) {
      const { parent } = node;
      // `{ a }` is `{ a: a }`, which renaming the variable makes of it.
      if (isShorthand(parent) && parent.name === node) addName(statement, node.text);
      if (isPropertyName(node)) addName(statement, node.text);
      else addName(statement, aliases.get(node.text) ?? node.text, scope);
    } else if (text !== undefined) {
      if (ts.isJsxText(node) || ts.isJsxExpression(node)) {
        // A formatter may part a text at any space, so only its first part says where it stands.
        const place = statement.shape.length;
        if (text && textPlaces.get(statement) !== place) statement.texts += `\0${place}:`;
        if (text) textPlaces.set(statement, place);
        statement.texts += text;
      } else {
        statement.shape += '"';
        statement.texts += `\0"${text}`;
      }
      if (!text && ts.isJsxText(node)) return true;
    } else if (ts.isToken(node)) statement.shape += ` ${spellingOf(node)} `;
    else return false;
    mark(statement, node);
    return true;
  };

  // A stack, not recursion: generated code nests deeper than the call stack allows.
  const pending: [ts.Node | 'end', Context][] = [[tree, { body: '' }]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, around] = next;
    if (node === 'end') around.statement!.shape += ')';
    if (node === 'end' || IDLE_TOKENS.has(node.kind)) continue;
    const context = enter(node, around);
    const { statement, scope } = context;
    if (statement && addWord(node, statement, scope)) continue;
    if (statement && !isTransparent(node)) {
      statement.shape += `${structureOf(node)}(`;
      pending.push(['end', context]);
    }
    const children: ts.Node[] = [];
    ts.forEachChild(node, (child) => void children.push(child));
    for (const child of children.reverse()) pending.push([child, context]);
  }
  return { bodies, declared: [...declared, ...fields] };
}

const holdsNoTokens = (node: ts.Node): boolean =>
  ts.isStatement(node) ||
  ts.isBlock(node) ||
  ts.isCaseBlock(node) ||
  ts.isTypeParameterDeclaration(node) ||
  (ts.isTypeNode(node) &&
    !ts.isExpressionWithTypeArguments(node) &&
    node.kind !== Kind.NullKeyword);

const opensScope = (node: ts.Node): boolean =>
  ts.isFunctionLike(node) ||
  ts.isBlock(node) ||
  ts.isCaseBlock(node) ||
  ts.isCatchClause(node) ||
  ts.isIterationStatement(node, false);

const isShorthand = (node: ts.Node): node is ts.ShorthandPropertyAssignment | ts.BindingElement =>
  ts.isShorthandPropertyAssignment(node) ||
  (ts.isBindingElement(node) &&
    ts.isObjectBindingPattern(node.parent) &&
    !node.propertyName &&
    !node.dotDotDotToken);

/** What a string, a part of a template or a piece of JSX says. */
function textOf(node: ts.Node): string | undefined {
  if (ts.isJsxText(node)) return node.text.replace(/\s+/g, '');
  if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) return node.text;
  if (!ts.isJsxExpression(node) || ts.isJsxAttribute(node.parent)) return undefined;
  const { expression } = node;
  if (!expression) return '';
  return ts.isStringLiteral(expression) ? expression.text.replace(/\s+/g, '') : undefined;
}

/** The compiler gives a number in one spelling, and any other token by its kind. */
const spellingOf = (token: ts.Node): string =>
  ts.isLiteralExpression(token) ? `#${token.text}` : String(token.kind);

/** The tree already holds what parentheses say, and `a && (b && c)` is `a && b && c`. */
function isTransparent(node: ts.Node): boolean {
  if (ts.isBinaryExpression(node)) {
    const operator = node.operatorToken.kind;
    let outer = node.parent;
    while (ts.isParenthesizedExpression(outer)) outer = outer.parent;
    return (
      (operator === Kind.AmpersandAmpersandToken || operator === Kind.BarBarToken) &&
      ts.isBinaryExpression(outer) &&
      outer.operatorToken.kind === operator
    );
  }
  return (
    ts.isStatement(node) ||
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node) ||
    (ts.isJsxExpression(node) && ts.isJsxAttribute(node.parent))
  );
}

/** A node's kind, with the operators and keywords that are not among its children. */
function structureOf(node: ts.Node): string {
  if (ts.isShorthandPropertyAssignment(node)) return ` ${Kind.PropertyAssignment}`;
  if (ts.isVariableDeclarationList(node))
    return ` ${node.kind}:${node.flags & ts.NodeFlags.BlockScoped}`;
  const isUnary = ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node);
  return isUnary ? ` ${node.kind}:${node.operator}` : ` ${node.kind}`;
}
