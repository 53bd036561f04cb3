import { ts } from 'ts-morph';

const RUNNER_MODULE = /^(vitest|@jest\/globals|mocha|node:test|bun:test|@playwright\/test)$/;
const ROOT = /^([fx]?)(it|test|specify|describe|suite|context)$/;
const MODIFIERS = new Set(
  'only skip todo fixme fail fails failing skipIf runIf each for concurrent sequential serial parallel shuffle describe suite it test'.split(
    ' ',
  ),
);

/** One step of `test.skip.each(rows)`. */
export interface Link {
  name: string;
  /** From the dot, or the whole name at the start of a chain. */
  start: number;
  end: number;
  /** What it was called with, where it is called before the chain goes on. */
  args?: readonly ts.Expression[];
}

export interface RunnerCall {
  isSuite: boolean;
  /** `f` of `fit`, or `x` of `xit`. */
  prefix?: Link;
  modifiers: Link[];
}

/** `a.b(c).d` as its names; undefined unless it starts with a name or `this`. */
export function chainOf(node: ts.Expression): Link[] | undefined {
  if (ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword) {
    const name = ts.isIdentifier(node) ? node.text : 'this';
    return [{ name, start: node.end - name.length, end: node.end }];
  }
  if (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node))
    return chainOf(node.expression);
  if (ts.isTaggedTemplateExpression(node)) return chainOf(node.tag);
  if (ts.isCallExpression(node)) {
    const chain = chainOf(node.expression);
    if (chain) chain.at(-1)!.args = node.arguments;
    return chain;
  }
  if (!ts.isPropertyAccessExpression(node) && !ts.isElementAccessExpression(node)) return undefined;
  const key = ts.isPropertyAccessExpression(node) ? node.name : node.argumentExpression;
  const chain = chainOf(node.expression);
  const name =
    (ts.isMemberName(key) && ts.isPropertyAccessExpression(node)) || ts.isStringLiteralLike(key)
      ? (key as ts.Identifier).text
      : '';
  chain?.push({ name, start: node.expression.end, end: node.end });
  return chain;
}

/** Recognises calls that declare a test or a suite, under whatever names the file gives the runner. */
export function runnerCallsOf(
  tree: ts.SourceFile,
): (call: ts.CallExpression) => RunnerCall | undefined {
  const aliases = aliasesIn(tree);
  return (call) => {
    const [root, ...modifiers] = chainOf(call.expression) ?? [];
    const [, prefix, name] = ROOT.exec(root ? (aliases.get(root.name) ?? root.name) : '') ?? [];
    if (!root || !name || root.args || !modifiers.every((link) => MODIFIERS.has(link.name)))
      return undefined;
    const isSuite = [name, ...modifiers.map((link) => link.name)].some((word) =>
      /^(describe|suite|context)$/.test(word),
    );
    return { isSuite, modifiers, prefix: prefix ? { ...root, name: prefix } : undefined };
  };
}

function aliasesIn(tree: ts.SourceFile): Map<string, string> {
  const aliases = new Map<string, string>();
  const isRunner = (node?: ts.Node): boolean =>
    !!node && ts.isStringLiteralLike(node) && RUNNER_MODULE.test(node.text);
  for (const statement of tree.statements) {
    if (ts.isImportDeclaration(statement)) {
      const { name, namedBindings: bindings } = statement.importClause ?? {};
      // A runner's default export, or its namespace, offers the same words as `test` does.
      const whole = [name, bindings && ts.isNamespaceImport(bindings) ? bindings.name : undefined];
      if (isRunner(statement.moduleSpecifier))
        for (const local of whole) if (local) aliases.set(local.text, 'test');
      if (bindings && ts.isNamedImports(bindings))
        for (const { name, propertyName } of bindings.elements)
          // `fit` or `xit` from anywhere else is the project's own function.
          aliases.set(
            name.text,
            /^[fx]/.test(name.text) && !propertyName && !isRunner(statement.moduleSpecifier)
              ? ''
              : (propertyName ?? name).text,
          );
    }
    if (!ts.isVariableStatement(statement)) continue;
    for (const { name, initializer } of statement.declarationList.declarations) {
      const [root, next] = (initializer && chainOf(initializer)) ?? [];
      const isRequired = root?.name === 'require' && isRunner(root.args?.[0]);
      const isExtended =
        next?.name === 'extend' && ROOT.test(aliases.get(root!.name) ?? root!.name);
      if (ts.isIdentifier(name) && (isRequired || isExtended))
        aliases.set(name.text, isRequired && next ? next.name : 'test');
      if (ts.isObjectBindingPattern(name) && isRequired)
        for (const element of name.elements)
          if (element.propertyName)
            aliases.set(element.name.getText(), element.propertyName.getText());
    }
  }
  return aliases;
}
