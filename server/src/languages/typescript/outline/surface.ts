import { ts } from 'ts-morph';
import { addNew } from '../../../support/maps';
import { jsDocOf } from '../internals';
import { isJavaScript } from './statements';
import { ownTags } from './tags';

const { SyntaxKind } = ts;

/** The local name that stands for a module which is imported in an expression or a type. */
export const inlineImport = (specifier: string): string => `import ${specifier}`;

/** The module that `import('x')`, `require('x')` or an import type names. */
export function inlineSpecifier(node: ts.Node): ts.StringLiteralLike | undefined {
  let argument: ts.Node | undefined;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument))
    argument = node.argument.literal;
  else if (ts.isCallExpression(node)) {
    const callee = node.expression;
    const isRequire = ts.isIdentifier(callee) && callee.text === 'require';
    if (isRequire || callee.kind === SyntaxKind.ImportKeyword) argument = node.arguments[0];
  }
  return argument && ts.isStringLiteralLike(argument) ? argument : undefined;
}

/** All of a declaration that a type can depend on: no layout, no comments, no needless body. */
export class Surface {
  readonly tokens: (string | number)[] = [];
  /** Names that it refers to (`a.b` as such), each with the members that do; `''` is none. */
  readonly mentions = new Map<string, Set<string>>();
  private member = '';
  private readonly isJs: boolean;

  private inferences = 0;

  constructor(
    private readonly file: ts.SourceFile,
    private readonly hasTags: boolean,
    /** For statements that matter only by what they narrow, which no function in them does. */
    private readonly skipsFunctions = false,
  ) {
    this.isJs = isJavaScript(file);
  }

  mention(name: string): void {
    addNew(this.mentions, name, [this.member]);
  }

  add = (node: ts.Node): void => {
    if (this.skipsFunctions && ts.isFunctionLike(node) && !ts.findAncestor(node, assignsVariable))
      return;
    const outer = this.member;
    if (
      (ts.isTypeElement(node) || ts.isClassElement(node)) &&
      node.name &&
      ts.isMemberName(node.name)
    )
      this.member = node.name.text;
    this.tokens.push(node.kind);
    this.addComments(node);
    if (ts.isIdentifier(node)) this.addName(node);
    else if (ts.isPrivateIdentifier(node) || ts.isLiteralExpression(node))
      this.tokens.push(JSON.stringify(node.text));
    else if (ts.isTemplateLiteralToken(node)) this.tokens.push(JSON.stringify(node.text));
    else if (ts.isClassLike(node)) this.addClass(node);
    else if (ts.isFunctionLike(node) && 'body' in node && node.body)
      this.addFunction(node, node.body);
    else if (ts.isAssertionExpression(node)) this.addAssertion(node);
    else this.addParts(node);
    this.tokens.push(')');
    this.member = outer;
  };

  addVariable(statement: ts.VariableStatement, variable: ts.VariableDeclaration): void {
    const { modifiers, declarationList } = statement;
    this.addComments(statement);
    modifiers?.forEach(this.add);
    this.tokens.push(declarationList.flags & ts.NodeFlags.BlockScoped);
    this.add(variable);
  }

  private addName(node: ts.Identifier): void {
    this.tokens.push(node.text);
    const { parent } = node;
    if (ts.isQualifiedName(parent)) {
      if (parent.left === node) this.mention(`${node.text}.${parent.right.text}`);
    } else if (ts.isPropertyAccessExpression(parent)) {
      if (parent.expression === node) this.mention(`${node.text}.${parent.name.text}`);
    } else if ((parent as ts.NamedDeclaration).name !== node) this.mention(node.text);
    else if (ts.isShorthandPropertyAssignment(parent)) this.mention(node.text);
  }

  private addComments(node: ts.Node): void {
    if (this.hasTags) for (const tag of ownTags(node, this.file.text)) this.tokens.push(`@${tag}`);
    if (this.isJs) for (const comment of jsDocOf(node)) comment.tags?.forEach(this.add);
  }

  private addParts(node: ts.Node): void {
    const specifier = inlineSpecifier(node);
    if (specifier) this.mention(inlineImport(specifier.text));
    // What tells such nodes apart is not among their children.
    const { operator, token, isBracketed, isTypeOf } = node as unknown as Record<string, unknown>;
    for (const mark of [operator, token, isBracketed, isTypeOf])
      if (typeof mark === 'number' || mark === true) this.tokens.push(Number(mark));
    if (ts.isVariableDeclarationList(node)) this.tokens.push(node.flags & ts.NodeFlags.BlockScoped);

    const isTyped =
      (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isParameter(node)) &&
      (node.type !== undefined || (this.isJs && ts.getJSDocType(node) !== undefined));
    if (ts.isPropertyDeclaration(node) && !isTyped) this.inferences++;
    ts.forEachChild(node, (child) => {
      if (isTyped && child === node.initializer) this.tokens.push('=');
      else if (!ts.isDecorator(child)) this.add(child);
    });
  }

  private addAssertion(node: ts.AssertionExpression): void {
    this.add(node.type);
    if (ts.isConstTypeReference(node.type)) this.add(node.expression);
  }

  private addClass(node: ts.ClassLikeDeclaration): void {
    const inferences = this.inferences;
    const hidden: ts.ClassElement[] = [];
    ts.forEachChild(node, (child) => {
      if (ts.isClassElement(child) && isPrivate(child)) hidden.push(child);
      else if (!ts.isDecorator(child)) this.add(child);
    });
    // A private member shows only through a type that is inferred from it, or as `Cart['items']`.
    const isIndexed = ({ name }: ts.ClassElement): boolean =>
      !!name &&
      ["'", '"'].some((quote) => this.file.text.includes(`[${quote}${name.getText()}${quote}]`));
    if (this.inferences > inferences || hidden.some(isIndexed)) hidden.forEach(this.add);
  }

  private addFunction(node: ts.SignatureDeclaration, body: ts.Node): void {
    ts.forEachChild(node, (child) => {
      if (child !== body && !ts.isDecorator(child)) this.add(child);
    });
    if (this.isJs && /\bthis\b[^;\n]*=|\barguments\b/.test(body.getText(this.file))) {
      // In JavaScript these declare properties and parameters.
      this.inferences++;
      this.add(body);
    } else if (ts.isConstructorDeclaration(node)) {
      const isBare = (member: ts.Node): boolean =>
        ts.isPropertyDeclaration(member) && !member.type && !member.initializer;
      if (node.parent.members.some(isBare)) this.add(body);
    } else if (!node.type && !ts.isSetAccessor(node)) {
      if (!this.isJs || !ts.getJSDocReturnType(node)) this.addInferredReturn(node, body);
    }
  }

  /**
   * A function expression that returns no value is `never` if it cannot end, and else `void`.
   *
   *     const fail = () => { log(); process.exit(1); };   // only `process.exit` matters
   */
  private addEnding(node: ts.SignatureDeclaration, body: ts.Block, hasReturn: boolean): void {
    const canBeNever = ts.isExpression(node) || ts.isObjectLiteralExpression(node.parent);
    const last = body.statements.find(ts.isThrowStatement) ?? body.statements.at(-1);
    if (!canBeNever || hasReturn || !last || ts.isVariableStatement(last)) return;
    if (ts.isThrowStatement(last)) this.tokens.push('never');
    else if (!ts.isExpressionStatement(last)) this.add(last);
    else if (ts.isCallExpression(last.expression)) this.add(last.expression.expression);
  }

  /**
   * Where the returned expressions name nothing local, the rest of the body cannot matter.
   *
   *     function version() { log('asked'); return '1.0'; }   // only `'1.0'` counts
   */
  private addInferredReturn(node: ts.SignatureDeclaration, body: ts.Node): void {
    const isGenerator = 'asteriskToken' in node && node.asteriskToken !== undefined;
    if (ts.isBlock(body) && !isGenerator) {
      const returned = returnStatements(body);
      const last = body.statements.at(-1);
      const surface = new Surface(this.file, this.hasTags);
      returned.forEach(surface.add);
      const isVoid = returned.every((statement) => !statement.expression);
      if (isVoid) return this.addEnding(node, body, returned.length > 0);
      const isSelfTyped = returned.every(({ expression }) => expression && hasOwnType(expression));
      if (isSelfTyped && last && ts.isReturnStatement(last) && !declaresAny(body, surface.mentions))
        if (surface.inferences === 0) return returned.forEach(this.add);
    }
    this.inferences++;
    this.add(body);
  }
}

const assignsVariable = (node: ts.Node): boolean =>
  ts.isBinaryExpression(node) &&
  ts.isIdentifier(node.left) &&
  node.operatorToken.kind === SyntaxKind.EqualsToken;

function isPrivate(member: ts.ClassElement): boolean {
  if (ts.isClassStaticBlockDeclaration(member)) return true;
  if (member.name === undefined) return false;
  const flags = ts.getCombinedModifierFlags(member);
  return ts.isPrivateIdentifier(member.name) || (flags & ts.ModifierFlags.Private) !== 0;
}

/** No narrowing of a variable can change the type of such an expression. */
function hasOwnType(node: ts.Expression): boolean {
  if (ts.isParenthesizedExpression(node)) return hasOwnType(node.expression);
  if (ts.isAssertionExpression(node)) return !ts.isConstTypeReference(node.type);
  return (
    ts.isLiteralExpression(node) ||
    ts.isTemplateExpression(node) ||
    ts.isArrowFunction(node) ||
    ts.isFunctionExpression(node) ||
    [SyntaxKind.TrueKeyword, SyntaxKind.FalseKeyword, SyntaxKind.NullKeyword].includes(node.kind)
  );
}

function returnStatements(body: ts.Block): ts.ReturnStatement[] {
  const found: ts.ReturnStatement[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isReturnStatement(node)) found.push(node);
    else if (!ts.isFunctionLike(node) && !ts.isExpression(node)) ts.forEachChild(node, visit);
  };
  visit(body);
  return found;
}

/** Whether the body declares one of the names, or a `typeof` in it may be narrowed. */
function declaresAny(body: ts.Block, mentions: Surface['mentions']): boolean {
  const names = new Set([...mentions.keys()].map((mention) => mention.split('.')[0]));
  const visit = (node: ts.Node): boolean | undefined => {
    if (ts.isTypeQueryNode(node)) return true;
    const { name } = node as ts.NamedDeclaration;
    const declares = name && ts.isIdentifier(name) && !ts.isPropertyAccessExpression(node);
    return (declares && names.has(name.text)) || ts.forEachChild(node, visit);
  };
  return names.size > 0 && visit(body) === true;
}
