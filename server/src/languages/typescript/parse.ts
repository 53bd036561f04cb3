import { ts } from 'ts-morph';
import type { Place } from '../../findings/finding';
import type { Snapshot } from '../../git/snapshot';
import { FileCache } from '../../support/file-cache';
import { MEGABYTE } from '../../support/limits';
import { remember } from '../../support/maps';
import { lineStartsOf } from '../../support/text';
import { isEmbedded, scriptOf } from './embedded';
import type { Script } from './embedded/script';
import { syntaxErrorsOf } from './internals';

/** What a file of the target is called in a program. */
export const targetName = (path: string): string => `/gatepost/target/${path}`;

/** The repository path of a node. Undefined in a library or a dependency. */
export const pathOf = (node: ts.Node): string | undefined =>
  /^\/gatepost\/(?:base|target)\/(.*)/s.exec(node.getSourceFile().fileName)?.[1];

// A parsed and bound file takes about twenty times the size of its text.
const parsed = new FileCache<ts.SourceFile>(16 * MEGABYTE, ({ text }) => text.length + 500);

/** Parses a file once for every program that holds this `version` of it. */
export function sourceFile(fileName: string, version: string, read: () => string): ts.SourceFile {
  return parsed.get(fileName, version, () => {
    const source = read();
    const isOwn = fileName.startsWith('/gatepost/');
    const script = isOwn && isEmbedded(fileName) ? scriptOf(fileName, source) : undefined;
    const tree = ts.createSourceFile(
      fileName,
      withoutSourcePhase(script?.text ?? source),
      {
        languageVersion: ts.ScriptTarget.Latest,
        // JSDoc is parsed in JavaScript files all the same.
        jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
      },
      isOwn,
      script && ts.ScriptKind[script.language.slice(1).toUpperCase() as 'TS'],
    );
    if (script) embeddings.set(tree, { ...script, source });
    return tree;
  });
}

/** The bundled parser lacks `import source x from`. It has `import defer`, which fills the same place. */
const withoutSourcePhase = (text: string): string =>
  text.replace(
    /^([ \t]*import[ \t]+)source(?=\s+[\p{ID_Continue}$]+\s+from\s*['"])/gmu,
    '$1defer ',
  );

const embeddings = new WeakMap<ts.SourceFile, Script & { source: string }>();

/** Whether the user wrote the code at an offset. In a component, the framework's tools add much. */
export const isWritten = (tree: ts.SourceFile, offset: number): boolean =>
  !embeddings.has(tree) || embeddings.get(tree)!.origin(offset) !== undefined;

/** An unclosed string, comment, template or pattern, and a conflict marker. */
const WRONG_IN_ANY_VERSION = [1002, 1010, 1160, 1161, 1185];

/** The first reason why a file cannot be parsed. `isCertain`: no later grammar could accept the file. */
export function syntaxErrorOf(
  tree: ts.SourceFile,
): { message: string; place: Required<Place>; isCertain: boolean } | undefined {
  const path = pathOf(tree)!;
  const error = embeddings.get(tree)?.error;
  if (error)
    return {
      message: error.message,
      place: placeInText(tree, path, error.offset, error.offset),
      isCertain: true,
    };
  const [first] = syntaxErrorsOf(tree);
  if (!first) return undefined;
  // An error at the very end belongs on the last line that there is.
  const start = Math.min(first.start, Math.max(0, tree.text.trimEnd().length - 1));
  const end = Math.min(start + Math.max(first.length, 1), tree.text.length);
  return {
    message: ts.flattenDiagnosticMessageText(first.messageText, ' '),
    place: placeOf(tree, path, start, end),
    isCertain: syntaxErrorsOf(tree).some(
      (each) =>
        WRONG_IN_ANY_VERSION.includes(each.code) || each.start >= tree.text.trimEnd().length,
    ),
  };
}

/** The syntax tree of a script, with parent links. Checks and programs share it: do not change it. */
export function parse(snapshot: Snapshot, path: string): ts.SourceFile | undefined {
  const text = snapshot.read(path);
  if (text === undefined) return undefined;
  return sourceFile(targetName(path), snapshot.blobId(path)!, () => text);
}

const parsable = new FileCache<{ isParsable: boolean }>(100_000, () => 1);

export const isParsable = (snapshot: Snapshot, path: string): boolean =>
  parsable.get(path, snapshot.blobId(path)!, () => ({
    isParsable: !syntaxErrorOf(parse(snapshot, path)!),
  })).isParsable;

const lineStarts = new WeakMap<ts.SourceFile, number[]>();

/** The line and column of an offset in the file as it is written, both 1-based. */
export function positionAt(tree: ts.SourceFile, offset: number): [number, number] {
  const starts = remember(lineStarts, tree, () =>
    lineStartsOf(embeddings.get(tree)?.source ?? tree.text),
  );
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

/** Where the code between two offsets of a tree is written. */
export function placeOf(
  tree: ts.SourceFile,
  path: string,
  start: number,
  end: number,
): Required<Place> {
  const script = embeddings.get(tree);
  if (!script) return placeInText(tree, path, start, end);
  const from = script.origin(start);
  if (from === undefined)
    return placeInText(tree, path, 0, Math.max(0, script.source.indexOf('\n')));
  // Generated code can end anywhere in the file, so the mark stays on its line.
  const lineEnd = `${script.source}\n`.indexOf('\n', from);
  const last = script.origin(end - 1) ?? -1;
  return placeInText(tree, path, from, Math.min(last < from ? lineEnd : last + 1, lineEnd));
}

function placeInText(
  tree: ts.SourceFile,
  path: string,
  start: number,
  end: number,
): Required<Place> {
  const [[line, column], [end_line, end_column]] = [positionAt(tree, start), positionAt(tree, end)];
  return { path, line, end_line, column, end_column };
}
