import { ts } from 'ts-morph';
import type { Snapshot } from '../../../git/snapshot';
import { FileCache } from '../../../support/file-cache';
import { MEGABYTE } from '../../../support/limits';
import { append } from '../../../support/maps';
import { sourceFile, targetName } from '../parse';
import { Declarations } from './declarations';
import {
  AMBIENT,
  ASSIGNED,
  FLOW,
  isJavaScript,
  isTypedef,
  localNames,
  nodesIn,
} from './statements';
import { inlineImport, inlineSpecifier } from './surface';
import { tagsOf } from './tags';

/** As an imported or exported name: all that the module has. */
export const EVERYTHING = '*';

export interface Binding {
  specifier: string;
  /** Empty for an import that only loads the module. */
  imported: string;
  local: string;
  /** Set for `export … from`. */
  exported?: string;
  isTypeOnly: boolean;
}

/** What a file imports and exports, told from its syntax alone. */
export class Outline {
  /** By specifier. */
  readonly bindings = new Map<string, Binding[]>();
  /** By exported name, the local one. `export *` is among the bindings. */
  readonly exports = new Map<string, { local: string; form: string }>();
  /** Names that it adds to the global scope. */
  readonly globals: string[] = [];
  /** The modules that it augments or declares. */
  readonly augments: string[] = [];
  readonly isJavaScript: boolean;
  readonly size: number;
  private known?: Declarations;

  /** The tree is not kept: it is many times the size of its text. */
  constructor(private readonly tree: () => ts.SourceFile) {
    const file = tree();
    this.size = file.text.length;
    const isJs = (this.isJavaScript = isJavaScript(file));
    const isModule = ts.isExternalModule(file);
    // In a declaration file with no export list, everything is exported.
    const exportsAll = file.isDeclarationFile && isModule && !file.statements.some(isExportList);

    for (const statement of file.statements) {
      if (this.readModuleSyntax(statement) || (!isJs && ts.isExpressionStatement(statement)))
        continue;
      for (const name of localNames(statement)) {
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
    if (isJs || /\b(import|require)\s*\(/.test(file.text)) this.readInline(file);
    for (const { fileName } of file.referencedFiles)
      this.bind(fileName.replace(/^(?!\.)/, './'), '', '');
  }

  /** Most files are only passed through, so this is worked out when it is first needed. */
  get declarations(): Declarations {
    return (this.known ??= new Declarations(this.tree()));
  }

  allBindings(): Binding[] {
    return [...this.bindings.values()].flat();
  }

  /** Whether the file imports or declares a name at its top level. */
  declares(name: string): boolean {
    return (
      this.declarations.digests.has(name) || this.allBindings().some(({ local }) => local === name)
    );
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
      const tags = tagsOf(element);
      this.export(exported, local, [isTypeOnly || (isNamed && element.isTypeOnly), ...tags].join());
    }
  }

  private readAmbient({ name, body }: ts.ModuleDeclaration): void {
    if (ts.isStringLiteral(name)) this.augments.push(name.text);
    else if (body && ts.isModuleBlock(body))
      this.globals.push(...body.statements.flatMap(localNames));
  }

  /** Imports inside expressions and types, and the types that JSDoc declares. */
  private readInline(file: ts.SourceFile): void {
    for (const node of nodesIn(file)) {
      const specifier = inlineSpecifier(node)?.text;
      if (specifier !== undefined) this.bind(specifier, EVERYTHING, inlineImport(specifier));
      if (ts.isJSDocImportTag(node)) this.readImport(node);
      if (isTypedef(node) && node.name) this.export(node.name.text, node.name.text);
    }
  }
}

const outlines = new FileCache<Outline>(64 * MEGABYTE, ({ size }) => size + 1000);

/** The outline of a script that the snapshot holds. Its tree is the one that programs use. */
export function outlineOf(snapshot: Snapshot, path: string): Outline {
  const id = snapshot.blobId(path)!;
  return outlines.get(path, id, () => new Outline(parser(path, id, snapshot.read(path)!)));
}

// A closure of its own, so that an outline does not keep a snapshot alive.
const parser = (path: string, id: string, text: string) => (): ts.SourceFile =>
  sourceFile(targetName(path), id, () => text);

const isExportList = (node: ts.Node): boolean =>
  ts.isExportDeclaration(node) || ts.isExportAssignment(node);

const hasModifier = (node: ts.Node, kind: ts.SyntaxKind): boolean =>
  ts.canHaveModifiers(node) &&
  (ts.getModifiers(node)?.some((found) => found.kind === kind) ?? false);

const textOf = (node: ts.Node): string => (ts.isStringLiteralLike(node) ? node.text : '');

/** Sets of names, by file. */
export type Names = Map<string, Set<string>>;
