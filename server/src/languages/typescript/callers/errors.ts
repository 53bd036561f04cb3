import { ts } from 'ts-morph';
import type { Place } from '../../../findings/finding';
import { placeOf } from '../parse';
import { mount } from '../program/both-sides';
import { errorsIn } from '../internals';
import { ambientFiles, neededFiles } from '../program/needed-files';
import { ownOptions } from '../program/options';
import { createProgram } from '../program/program';
import { targetName } from '../program/source-files';
import type { Names } from '../impact/edits';
import { outlineOf } from '../outline/outline';
import type { Workspace } from '../../../workspace/workspace';
import type { Tsconfig } from '../../../workspace/tsconfig';
import type { Sides } from '../../../workspace/sides';

export interface CompileError {
  place: Required<Place>;
  code: number;
  message: string;
  /** The statement that it was found in. */
  statement: ts.Node;
}

/** One side's files, under the options of the tsconfig that governs them. */
export class Callers {
  private readonly program: ts.Program;

  constructor(
    private readonly sides: Sides,
    side: Workspace,
    config: Tsconfig,
    paths: string[],
    ambient: string[],
  ) {
    const anchor = config.path ?? paths[0]!;
    const roots = [...paths, ...ambient, ...ambientFiles(side, config, paths[0]!)].filter((path) =>
      side.isCompilable(path),
    );
    const wanted: Names = new Map(
      roots.map((path) => [
        path,
        new Set(paths.includes(path) ? outlineOf(side.snapshot, path).exports.keys() : []),
      ]),
    );
    const files = [...neededFiles(side, wanted).keys()].sort();
    const mounts = new Map(files.map((path) => [targetName(path), mount(side, path, targetName)]));
    this.program = createProgram({
      mounts,
      options: ownOptions(side, config, sides.disk),
      side,
      anchor,
      disk: sides.disk,
      checkpoint: sides.checkpoint,
    });
    // Binding gives every node its parent.
    this.program.getTypeChecker();
  }

  file(path: string): ts.SourceFile | undefined {
    return this.program.getSourceFile(targetName(path));
  }

  /** Grows with the checking done so far, and is the same on every run. */
  work(): number {
    return this.program.getInstantiationCount();
  }

  /** The errors in these statements of a file. */
  errors(path: string, statements: ts.Node[]): CompileError[] {
    const file = this.file(path);
    if (!file || statements.length === 0) return [];
    this.sides.checkpoint();
    const chosen = new Set(statements);
    const outermost = statements
      .filter(({ parent }) => !ts.findAncestor(parent, (node) => chosen.has(node)))
      .sort((a, b) => a.pos - b.pos);
    return errorsIn(this.program, file, outermost).flatMap(
      ({ start = -1, length = 0, code, messageText, category }) => {
        const around = statements.filter(({ pos, end }) => pos <= start && start < end);
        const statement = around.sort((a, b) => a.end - a.pos - (b.end - b.pos))[0];
        if (!statement || category !== ts.DiagnosticCategory.Error) return [];
        const message = (
          typeof messageText === 'string' ? messageText : messageText.messageText
        ).replaceAll(targetName(''), '');
        return [{ place: placeOf(file, path, start, start + length), code, message, statement }];
      },
    );
  }
}
