import { ts } from 'ts-morph';
import { fillsCache, isBoundaryIdle, isLogical } from './left-alone';

/** The kinds, from the one whose survivor says most to the one that says least. */
export const KINDS = [
  'boundary',
  'condition',
  'logic',
  'arithmetic',
  'statement',
  'value',
  'call',
  'fallback',
] as const;
export type MutantKind = (typeof KINDS)[number];

/** Wrong code to stand where `node` does. An empty replacement drops a statement. */
export interface Variant {
  kind: MutantKind;
  node: ts.Node;
  replacement: string;
  /** The part that differs, where that is not the whole node. */
  focus?: ts.Node;
}

const BOUNDARIES = new Map(Object.entries({ '<': '<=', '<=': '<', '>': '>=', '>=': '>' }));
const OPPOSITES = new Map(Object.entries({ '===': '!==', '!==': '===', '==': '!=', '!=': '==' }));
const ARITHMETIC = new Map(
  Object.entries({
    '+': '-',
    '-': '+',
    '*': '/',
    '/': '*',
    '%': '*',
    '+=': '-=',
    '-=': '+=',
    '*=': '/=',
    '/=': '*=',
  }),
);
const OTHER_METHOD = new Map(
  Object.entries({
    startsWith: 'endsWith',
    endsWith: 'startsWith',
    some: 'every',
    every: 'some',
    min: 'max',
    max: 'min',
  }),
);
/** They give a value of the kind they were called on, so the code runs on without them. */
const REFINES =
  /^(trim(Start|End)?|to(Lower|Upper)Case|filter|slice|substring|(toS|s)ort(ed)?|reverse|replace(All)?)$/;

export function variantsOf(node: ts.Node): Variant[] {
  const as = (kind: MutantKind, ...replacements: string[]): Variant[] =>
    replacements.map((replacement) => ({ kind, node, replacement }));
  if (ts.isExpressionStatement(node)) return isDroppable(node) ? as('statement', '') : [];
  if (ts.isThrowStatement(node)) return isSoleBranch(node) ? [] : as('statement', '');
  if (!ts.isExpression(node) || isTarget(node)) return [];
  return [
    ...as('condition', ...forcedValues(node)),
    ...inside(node),
    ...as('value', ...wrongValues(node)),
  ];
}

/** `node` with one of its parts written differently. */
const rewritten = (node: ts.Node, part: ts.Node, text: string): string =>
  node.getText().slice(0, part.getStart() - node.getStart()) +
  text +
  node.getText().slice(part.end - node.getStart());

function inside(node: ts.Expression): Variant[] {
  const swap = (kind: MutantKind, focus: ts.Node, text?: string): Variant[] =>
    text === undefined ? [] : [{ kind, node, focus, replacement: rewritten(node, focus, text) }];
  if (ts.isBinaryExpression(node)) {
    const { left, right, operatorToken: token } = node;
    const operator = token.getText();
    // `a && b` as `a` tells whether any test needs `b`.
    const without = (kind: MutantKind, focus: ts.Node): Variant => ({
      kind,
      node,
      focus,
      replacement: (focus === left ? right : left).getText(),
    });
    if (operator === '??' || (operator === '||' && !isTested(node)))
      return isNothing(right) || isForTheCompiler(node) ? [] : [without('fallback', right)];
    if (isLogical(node)) return [without('logic', right), without('logic', left)];
    if (BOUNDARIES.has(operator))
      return isBoundaryIdle(node) ? [] : swap('boundary', token, BOUNDARIES.get(operator));
    if (OPPOSITES.has(operator))
      return isPartOfTest(node) ? [] : swap('condition', token, OPPOSITES.get(operator));
    const other = [left, right].some(isText) ? undefined : ARITHMETIC.get(operator);
    // `a+-b` must not become `a--b`.
    return swap(
      'arithmetic',
      token,
      other && (right.pos === right.getStart() ? `${other} ` : other),
    );
  }
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return isPartOfTest(node) ||
      ts.isPrefixUnaryExpression(node.operand) ||
      ts.isPrefixUnaryExpression(node.parent)
      ? []
      : [{ kind: 'condition', node, replacement: `!${node.getText()}` }];
  if (ts.isRegularExpressionLiteral(node))
    return [
      node.text.replace(/^\/\^(?![/*])/, '/'),
      node.text.replace(/(?<![\\/])\$(\/\w*)$/, '$1'),
    ]
      .filter((replacement) => replacement !== node.text)
      .map((replacement) => ({ kind: 'boundary', node, replacement }));
  // Brackets around a part of `a?.b.c` would end its short cut there.
  if (
    ts.isOptionalChain(node) &&
    ts.isOptionalChain(node.parent) &&
    node.parent.expression === node
  )
    return [];

  const variants: Variant[] = [];
  for (let link: ts.Node = node; ts.isOptionalChain(link); link = link.expression)
    if ('questionDotToken' in link && link.questionDotToken)
      variants.push(
        ...swap('fallback', link.questionDotToken, ts.isPropertyAccessExpression(link) ? '.' : ''),
      );
  if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)) {
    const { name, expression: receiver } = node.expression;
    variants.push(...swap('call', name, OTHER_METHOD.get(name.text)));
    const isCopy = name.text === 'slice' && node.arguments.length === 0;
    if (
      REFINES.test(name.text) &&
      !isCopy &&
      receiver.kind !== ts.SyntaxKind.SuperKeyword &&
      !ts.isExpressionStatement(node.parent)
    )
      variants.push({ kind: 'call', node, focus: name, replacement: receiver.getText() });
  }
  return variants;
}

const isLiteralBoolean = ({ kind }: ts.Node): boolean =>
  kind === ts.SyntaxKind.TrueKeyword || kind === ts.SyntaxKind.FalseKeyword;

const isNothing = (node: ts.Node): boolean => /^(undefined$|null$|void )/.test(node.getText());

/** `text.match(…) || []` is written for the type checker, mostly after a pattern that always matches. */
const isForTheCompiler = ({ left, right }: ts.BinaryExpression): boolean =>
  right.getText() === '[]' && /\.(match|exec)\(/.test(left.getText());

const isText = (node: ts.Node): boolean =>
  ts.isStringLiteralLike(node) ||
  ts.isTemplateExpression(node) ||
  (ts.isBinaryExpression(node) &&
    node.operatorToken.kind === ts.SyntaxKind.PlusToken &&
    (isText(node.left) || isText(node.right)));

/** A condition forced each way. A loop that is forced on would only hang. */
function forcedValues(node: ts.Expression): string[] {
  const { parent } = node;
  if (isLiteralBoolean(node) || conditionOf(parent) !== node) return [];
  return ts.isIfStatement(parent) || ts.isConditionalExpression(parent)
    ? ['false', 'true']
    : ['false'];
}

const conditionOf = (node: ts.Node): ts.Node | undefined =>
  ts.isIfStatement(node) || ts.isWhileStatement(node) || ts.isDoStatement(node)
    ? node.expression
    : ts.isConditionalExpression(node) || ts.isForStatement(node)
      ? node.condition
      : undefined;

/** A condition or an operand of `&&` or `||`, which other mutants force already. */
const isPartOfTest = (node: ts.Node): boolean =>
  conditionOf(node.parent) === node ||
  (ts.isBinaryExpression(node.parent) && isLogical(node.parent));

/** Whether an `||` asks a question, as opposed to giving a default. */
function isTested(node: ts.BinaryExpression): boolean {
  let outer: ts.Node = node;
  while (
    ts.isParenthesizedExpression(outer.parent) ||
    (ts.isBinaryExpression(outer.parent) && isLogical(outer.parent)) ||
    ts.isPrefixUnaryExpression(outer.parent)
  )
    outer = outer.parent;
  return conditionOf(outer.parent) === outer || /^!|[=!]==?|\s[<>]=?\s/.test(node.left.getText());
}

/** What is returned, and literals that are stored or passed as a flag. */
function wrongValues(node: ts.Expression): string[] {
  const { parent } = node;
  const isReturned =
    ts.isReturnStatement(parent) || (ts.isArrowFunction(parent) && parent.body === node);
  const isStored =
    ((ts.isVariableDeclaration(parent) ||
      ts.isPropertyAssignment(parent) ||
      ts.isPropertyDeclaration(parent) ||
      ts.isParameter(parent) ||
      ts.isBindingElement(parent)) &&
      parent.initializer === node &&
      !isPlaceholder(parent) &&
      !isTuning(parent.name, node)) ||
    (ts.isConditionalExpression(parent) && parent.condition !== node);
  if (isLiteralBoolean(node))
    return isReturned || isStored || ts.isCallExpression(parent)
      ? [String(node.kind === ts.SyntaxKind.FalseKeyword)]
      : [];
  if (!isReturned && !isStored) return [];
  // A returned number is often a rank, where one more changes nothing.
  if (ts.isNumericLiteral(node) && isReturned) return [Number(node.text) === 0 ? '1' : '0'];
  if (ts.isNumericLiteral(node))
    return [String(Number(node.text) + 1)].filter((text) => Number(text) !== Number(node.text));
  if (ts.isStringLiteralLike(node)) return [node.text === '' ? "'x'" : "''"];
  if (ts.isTemplateExpression(node)) return ["''"];
  if (!isReturned || isNothing(node)) return [];
  return ts.isBinaryExpression(node) && BOUNDARIES.has(node.operatorToken.getText())
    ? ['false', 'true']
    : ['undefined'];
}

/** No test pins a delay to the millisecond, or the number that a counter of ids starts from. */
const isTuning = (name: ts.Node, value: ts.Node): boolean =>
  ts.isNumericLiteral(value) &&
  /delay|timeout|interval|(^|_)(ms|id)$/i.test(name.getText().replace(/(?<=[a-z])[A-Z]/g, '_$&'));

/** `let name = ''` mostly waits to be assigned. */
const isPlaceholder = (node: ts.Node): boolean =>
  ts.isVariableDeclaration(node) &&
  !(ts.getCombinedNodeFlags(node) & ts.NodeFlags.Const) &&
  ts.isStringLiteralLike(node.initializer!);

/** It is assigned to, deleted or called, so only a reference can stand there. */
function isTarget(node: ts.Expression): boolean {
  const { parent } = node;
  return (
    ts.isDeleteExpression(parent) ||
    (ts.isCallExpression(parent) && parent.expression === node && ts.isOptionalChain(node)) ||
    (ts.isNonNullExpression(parent) && ts.isOptionalChain(node))
  );
}

/** Forcing the condition to false drops this statement already. */
function isSoleBranch(node: ts.Statement): boolean {
  const body = ts.isBlock(node.parent) && node.parent.statements.length === 1 ? node.parent : node;
  return (
    ts.isIfStatement(body.parent) &&
    !body.parent.elseStatement &&
    !node.getSourceFile().text.slice(body.parent.getStart(), node.getStart()).includes('\n')
  );
}

function isDroppable(statement: ts.ExpressionStatement): boolean {
  const isWiring = /^(super\(|(module\.)?exports\b|Object\.defineProperty\(exports|require\(|['"])/;
  return (
    !isWiring.test(statement.getText()) &&
    !ts.isIdentifier(statement.expression) &&
    !fillsCache(statement) &&
    !isSoleBranch(statement)
  );
}
