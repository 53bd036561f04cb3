import { ts } from 'ts-morph';
import { isComponent } from '../../../support/file-kinds';
import { append } from '../../../support/maps';
import { takesFrom } from '../impact/impact';
import { EVERYTHING, type Outline } from '../outline/outline';
import { boundNames, nodesIn } from '../outline/statements';
import { inlineImport, inlineSpecifier } from '../outline/surface';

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

/** The word for code that reads a member, and for code that gives it a value or a declaration. */
export const readWord = (member: string): string => `.${member}`;
export const givenWord = (member: string): string => `:${member}`;
/** For a member of a class, which may clash with one that its base class gains. */
export const overridingWord = (member: string): string => `^${member}`;

/** By word, where a file holds it. */
export type Places = Map<string, ts.Node[]>;

export function placesIn(file: ts.SourceFile): Places {
  const places: Places = new Map();
  for (const node of nodesIn(file)) {
    if (ts.isIdentifier(node)) {
      for (const word of wordsFor(node)) append(places, word, node);
    } else if (ts.isStringLiteral(node)) {
      const { text, parent } = node;
      for (const word of 'moduleSpecifier' in parent ? [text] : [readWord(text), givenWord(text)])
        append(places, word, node);
    } else if (ts.isHeritageClause(node) && node.token === ts.SyntaxKind.ImplementsKeyword)
      append(places, 'implements', node);
    const specifier = inlineSpecifier(node);
    if (specifier) append(places, inlineImport(specifier.text), node);
  }
  return places;
}

/**
 * The statements that use one of the words, or a variable whose type may follow from one.
 * `byMember`: where a member of a class or an interface holds a word, only that member is followed.
 */
export function statementsUsing(
  file: ts.SourceFile,
  places: Places,
  words: UseWords,
  byMember: boolean,
): Map<ts.Node, string[]> {
  // A template's uses are spelled in the framework's own way, so all of a component is checked.
  if (isComponent(file.fileName))
    return new Map(file.statements.map((statement) => [statement, [...words.values()]]));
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
    for (const declaration of inferredFrom(node, byMember).filter(
      (each) => !followed.has(each) && followed.add(each),
    )) {
      const { pos, end } = scopeOf(declaration);
      const member = memberNameOf(declaration);
      for (const use of (member ? [readWord(member)] : namesOf(declaration)).flatMap(
        (name) => places.get(name) ?? [],
      ))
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
    if (left === node) return [text, `${text}.${right.text}`];
    const isAssigned = ts.isBinaryExpression(parent.parent) && parent.parent.left === parent;
    return isAssigned ? [readWord(text), givenWord(text)] : [readWord(text)];
  }
  const isImported =
    ts.isImportSpecifier(parent) ||
    ts.isImportClause(parent) ||
    ts.isNamespaceImport(parent) ||
    ts.isExportSpecifier(parent) ||
    ts.isNamespaceExport(parent) ||
    ts.isImportEqualsDeclaration(parent);
  if (ts.isShorthandPropertyAssignment(parent))
    return [readWord(text), givenWord(text), text, `${text} `];
  if (ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === node)
    return [readWord(text)];
  const isDeclared = (parent as ts.NamedDeclaration).name === node;
  if (isDeclared && ts.isObjectLiteralElement(parent) && !ts.isClassLike(parent.parent))
    return [givenWord(text)];
  if (isDeclared && ts.isClassElement(parent)) return [givenWord(text), overridingWord(text)];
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
function inferredFrom(start: ts.Node, byMember: boolean): ts.Node[] {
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
    if (byMember && memberNameOf(parent)) return [...found, parent];
    if (namesOf(parent).length > 0) found.push(parent);
  }
  return found;
}

const memberNameOf = (node: ts.Node): string | undefined =>
  (ts.isClassElement(node) || (ts.isTypeElement(node) && ts.isInterfaceDeclaration(node.parent))) &&
  node.name &&
  ts.isMemberName(node.name)
    ? node.name.text
    : undefined;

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
