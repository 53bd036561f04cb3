import { ts } from 'ts-morph';
import type { Place } from '../../../findings/finding';
import type { Sides } from '../../../workspace/sides';
import type { Workspace } from '../../../workspace/workspace';
import { basesOf } from '../compare/shapes';
import { errorsIn, isUnresolved } from '../internals';
import { type Names, outlineOf } from '../outline/outline';
import { nodesIn } from '../outline/statements';
import { isWritten, pathOf, placeOf, positionAt, targetName } from '../parse';
import { ambientFiles, neededFiles } from './needed-files';
import { ownOptions } from './options';
import { createProgram, mount } from './program';

export interface CompileError {
  place: Required<Place>;
  code: number;
  message: string;
  /** The message's last and most particular part. */
  reason: string;
  /** The node that it is reported at, and the statement that it was found in. */
  node: ts.Node;
  statement: ts.Node;
}

/** Equal for files whose tsconfigs compile them alike. Each program learns the same types anew. */
export function settingsOf({ target, disk }: Sides, path: string): string {
  const config = target.tsconfigs.governing(path);
  return JSON.stringify([
    config.path && target.packages.owning(config.path)?.folder,
    ownOptions(target, config, disk),
    ambientFiles(target, config, path),
  ]);
}

/** Files of one side that share their settings, compiled as the project itself compiles them. */
export class OwnProgram {
  private readonly program: ts.Program;

  /** `ambient` files add globals. */
  constructor(
    private readonly sides: Sides,
    side: Workspace,
    paths: string[],
    ambient: string[],
  ) {
    const [first] = paths as [string];
    const config = sides.target.tsconfigs.governing(first);
    const wanted: Names = new Map();
    for (const path of [...ambient, ...ambientFiles(side, config, first)])
      if (side.isCompilable(path)) wanted.set(path, new Set());
    for (const path of paths.filter((each) => side.isCompilable(each)))
      wanted.set(path, new Set(outlineOf(side.snapshot, path).exports.keys()));
    const files = [...neededFiles(side, wanted).keys()].sort();
    const mounts = new Map(files.map((path) => [targetName(path), mount(side, path, targetName)]));
    const { disk, checkpoint } = sides;
    const options = ownOptions(side, config, disk);
    this.program = createProgram({
      mounts,
      options,
      side,
      anchor: config.path ?? first,
      disk,
      checkpoint,
    });
  }

  file(path: string): ts.SourceFile | undefined {
    return this.program.getSourceFile(targetName(path));
  }

  /** Grows with the checking done so far, and is the same on every run. */
  work(): number {
    return this.program.getInstantiationCount();
  }

  /** The other places in its file where what an identifier declares is used. */
  referencesTo(name: ts.Identifier): ts.Node[] {
    const checker = this.program.getTypeChecker();
    const symbol = checker.getSymbolAtLocation(name);
    const meaningOf = (node: ts.Node): ts.Symbol | undefined =>
      checker.getShorthandAssignmentValueSymbol(node.parent) ??
      checker.resolveName(name.text, node, ts.SymbolFlags.All, false);
    const isReference = (node: ts.Node): boolean =>
      ts.isShorthandPropertyAssignment(node.parent) ||
      ((node.parent as ts.NamedDeclaration).name !== node &&
        (node.parent as ts.QualifiedName).right !== node &&
        (node.parent as ts.BindingElement).propertyName !== node);
    return [...nodesIn(name.getSourceFile())].filter(
      (node) =>
        ts.isIdentifier(node) &&
        node.text === name.text &&
        isReference(node) &&
        isWritten(name.getSourceFile(), node.getStart()) &&
        meaningOf(node) === symbol,
    );
  }

  /** Whether the object that a property is read from or written to extends a type that cannot be found. */
  hasUnknownMembers({ parent }: ts.Node): boolean {
    const checker = this.program.getTypeChecker();
    const holder = ts.isPropertyAccessExpression(parent)
      ? checker.getTypeAtLocation(parent.expression)
      : ts.isObjectLiteralExpression(parent.parent) && checker.getContextualType(parent.parent);
    const types = new Set(holder ? [holder] : []);
    for (const type of types)
      for (const part of type.isUnionOrIntersection()
        ? type.types
        : basesOf(checker, type.getSymbol()))
        types.add(part);
    return [...types].some(isUnresolved);
  }

  /** The result types of the functions that have a parameter on one of these lines. */
  resultsOfParametersOn(path: string, lines: number[]): string[] {
    const checker = this.program.getTypeChecker();
    const file = this.file(path)!;
    return (lines.length > 0 ? [...nodesIn(file)] : [])
      .filter(ts.isParameter)
      .filter(({ name }) => lines.includes(positionAt(file, name.end)[0]))
      .flatMap(({ parent }) => checker.getSignatureFromDeclaration(parent) ?? [])
      .map((signature) =>
        checker.typeToString(signature.getReturnType(), undefined, ts.TypeFormatFlags.NoTruncation),
      );
  }

  allErrors(path: string): CompileError[] {
    const file = this.file(path)!;
    const all = [
      ...this.program.getSyntacticDiagnostics(file),
      ...this.program.getSemanticDiagnostics(file),
    ];
    return describe(file, all, [file]);
  }

  /** The errors in these statements of a file. The rest of it is not checked. */
  errors(path: string, statements: ts.Node[]): CompileError[] {
    const file = this.file(path);
    if (!file || statements.length === 0) return [];
    this.sides.checkpoint();
    const chosen = new Set(statements);
    const outermost = statements
      .filter(({ parent }) => !ts.findAncestor(parent, (node) => chosen.has(node)))
      .sort((a, b) => a.pos - b.pos);
    return describe(file, errorsIn(this.program, file, outermost), statements);
  }
}

function describe(
  file: ts.SourceFile,
  diagnostics: readonly ts.Diagnostic[],
  statements: ts.Node[],
): CompileError[] {
  return diagnostics.flatMap(({ start = -1, length = 0, code, messageText, category }) => {
    const node = nodeAt(file, start);
    const statement = ts.findAncestor(node, (each) => statements.includes(each));
    if (!statement || category !== ts.DiagnosticCategory.Error || !isWritten(file, start))
      return [];
    const parts = ts
      .flattenDiagnosticMessageText(messageText, '\n')
      .replaceAll(targetName(''), '')
      .split(/\n */);
    const place = placeOf(file, pathOf(file)!, start, start + length);
    return [{ place, code, message: parts[0]!, reason: parts.at(-1)!, node, statement }];
  });
}

function nodeAt(node: ts.Node, offset: number): ts.Node {
  const child = ts.forEachChild(node, (each) =>
    each.pos <= offset && offset < each.end ? each : undefined,
  );
  return child ? nodeAt(child, offset) : node;
}
