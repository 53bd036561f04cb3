import { Project as LibraryHolder, ts } from 'ts-morph';
import type { Place } from '../../findings/finding';
import type { Snapshot } from '../../git/snapshot';
import { FileCache } from '../../support/file-cache';
import { MEGABYTE } from '../../support/limits';
import { remember } from '../../support/maps';
import { once } from '../../support/once';

/** Where ts-morph keeps the `lib.*.d.ts` files that it bundles. */
export const LIBRARY_FOLDER = '/node_modules/typescript/lib';

/** What a file of the target is called in a program. */
export const targetName = (path: string): string => `/gatepost/target/${path}`;

/** The repository path of a node. Undefined in a library or a dependency. */
export const pathOf = (node: ts.Node): string | undefined =>
  /^\/gatepost\/(?:base|target)\/(.*)/s.exec(node.getSourceFile().fileName)?.[1];

const libraries = once(() =>
  new LibraryHolder({ useInMemoryFileSystem: true }).getModuleResolutionHost(),
);

export const readLibrary = (fileName: string): string | undefined => libraries().readFile(fileName);

// A parsed and bound file takes about twenty times the size of its text.
const parsed = new FileCache<ts.SourceFile>(16 * MEGABYTE, ({ text }) => text.length + 500);

/** Parses a file once for every program that holds this `version` of it. */
export function sourceFile(fileName: string, version: string, read: () => string): ts.SourceFile {
  return parsed.get(fileName, version, () =>
    ts.createSourceFile(
      fileName,
      read(),
      {
        languageVersion: ts.ScriptTarget.Latest,
        // JSDoc is parsed in JavaScript files all the same.
        jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
      },
      fileName.startsWith('/gatepost/'),
    ),
  );
}

/** The syntax tree of a script, with parent links. Checks and programs share it: do not change it. */
export function parse(snapshot: Snapshot, path: string): ts.SourceFile | undefined {
  const text = snapshot.read(path);
  if (text === undefined) return undefined;
  return sourceFile(targetName(path), snapshot.blobId(path)!, () => text);
}

/** As git and editors count lines. The compiler also breaks them at U+2028 and U+2029. */
export const lineStartsOf = (text: string): number[] => [
  0,
  ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1),
];

const lineStarts = new WeakMap<ts.SourceFile, number[]>();

/** The line and column of an offset, both 1-based. */
export function positionAt(tree: ts.SourceFile, offset: number): [number, number] {
  const starts = remember(lineStarts, tree, () => lineStartsOf(tree.text));
  const line = lastAtMost(starts, offset);
  return [line + 1, offset - starts[line]! + 1];
}

/** The index of the last of these ascending numbers that is not above `limit`. */
function lastAtMost(numbers: number[], limit: number): number {
  let [low, high] = [0, numbers.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (numbers[middle]! <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Where the text between two offsets is. */
export function placeOf(
  tree: ts.SourceFile,
  path: string,
  start: number,
  end: number,
): Required<Place> {
  const [[line, column], [end_line, end_column]] = [positionAt(tree, start), positionAt(tree, end)];
  return { path, line, end_line, column, end_column };
}
