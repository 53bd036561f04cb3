import { ts } from 'ts-morph';
import type { Snapshot } from '../../git/snapshot';
import { lineAt } from './comments';
import { parse } from './parse';
import type { Executable, Owner } from '../executable-lines';
import { ignoredLines } from './ignore-hints';
import { isInSourceTest } from './in-source-tests';

const { SyntaxKind: Kind } = ts;

const ALWAYS_LISTED = new Set([
  Kind.ExpressionStatement,
  Kind.VariableStatement,
  Kind.ReturnStatement,
  Kind.ThrowStatement,
  Kind.IfStatement,
  Kind.SwitchStatement,
  Kind.ForStatement,
  Kind.ForInStatement,
  Kind.ForOfStatement,
]);
const SOMETIMES_LISTED = new Set([
  Kind.WhileStatement,
  Kind.DoStatement,
  Kind.BreakStatement,
  Kind.ContinueStatement,
  Kind.DebuggerStatement,
  Kind.WithStatement,
  Kind.ExportAssignment,
  Kind.EnumDeclaration,
  Kind.PropertyDeclaration,
]);

/** Tells from the syntax which lines of a script can execute, and which statement each belongs to. */
export function scriptExecutable(snapshot: Snapshot, file: string): Executable {
  const executable: Executable = new Map();
  const tree = parse(snapshot, file);
  if (!tree) return executable;
  const isIgnored = ignoredLines(tree);

  const mark = (owner: Owner, start: number, end = start): void => {
    for (let line = lineAt(tree, start), last = lineAt(tree, end); line <= last; line++) {
      if (owner.lines.at(-1) !== line) owner.lines.push(line);
      const first = executable.get(line);
      if (first && first !== owner && owner.functionLine === line)
        (first.inlineFunctions ??= []).push(line);
      if (!executable.has(line) && !isIgnored(line)) executable.set(line, owner);
    }
  };

  // A stack, not recursion: generated code nests deeper than the call stack allows.
  const pending: [ts.Node, Owner | undefined][] = [[tree, undefined]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, outer] = next;
    if (cannotExecute(node)) continue;
    let owner = outer;
    if (startsStatement(node)) {
      const around = ts.findAncestor(node.parent, ts.isFunctionLike);
      const functionLine = around && lineAt(tree, around.getStart(tree));
      owner = { lines: [], isAlwaysListed: ALWAYS_LISTED.has(node.kind), functionLine };
      if (!isHeaderOnly(node)) mark(owner, node.getStart(tree));
    }
    if (owner && ts.isJsxText(node)) {
      for (const word of node.text.matchAll(/\S+/g)) mark(owner, node.pos + word.index);
    } else if (owner && isWord(node)) mark(owner, node.getStart(tree), node.end);
    else for (const child of runningParts(node).toReversed()) pending.push([child, owner]);
  }
  return executable;
}

const isWord = (node: ts.Node): boolean =>
  ts.isToken(node) &&
  (node.kind < Kind.FirstPunctuation || node.kind > Kind.LastPunctuation) &&
  !ts.isModifier(node);

export const isArrowResult = (node: ts.Node): boolean =>
  node.parent !== undefined &&
  ts.isArrowFunction(node.parent) &&
  node.parent.body === node &&
  !ts.isBlock(node);

export const startsStatement = (node: ts.Node): boolean =>
  ALWAYS_LISTED.has(node.kind) || SOMETIMES_LISTED.has(node.kind) || isArrowResult(node);

/** Statements whose first token does nothing: `do {`, and the `(x) => {` that an arrow returns. */
const isHeaderOnly = (node: ts.Node): boolean =>
  ts.isDoStatement(node) || ts.isFunctionLike(node) || isArrowResult(node);

function cannotExecute(node: ts.Node): boolean {
  if (
    ts.isVariableStatement(node) &&
    node.declarationList.declarations.every(({ initializer }) => !initializer)
  )
    return true;
  if (ts.isPropertyDeclaration(node) && !node.initializer) return true;
  // Directives such as 'use client', and the `export default name` that only exports.
  if (ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression)) return true;
  if (ts.isExportAssignment(node) && ts.isIdentifier(node.expression)) return true;
  const modifiers = ts.canHaveModifiers(node) ? ts.getModifiers(node) : undefined;
  return (
    modifiers?.some(({ kind }) => kind === Kind.DeclareKeyword || kind === Kind.ConstKeyword) ===
      true ||
    (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isImportDeclaration(node) ||
    ts.isImportEqualsDeclaration(node) ||
    ts.isExportDeclaration(node) ||
    ts.isDecorator(node) ||
    ts.isJsxClosingElement(node) ||
    isRequire(node) ||
    isInSourceTest(node)
  );
}

/** `const x = require('x');` is an import in all but syntax. */
const isRequire = (node: ts.Node): boolean =>
  ts.isVariableStatement(node) &&
  ts.isSourceFile(node.parent) &&
  node.declarationList.declarations.every(
    ({ initializer: call }) =>
      call &&
      ts.isCallExpression(call) &&
      ts.isIdentifier(call.expression) &&
      call.expression.text === 'require',
  );

/** A node's children without the headers: names, parameters, heritage, `case` and `catch` labels. */
function runningParts(node: ts.Node): readonly ts.Node[] {
  if (ts.isFunctionLike(node) || ts.isModuleDeclaration(node))
    return 'body' in node && node.body ? [node.body] : [];
  if (ts.isClassLike(node)) return node.members;
  if (ts.isCaseClause(node)) return node.statements;
  if (ts.isCatchClause(node)) return [node.block];
  if (ts.isLabeledStatement(node)) return [node.statement];
  const children: ts.Node[] = [];
  ts.forEachChild(node, (child) => void children.push(child));
  return children;
}
