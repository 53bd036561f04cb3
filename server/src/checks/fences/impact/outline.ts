import { LRUCache } from 'lru-cache';
import { ts } from 'ts-morph';
import type { Snapshot } from '../../../git/snapshot';
import { digest } from '../../../support/text';
import { parse } from '../../../syntax/parse';
import { jsDocOf, syntaxErrorsOf } from '../compiler/internals';
import { append, remember } from '../maps';
import { inlineImport, inlineSpecifier, Surface } from './surface';
import { hasTag } from './tags';

/** As an imported or exported name: all that the module has. */
export const EVERYTHING = '*';
/** The local name of `module.exports` and `export =`, whose names only the checker knows. */
const ASSIGNED = 'export =';
/** The local name of the statements that declare nothing, yet may narrow a variable. */
const FLOW = 'control flow';
/** The local name of a file's `declare global` and `declare module` blocks. */
export const AMBIENT = 'declare';

export interface Binding {
  specifier: string;
  /** Empty for an import that only loads the module. */
  imported: string;
  local: string;
  /** Set for `export … from`. */
  exported?: string;
  isTypeOnly: boolean;
}

/** What a file declares, imports and exports, told from its syntax alone. */
export class Outline {
  /** By local name, a digest of all that its type can depend on. */
  readonly declarations = new Map<string, string>();
  /** By local name, the declarations that refer to it. */
  readonly users = new Map<string, string[]>();
  /** By specifier. */
  readonly bindings = new Map<string, Binding[]>();
  /** By exported name, the local one. `export *` is among the bindings. */
  readonly exports = new Map<string, { local: string; form: string }>();
  /** Names that it adds to the global scope. */
  readonly globals: string[] = [];
  /** The modules that it augments or declares. */
  readonly augments: string[] = [];
  readonly isParsable: boolean;

  constructor(file: ts.SourceFile) {
    this.isParsable = syntaxErrorsOf(file).length === 0;
    const surfaces = new Map<string, Surface>();
    const hasTags = /@(internal|frozen)\b/.test(file.text);
    const declare = (name: string, node: ts.Node): Surface => {
      const surface = remember(surfaces, name, () => new Surface(file, hasTags));
      surface.add(node);
      return surface;
    };
    const isJs = /\.[cm]?jsx?$/.test(file.fileName);
    const isModule = ts.isExternalModule(file);
    // In a declaration file with no export list, everything is exported.
    const exportsAll = file.isDeclarationFile && isModule && !file.statements.some(isExportList);

    for (const statement of file.statements) {
      if (this.readModuleSyntax(statement)) continue;
      for (const name of localNames(statement)) {
        const surface = declare(name, statement);
        if (ts.isVariableStatement(statement) && isNarrowable(statement))
          surface.mentions.add(FLOW);
        if (name === ASSIGNED) this.export(EVERYTHING, name);
        else if (name === AMBIENT) this.readAmbient(statement as ts.ModuleDeclaration);
        else if (name === FLOW || ts.isExpressionStatement(statement)) continue;
        else if (hasModifier(statement, ts.SyntaxKind.DefaultKeyword)) this.export('default', name);
        else if (ts.isExportAssignment(statement)) this.export('default', name);
        else if (exportsAll || hasModifier(statement, ts.SyntaxKind.ExportKeyword))
          this.export(name, name);
        else if (!isModule && !isJs) this.globals.push(name);
      }
    }
    if (isJs || /\b(import|require)\s*\(/.test(file.text)) this.readInline(file, isJs, declare);
    for (const { fileName } of file.referencedFiles)
      this.bind(fileName.replace(/^(?!\.)/, './'), '', '');

    for (const [name, { tokens, mentions }] of surfaces) {
      this.declarations.set(name, digest(tokens.join(' ')));
      for (const mention of mentions) {
        const [head = ''] = mention.startsWith('import ') ? [mention] : mention.split('.');
        append(this.users, mention, name);
        if (head !== mention) append(this.users, `${head}.`, name);
      }
    }
  }

  /** The declarations that refer to a local name, or only to these members of it. */
  usersOf(local: string, members?: Iterable<string>): string[] {
    const suffixes = members ? [...members].map((member) => `.${member}`) : ['.'];
    return ['', ...suffixes].flatMap((suffix) => this.users.get(local + suffix) ?? []);
  }

  private export(name: string, local: string, form = ''): void {
    this.exports.set(name, { local, form });
  }

  private bind(specifier: string, imported: string, local: string, more?: Partial<Binding>): void {
    append(this.bindings, specifier, { specifier, imported, local, isTypeOnly: false, ...more });
  }

  private readModuleSyntax(node: ts.Node): boolean {
    if (ts.isImportDeclaration(node) || ts.isJSDocImportTag(node)) this.readImport(node);
    else if (ts.isExportDeclaration(node)) this.readExport(node);
    else if (
      ts.isImportEqualsDeclaration(node) &&
      ts.isExternalModuleReference(node.moduleReference)
    ) {
      this.bind(textOf(node.moduleReference.expression), EVERYTHING, node.name.text);
      if (hasModifier(node, ts.SyntaxKind.ExportKeyword))
        this.export(node.name.text, node.name.text);
    } else return false;
    return true;
  }

  private readImport(node: ts.ImportDeclaration | ts.JSDocImportTag): void {
    const specifier = textOf(node.moduleSpecifier);
    const { name, namedBindings: named, phaseModifier } = node.importClause ?? {};
    const isTypeOnly = phaseModifier === ts.SyntaxKind.TypeKeyword;
    this.bind(specifier, name ? 'default' : '', name?.text ?? '', { isTypeOnly });
    if (named && ts.isNamespaceImport(named))
      this.bind(specifier, EVERYTHING, named.name.text, { isTypeOnly });
    else
      for (const element of named?.elements ?? [])
        this.bind(specifier, (element.propertyName ?? element.name).text, element.name.text, {
          isTypeOnly: isTypeOnly || element.isTypeOnly,
        });
  }

  private readExport(node: ts.ExportDeclaration): void {
    const { exportClause: clause, moduleSpecifier, isTypeOnly } = node;
    const specifier = moduleSpecifier && textOf(moduleSpecifier);
    if (!clause) {
      const more = { exported: EVERYTHING, isTypeOnly };
      return this.bind(specifier ?? '', EVERYTHING, `export * ${specifier}`, more);
    }
    for (const element of ts.isNamespaceExport(clause) ? [clause] : clause.elements) {
      const exported = element.name.text;
      const isNamed = ts.isExportSpecifier(element);
      const source = isNamed ? (element.propertyName ?? element.name).text : EVERYTHING;
      const local = specifier === undefined ? source : `export ${exported}`;
      if (specifier !== undefined) this.bind(specifier, source, local, { exported });
      const tags = [hasTag(element, 'internal'), hasTag(element, 'frozen')];
      this.export(exported, local, [isTypeOnly || (isNamed && element.isTypeOnly), ...tags].join());
    }
  }

  private readAmbient({ name, body }: ts.ModuleDeclaration): void {
    if (ts.isStringLiteral(name)) this.augments.push(name.text);
    else if (body && ts.isModuleBlock(body))
      this.globals.push(...body.statements.flatMap(localNames));
  }

  /** Imports inside expressions and types, and the types that JSDoc declares. */
  private readInline(
    file: ts.SourceFile,
    isJs: boolean,
    declare: (name: string, node: ts.Node) => void,
  ): void {
    const pending: ts.Node[] = [file];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const specifier = inlineSpecifier(node)?.text;
      if (specifier !== undefined) this.bind(specifier, EVERYTHING, inlineImport(specifier));
      if (ts.isJSDocImportTag(node)) this.readImport(node);
      if ((ts.isJSDocTypedefTag(node) || ts.isJSDocCallbackTag(node)) && node.name) {
        declare(node.name.text, node.parent);
        this.export(node.name.text, node.name.text);
      }
      if (isJs) pending.push(...jsDocOf(node));
      ts.forEachChild(node, (child) => void pending.push(child));
    }
  }
}

const outlines = new LRUCache<string, Outline>({
  maxSize: 400_000,
  sizeCalculation: ({ users, bindings }) => users.size + bindings.size + 10,
});

/** The outline of a script that the snapshot holds. */
export const outlineOf = (snapshot: Snapshot, path: string): Outline =>
  remember(outlines, `${snapshot.blobId(path)} ${path}`, () => new Outline(parse(snapshot, path)!));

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
  /\.[cm]?jsx?$/.test(statement.getSourceFile().fileName) &&
  /\bexports\b\s*(\.[\w$]+\s*|\[.*?\]\s*)*=[^=]|\(\s*(module\.)?exports\s*,/.test(
    statement.getText(),
  );

const isNarrowable = ({ declarationList }: ts.VariableStatement): boolean =>
  declarationList.declarations.some(
    ({ type, initializer }) =>
      !type &&
      (!initializer || !(ts.isFunctionLike(initializer) || ts.isLiteralExpression(initializer))),
  );

const isExportList = (node: ts.Node): boolean =>
  ts.isExportDeclaration(node) || ts.isExportAssignment(node);

const hasModifier = (node: ts.Node, kind: ts.SyntaxKind): boolean =>
  ts.canHaveModifiers(node) &&
  (ts.getModifiers(node)?.some((found) => found.kind === kind) ?? false);

const textOf = (node: ts.Node): string => (ts.isStringLiteralLike(node) ? node.text : '');
