import { ts } from 'ts-morph';
import { jsDocOf } from '../internals';

/** The local name of `module.exports` and `export =`, whose names only the checker knows. */
export const ASSIGNED = 'export =';
/** The local name of the statements that declare nothing, yet may narrow a variable. */
export const FLOW = 'control flow';
/** The local name of a file's `declare global` and `declare module` blocks. */
export const AMBIENT = 'declare';

export const isJavaScript = (node: ts.Node): boolean =>
  (node.flags & ts.NodeFlags.JavaScriptFile) !== 0;

export const isTypedef = (node: ts.Node): node is ts.JSDocTypedefTag | ts.JSDocCallbackTag =>
  ts.isJSDocTypedefTag(node) || ts.isJSDocCallbackTag(node);

/** The names under which a top-level statement is kept in an outline. */
export function localNames(statement: ts.Node): string[] {
  if (ts.isVariableStatement(statement)) {
    const names = statement.declarationList.declarations.flatMap(({ name }) => boundNames(name));
    return assignsExports(statement) ? [...names, ASSIGNED] : names;
  }
  if (ts.isExportAssignment(statement)) return [statement.isExportEquals ? ASSIGNED : 'default'];
  if (ts.isModuleDeclaration(statement) && isAmbientBlock(statement)) return [AMBIENT];
  const { name } = statement as ts.DeclarationStatement;
  if (name) return [name.text];
  if (ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) return ['default'];
  if (assignsExports(statement)) return [ASSIGNED];
  // `parse.strict = …` adds to the type of `parse`.
  const [, owner] = /^([\w$]+)(\.[\w$]+|\[.*?\])+\s*=[^=]/.exec(statement.getText()) ?? [];
  return [owner ?? FLOW];
}

export const isAmbientBlock = (node: ts.ModuleDeclaration): boolean =>
  ts.isStringLiteral(node.name) || (node.flags & ts.NodeFlags.GlobalAugmentation) !== 0;

export const boundNames = (name: ts.BindingName): string[] =>
  ts.isIdentifier(name)
    ? [name.text]
    : name.elements.flatMap((part) => (ts.isBindingElement(part) ? boundNames(part.name) : []));

const assignsExports = (statement: ts.Node): boolean =>
  isJavaScript(statement) &&
  /\bexports\b\s*(\.[\w$]+\s*|\[.*?\]\s*)*=[^=]|\(\s*(module\.)?exports\s*,/.test(
    statement.getText(),
  );

/** Every node of a file, in no promised order. In JavaScript, those of its JSDoc too. */
export function* nodesIn(file: ts.SourceFile): Generator<ts.Node> {
  const hasJsDocTypes = isJavaScript(file);
  const pending: ts.Node[] = [file];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if (hasJsDocTypes) pending.push(...jsDocOf(node));
    ts.forEachChild(node, (child) => void pending.push(child));
  }
}
