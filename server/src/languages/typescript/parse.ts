import { ts } from 'ts-morph';
import type { Place } from '../../findings/finding';
import type { Snapshot } from '../../git/snapshot';
import { FileCache } from '../../support/file-cache';
import { MEGABYTE } from '../../support/limits';

// Importing this module loads the compiler: reach it only through a dynamic `import()`.

const trees = new FileCache<ts.SourceFile>(2 * MEGABYTE, (tree) => tree.text.length + 1000);

/** The syntax tree of a script, with parent links. It is shared between checks: do not bind it. */
export function parse(snapshot: Snapshot, path: string): ts.SourceFile | undefined {
  const text = snapshot.read(path);
  if (text === undefined) return undefined;
  return trees.get(path, snapshot.blobId(path)!, () =>
    ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true),
  );
}

/** Where the text between two offsets is. */
export function placeOf(
  tree: ts.SourceFile,
  path: string,
  start: number,
  end: number,
): Required<Place> {
  const from = tree.getLineAndCharacterOfPosition(start);
  const to = tree.getLineAndCharacterOfPosition(end);
  return {
    path,
    line: from.line + 1,
    end_line: to.line + 1,
    column: from.character + 1,
    end_column: to.character + 1,
  };
}
