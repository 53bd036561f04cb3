import { ts } from 'ts-morph';

interface Declaration {
  name: string;
  /** `field`: assigned to `this`, which may be done more than once. */
  reach: 'block' | 'function' | 'member' | 'field';
}

/** The name that a node brings into being. A key of an object, or a named import, only uses one. */
export function declaredBy(node: ts.Node): Declaration | undefined {
  if (ts.isPropertyAccessExpression(node)) {
    const { parent, expression, name } = node;
    const isAssigned =
      expression.kind === ts.SyntaxKind.ThisKeyword &&
      ts.isBinaryExpression(parent) &&
      parent.left === node &&
      parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    return isAssigned ? { name: name.text, reach: 'field' } : undefined;
  }
  const { name } = node as ts.NamedDeclaration;
  if (!name || !ts.isMemberName(name)) return undefined;
  const reach = reachOf(node);
  return reach && { name: name.text, reach };
}

function reachOf(node: ts.Node): Declaration['reach'] | undefined {
  if (ts.isParameter(node))
    return ts.isParameterPropertyDeclaration(node, node.parent) ? 'member' : 'block';
  if (ts.isVariableDeclaration(node) || ts.isBindingElement(node))
    return ts.getCombinedNodeFlags(node) & ts.NodeFlags.BlockScoped ? 'block' : 'function';
  if (ts.isStatement(node) || ts.isImportClause(node) || ts.isNamespaceImport(node)) return 'block';
  const isMember = ts.isClassElement(node) || ts.isTypeElement(node) || ts.isEnumMember(node);
  return isMember && !ts.isObjectLiteralExpression(node.parent) ? 'member' : undefined;
}

/** Whether a name is that of a property, as opposed to a variable's. */
export function isPropertyName(name: ts.Node): boolean {
  const { parent } = name;
  if (ts.isBindingElement(parent)) return parent.propertyName === name;
  return (
    (ts.isPropertyAccessExpression(parent) ||
      ts.isClassElement(parent) ||
      ts.isEnumMember(parent) ||
      ts.isPropertyAssignment(parent) ||
      ts.isJsxAttribute(parent)) &&
    parent.name === name
  );
}

/** For each `import { a as b }`, from `b` to `a`. */
export const importAliases = (tree: ts.SourceFile): Map<string, string> =>
  new Map(
    tree.statements.filter(ts.isImportDeclaration).flatMap(({ importClause }) => {
      const bindings = importClause?.namedBindings;
      return (bindings && ts.isNamedImports(bindings) ? [...bindings.elements] : []).flatMap(
        ({ name, propertyName: { text } = name }): [string, string][] =>
          text === 'default' ? [] : [[name.text, text]],
      );
    }),
  );

/** What tells a function from its neighbours: its name, or else that of what it is given to. */
export function labelOf(routine: ts.Node): string {
  const labels: string[] = [];
  for (let node = routine; !ts.isSourceFile(node); node = node.parent) {
    const { name } = node as ts.NamedDeclaration;
    if (ts.isCallExpression(node)) {
      const { expression: callee, arguments: given } = node;
      const called = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
      if (ts.isIdentifier(called) && labels.length === 0)
        labels.push(called.text, given.find(ts.isStringLiteralLike)?.text ?? '');
    } else if (ts.isBinaryExpression(node) && ts.isPropertyAccessExpression(node.left))
      return node.left.name.text;
    else if (name && 'text' in name && !ts.isPropertyAccessExpression(node))
      return ts.isClassLike(node.parent) ? `${node.parent.name?.text}.${name.text}` : name.text;
    if (ts.isStatement(node) || ts.isClassElement(node)) break;
  }
  return labels.join(' ') || 'function';
}
