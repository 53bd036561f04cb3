import { Project as LibraryHolder, ts } from 'ts-morph';
import { FileCache } from '../../../support/file-cache';
import { MEGABYTE } from '../../../support/limits';

/** Where ts-morph keeps the `lib.*.d.ts` files that it bundles. */
export const LIBRARY_FOLDER = '/node_modules/typescript/lib';

/** What a file of the target is called in a program. */
export const targetName = (path: string): string => `/gatepost/target/${path}`;

let libraries: ts.ModuleResolutionHost | undefined;

export const readLibrary = (fileName: string): string | undefined =>
  (libraries ??= new LibraryHolder({
    useInMemoryFileSystem: true,
  }).getModuleResolutionHost()).readFile(fileName);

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
