import { ts } from 'ts-morph';
import { remember } from '../../../support/maps';
import { localNames } from '../outline/statements';

/** A top-level statement, or one imported name, as it behaves at run time. */
export interface Part {
  text: string;
  names: string[];
  /** The names and strings that its code mentions, types aside. */
  uses: Set<string>;
  /** Loading the module runs nothing of it: it only makes functions, classes and literals. */
  isInert: boolean;
}

/** Among a part's uses where it can use a name that it does not spell, as JSX and decorators can too. */
export const ANY_NAME = 'eval';

const { SyntaxKind: Kind } = ts;

const INERT = new Set([
  Kind.VariableStatement,
  Kind.VariableDeclarationList,
  Kind.VariableDeclaration,
  Kind.ClassDeclaration,
  Kind.PropertyDeclaration,
  Kind.TypeParameter,
  Kind.ExportAssignment,
  Kind.ArrayLiteralExpression,
  Kind.ObjectLiteralExpression,
  Kind.PropertyAssignment,
  Kind.AsExpression,
  Kind.SatisfiesExpression,
]);

const partsByFile = new WeakMap<ts.SourceFile, Part[]>();

export const partsOf = (file: ts.SourceFile): Part[] =>
  remember(partsByFile, file, () => readParts(file));

function readParts({ statements }: ts.SourceFile): Part[] {
  const uses = new Map(statements.map((statement) => [statement, usesIn(statement)]));
  const used = new Set([...uses.values()].flatMap((names) => [...names]));
  return statements.flatMap((statement) =>
    ts.isImportDeclaration(statement)
      ? importParts(statement, used)
      : {
          text: statement.getText(),
          names: localNames(statement),
          uses: uses.get(statement)!,
          isInert: isInert(statement),
        },
  );
}

function importParts(node: ts.ImportDeclaration, used: Set<string>): Part[] {
  const from = node.moduleSpecifier.getText();
  const { name, namedBindings: named, phaseModifier } = node.importClause ?? {};
  const others = named && ts.isNamedImports(named) ? named.elements : named ? [named] : [];
  const names = [...(name ? [name] : []), ...others].map((binding) => ({
    text: `${binding.getText()} ${binding.kind} ${from}`,
    names: [ts.isIdentifier(binding) ? binding.text : binding.name.text],
    uses: new Set<string>(),
    isInert: true,
  }));
  // TypeScript drops an import whose names serve only as types, and with it the loading.
  const isLoaded = names.some(({ names: [local] }) => used.has(local!));
  const text = [from, phaseModifier, names.length > 0, isLoaded].join();
  return [{ text, names: [], uses: new Set(), isInert: false }, ...names];
}

function usesIn(statement: ts.Node): Set<string> {
  const uses = new Set<string>();
  const isLink = ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement);
  const pending = isLink ? [] : [statement];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (ts.isDecorator(node) || ts.isJsxOpeningLikeElement(node) || ts.isJsxFragment(node))
      uses.add(ANY_NAME);
    if (ts.isIdentifier(node) || ts.isStringLiteralLike(node)) uses.add(node.text);
    else if (ts.isPropertyAccessExpression(node)) pending.push(node.expression);
    else if (!isType(node)) ts.forEachChild(node, (child) => void pending.push(child));
  }
  return uses;
}

const isType = (node: ts.Node): boolean =>
  (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
  ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) ||
  (ts.isHeritageClause(node) && node.token === Kind.ImplementsKeyword);

function isInert(node: ts.Node): boolean {
  const { name } = node as ts.NamedDeclaration;
  if (name && ts.isComputedPropertyName(name)) return false;
  if (isType(node) || ts.isFunctionLike(node) || isInstanceField(node)) return true;
  if (ts.isIdentifier(node)) return (node.parent as ts.NamedDeclaration).name === node;
  if (ts.isExportAssignment(node) && node.isExportEquals) return false;
  return (
    ts.isToken(node) || (INERT.has(node.kind) && !ts.forEachChild(node, (part) => !isInert(part)))
  );
}

const isInstanceField = (node: ts.Node): boolean =>
  ts.isPropertyDeclaration(node) && !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static);
