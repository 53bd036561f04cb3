import { isRelative } from '../../../workspace/paths';
import type { Workspace } from '../../../workspace/workspace';
import { outlineOf } from '../outline/outline';

// Reading the declarations of Node and of a test runner is most of the work for a small program.

const RUNNER =
  /^(vitest(\/globals)?|ava|jest|@jest\/globals|mocha|chai|node:test|@playwright\/test)$/;
const TYPE_ASSERTION = /\b(expectTypeOf|assertType|Mock(ed)?\w*<|mocked\()/;
/** What Node declares beyond the DOM and the language. */
const NODE_GLOBAL =
  /\b(Buffer\b|BufferEncoding|NodeJS|process\.\w|require[.(]|global[.[]|(set|clear)Immediate|__(dir|file)name|import\.meta|captureStackTrace|(asyncD|[dD])ispos(e|able)\b|unref\b)/;

/** A test for whether these files need a module, or a `types` entry, to be checked. */
export function typesNeededBy(
  files: { side: Workspace; path: string }[],
  hasDom: boolean,
): (name: string) => boolean {
  const modules = files
    .filter(({ side, path }) => side.isCompilable(path))
    .map(({ side, path }) => ({
      text: side.snapshot.read(path)!,
      isTest: () => !side.hasSignatures(path),
      dependencies: [...outlineOf(side.snapshot, path).bindings.keys()].filter(
        (name) => !isRelative(name) && side.resolve(name, path) === undefined,
      ),
    }));
  // A call in a test is checked just as well without its runner, unless the test is about types.
  const needsRunner = modules.some(({ text, isTest, dependencies }) =>
    isTest()
      ? TYPE_ASSERTION.test(text)
      : dependencies.some((name) => RUNNER.test(name)) || /\b(jest|vi|Chai|Mocha)\./.test(text),
  );
  const isNeeded = (name: string): boolean => needsRunner || !RUNNER.test(name);
  const needsNode =
    !hasDom ||
    modules.some(({ text, dependencies }) => dependencies.some(isNeeded) || NODE_GLOBAL.test(text));
  return (name) => (name === 'node' ? needsNode : isNeeded(name));
}
