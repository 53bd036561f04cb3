import picomatch from 'picomatch';
import { ts } from 'ts-morph';

const INCLUDES = /^(include|testMatch|testRegex|files|spec|roots)$/;
const EXCLUDES = /^(exclude|ignore|testPathIgnorePatterns)$/;
const REGEXES = /^(testRegex|testPathIgnorePatterns)$/;
const NAME_FILTERS = /^(testNamePattern|f?grep|match)$/;
// The objects that hold a runner's own settings. Coverage and plugins have lists of the same names.
const HOLDERS = /^(test|jest|ava|mocha)$/;

export interface RunnerSettings {
  /** Whether they let a test file run. `file` is from the folder of the settings. */
  runs(file: string): boolean;
  /** Settings that choose tests by name. */
  nameFilters: string[];
}

/** Reads the literals of a config file without running it. What is computed lets every file run. */
export function readRunnerSettings(tree: ts.SourceFile, topLevelCounts: boolean): RunnerSettings {
  const includes = new Map<string, ((file: string) => boolean)[]>();
  const excludes: ((file: string) => boolean)[] = [];
  const nameFilters: string[] = [];
  let isPartial = false;
  const visit = (node: ts.Node, counts: boolean): void => {
    if (!ts.isPropertyAssignment(node))
      return void ts.forEachChild(node, (child) => visit(child, counts));
    const key = node.name.getText().replace(/['"]/g, '');
    const value = node.initializer;
    const items = ts.isArrayLiteralExpression(value) ? [...value.elements] : [value];
    const texts = items.filter(ts.isStringLiteralLike).map(({ text }) => text);
    const [negated, plain] = [true, false].map((wanted) =>
      texts
        .filter((text) => /^!(?!\()/.test(text) === wanted)
        .map((text) => matcherFor(text.slice(Number(wanted)), REGEXES.test(key))),
    );
    // With several projects, or another root, one list does not tell what runs.
    if (counts && /^(projects|workspace|root|rootDir|dir)$/.test(key)) isPartial = true;
    if (counts && EXCLUDES.test(key)) excludes.push(...plain!);
    if (counts && INCLUDES.test(key)) excludes.push(...negated!);
    if (counts && INCLUDES.test(key) && texts.length === items.length && negated!.length === 0)
      includes.set(key, plain!);
    if (counts && NAME_FILTERS.test(key)) nameFilters.push(`${key}: ${value.getText()}`);
    visit(value, HOLDERS.test(key));
  };
  visit(tree, topLevelCounts);
  return {
    runs: (file) =>
      isPartial ||
      (!excludes.some((matches) => matches(file)) &&
        [...includes.values()].every((list) => list.some((matches) => matches(file)))),
    nameFilters,
  };
}

function matcherFor(pattern: string, isRegex: boolean): (file: string) => boolean {
  try {
    const regex = isRegex && new RegExp(pattern.replace('<rootDir>', '^'));
    if (regex) return (file) => regex.test(`/${file}`);
    const glob = pattern.replace(/^(<rootDir>|\.)(\/|$)|\/$/g, '') || '**';
    return picomatch([glob, `${glob}/**`], { dot: true });
  } catch {
    return () => false;
  }
}
