import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import { append } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import { type Impact, takesFrom } from '../impact/impact';
import { EVERYTHING, type Outline, outlineOf } from '../outline/outline';
import { boundNames, nodesIn } from '../outline/statements';
import { inlineImport, inlineSpecifier } from '../outline/surface';
import type { Cause } from './causes';

export type Uses = readonly { specifier?: string; names: ReadonlySet<string> }[];

/** By the word that a file uses for it, the exported name of each affected thing. */
export type UseWords = Map<string, string>;

/** The words by which a file refers to affected exports. `ns.name` is kept as such. */
export function useWordsOf(outline: Outline, uses: Uses): UseWords {
  const words: UseWords = new Map();
  for (const { specifier, names } of uses) {
    if (specifier === undefined) for (const name of names) words.set(name, name);
    for (const binding of outline.bindings.get(specifier ?? '') ?? []) {
      const { imported, local, exported } = binding;
      // Whether the module can still be found shows at its specifier.
      if (imported === '' || exported === EVERYTHING) words.set(specifier!, EVERYTHING);
      if (!takesFrom(binding, names) || exported === EVERYTHING) continue;
      if (imported !== EVERYTHING) words.set(exported ?? local, imported);
      else if (local === inlineImport(specifier!) || names.has(EVERYTHING) || names.has('default'))
        words.set(exported ?? local, EVERYTHING);
      else
        for (const name of names) words.set(`${local}.${name}`, name).set(`${local} `, EVERYTHING);
    }
  }
  return words;
}

/**
 * Words of which a use holds at least one: a changed member's name, or else the export's name,
 * those of the declarations made of it, and those of the members that take it or give it.
 * A member's name starts with a dot.
 */
export function wordsNear(sides: Sides, impact: Impact, causes: Cause[]): UseWords {
  const outlines = impact
    .files()
    .flatMap((path) => sides.holding(path).map(({ snapshot }) => outlineOf(snapshot, path)));
  const holders = new Map<string, string[]>();
  for (const outline of outlines) {
    const { declarations, exports } = outline;
    for (const [name, found] of declarations.holders)
      for (const holder of found) append(holders, name, holder);
    for (const { imported, local } of outline.allBindings()) append(holders, imported, local);
    for (const [name, { local }] of exports) append(holders, local, name);
  }
  const names = new Map(causes.filter(({ words }) => !words).map(({ name }) => [name, name]));
  for (const [word, origin] of names)
    for (const holder of holders.get(word) ?? []) if (!names.has(holder)) names.set(holder, origin);
  const members = causes.flatMap(({ words = [], name }) =>
    words.map((word) => [word, name] as const),
  );
  return new Map([...names, ...members].filter(([word]) => /^\.?[\w$#-]+$/.test(word)));
}

/** The statements that use one of the words, or a variable whose type may follow from one. */
export function statementsUsing(file: ts.SourceFile, words: UseWords): Map<ts.Node, string[]> {
  // A template's uses are spelled in the framework's own way, so all of a component is checked.
  if (isComponent(file.fileName))
    return new Map(file.statements.map((statement) => [statement, [...words.values()]]));
  const places = new Map<string, ts.Node[]>();
  for (const node of nodesIn(file)) {
    const specifier = inlineSpecifier(node);
    if (specifier) append(places, inlineImport(specifier.text), node);
    if (ts.isStringLiteral(node))
      append(places, 'moduleSpecifier' in node.parent ? node.text : `.${node.text}`, node);
    if (ts.isHeritageClause(node) && node.token === ts.SyntaxKind.ImplementsKeyword)
      append(places, 'implements', node);
    if (ts.isIdentifier(node)) for (const word of wordsFor(node)) append(places, word, node);
  }

  const statements = new Map<ts.Node, string[]>();
  const uses = new Map(
    [...words].flatMap(([word, origin]) =>
      (places.get(word) ?? []).map((node) => [node, origin] as const),
    ),
  );
  const followed = new Set<ts.Node>();
  for (const [node, origin] of uses) {
    const statement = ts.findAncestor(node, isCheckable);
    if (statement) append(statements, statement, origin);
    for (const declaration of inferredFrom(node).filter(
      (each) => !followed.has(each) && followed.add(each),
    )) {
      const { pos, end } = scopeOf(declaration);
      for (const use of namesOf(declaration).flatMap((name) => places.get(name) ?? []))
        if (pos <= use.pos && use.end <= end && !uses.has(use)) uses.set(use, origin);
    }
  }
  return statements;
}

function wordsFor(node: ts.Identifier): string[] {
  const { parent, text } = node;
  if (ts.isPropertyAccessExpression(parent) || ts.isQualifiedName(parent)) {
    const [left, right] = ts.isQualifiedName(parent)
      ? [parent.left, parent.right]
      : [parent.expression, parent.name];
    return left === node ? [text, `${text}.${right.text}`] : [`.${text}`];
  }
  const isImported =
    ts.isImportSpecifier(parent) ||
    ts.isImportClause(parent) ||
    ts.isNamespaceImport(parent) ||
    ts.isExportSpecifier(parent) ||
    ts.isNamespaceExport(parent) ||
    ts.isImportEqualsDeclaration(parent);
  const isDeclared =
    (parent as ts.NamedDeclaration).name === node && !ts.isShorthandPropertyAssignment(parent);
  const isMember =
    ts.isObjectLiteralElement(parent) || ts.isClassElement(parent) || ts.isBindingElement(parent);
  if (
    isMember &&
    (isDeclared ||
      ts.isShorthandPropertyAssignment(parent) ||
      (parent as ts.BindingElement).propertyName === node)
  )
    return isDeclared ? [`.${text}`] : [`.${text}`, text, `${text} `];
  // `ns ` stands for a namespace that is passed on whole.
  return isDeclared && !isImported ? [] : [text, `${text} `];
}

const isCheckable = (node: ts.Node): boolean =>
  !!node.parent &&
  (ts.isSourceFile(node.parent) ||
    ts.isBlock(node.parent) ||
    ts.isModuleBlock(node.parent) ||
    ts.isCaseOrDefaultClause(node.parent)) &&
  ts.isStatement(node);

/** The declarations and assignments around a node whose types can depend on it. */
function inferredFrom(start: ts.Node): ts.Node[] {
  const found: ts.Node[] = [];
  let isReturned = false;
  if (ts.isClassElement(start.parent) && start.parent.name === start) return found;
  for (let node = start; node.parent; node = node.parent) {
    const { parent } = node;
    isReturned ||= ts.isReturnStatement(node);
    if (ts.isFunctionLike(parent) && node === (parent as ts.FunctionDeclaration).body) {
      if (parent.type || (ts.isBlock(node) && !isReturned)) break;
      isReturned = false;
    }
    if (ts.isVariableDeclaration(parent) && parent.type && node === parent.initializer) break;
    if (namesOf(parent).length > 0) found.push(parent);
  }
  return found;
}

function namesOf(node: ts.Node): string[] {
  if (ts.isVariableDeclaration(node)) return boundNames(node.name);
  if (ts.isBinaryExpression(node))
    return ts.isIdentifier(node.left) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken
      ? [node.left.text]
      : [];
  const isNamed =
    ts.isFunctionDeclaration(node) ||
    ts.isClassDeclaration(node) ||
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node);
  return isNamed && node.name ? [node.name.text] : [];
}

const scopeOf = (node: ts.Node): ts.Node =>
  ts.findAncestor(node.parent, (each) =>
    ts.isBinaryExpression(node) ? ts.isFunctionLike(each) : ts.isBlock(each),
  ) ?? node.getSourceFile();
