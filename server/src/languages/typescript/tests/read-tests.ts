import { ts } from 'ts-morph';
import type { Place, TextEdit } from '../../../findings/finding';
import { remember } from '../../../support/maps';
import { placeOf } from '../parse';
import { assertsNothing, matcherOf, type Muzzle, muzzleOf } from './assertions';
import { chainOf, type Link, type RunnerCall, runnerCallsOf } from './runner-calls';

export interface TestCase {
  isSuite: boolean;
  title: string;
  /** The titles of the suites around it. */
  within: string;
  place: Required<Place>;
  /** Its code without layout, comments or quote style. */
  body: string;
  assertions: string[];
  /** One for each of `assertions`. */
  strengths: Strength[];
  /** The edit that takes the focus off. */
  focus?: TextEdit;
  skip?: { place: Required<Place>; isConditional: boolean };
}

export interface Strength {
  place: Required<Place>;
  muzzle?: { kind: Muzzle['kind']; place: Required<Place> };
  matcher?: { subject: string; name: string; isExact: boolean };
}

const ASSERTS = /^(expect|assert|expectTypeOf|assertType|should)$|^(expect|assert)[A-Z]/;
const SKIPS = /^(skip|todo|fixme)$/;

const known = new WeakMap<ts.SourceFile, TestCase[]>();

/** The tests and suites that a file declares, from its syntax. */
export const readTests = (tree: ts.SourceFile, path: string): TestCase[] =>
  remember(known, tree, () => findTests(tree, path));

function findTests(tree: ts.SourceFile, path: string): TestCase[] {
  const runnerCall = runnerCallsOf(tree);
  const assertNames = importedAssertions(tree);
  const tests: TestCase[] = [];
  const calls = new Map<TestCase, ts.Node>();
  const place = ({ start, end }: Pick<Link, 'start' | 'end'>): Required<Place> =>
    placeOf(tree, path, start, end);
  const spanOf = (node: ts.Node): Pick<Link, 'start' | 'end'> => ({
    start: node.getStart(),
    end: node.end,
  });

  const declare = (call: ts.CallExpression, runner: RunnerCall, outer?: TestCase): TestCase => {
    const [first] = call.arguments;
    const callback = call.arguments.findLast(isCallback);
    const test: TestCase = {
      isSuite: runner.isSuite,
      title:
        !first || first === callback
          ? ''
          : ts.isStringLiteralLike(first)
            ? first.text
            : first.getText(),
      within: outer ? `${outer.within}${outer.title} › ` : '',
      place: place(spanOf(call.expression)),
      body: callback ? shapeOf(callback.body) : '',
      assertions: [],
      strengths: [],
    };
    const { prefix, modifiers } = runner;
    if (prefix?.name === 'f')
      test.focus = { ...place(prefix), text: tree.text.slice(prefix.start + 1, prefix.end) };
    if (prefix?.name === 'x') test.skip = { place: place(prefix), isConditional: false };
    for (const link of modifiers) {
      const condition = link.args?.[0]?.getText();
      if (link.name === 'only') test.focus = { ...place(link), text: '' };
      if (SKIPS.test(link.name))
        test.skip = { place: place(link), isConditional: link.name === 'todo' && !callback };
      // A test that is expected to fail no longer guards what it did.
      if (/^fail(s|ing)?$/.test(link.name))
        test.skip ??= { place: place(link), isConditional: true };
      if (link.name === 'skipIf' || link.name === 'runIf')
        test.skip = {
          place: place(link),
          isConditional: condition !== String(link.name === 'skipIf'),
        };
    }
    for (const option of call.arguments
      .filter(ts.isObjectLiteralExpression)
      .flatMap((options) => [...options.properties])) {
      const name = option.name?.getText().replace(/['"]/g, '') ?? '';
      const value = ts.isPropertyAssignment(option) ? option.initializer : option;
      if (value.kind === ts.SyntaxKind.FalseKeyword) continue;
      const isConditional =
        value.kind !== ts.SyntaxKind.TrueKeyword && !ts.isStringLiteralLike(value);
      if (SKIPS.test(name)) test.skip = { place: place(spanOf(option)), isConditional };
      if (name !== 'only' || isConditional) continue;
      const comma =
        /^\s*,\s*/.exec(tree.text.slice(option.end, option.parent.end))?.[0].length ?? 0;
      test.focus = { ...place({ start: option.getStart(), end: option.end + comma }), text: '' };
    }
    const muzzle = muzzleOf(call, outer ? calls.get(outer)! : tree);
    if (muzzle?.kind === 'return' || muzzle?.kind === 'never')
      test.skip = { place: place(spanOf(muzzle.node)), isConditional: false };
    tests.push(test);
    calls.set(test, call);
    return test;
  };

  const addAssertion = (test: TestCase, node: ts.Expression): void => {
    if (assertsNothing(node)) return;
    const [muzzle, matcher] = [muzzleOf(node, calls.get(test)!), matcherOf(node)];
    test.assertions.push(shapeOf(node));
    test.strengths.push({
      place: place(spanOf(node)),
      muzzle: muzzle && { kind: muzzle.kind, place: place(spanOf(muzzle.node)) },
      matcher: matcher && { ...matcher, subject: shapeOf(matcher.subject) },
    });
  };

  /** `context` is the name of the enclosing callback's first parameter, as in `t.skip()`. */
  const visit = (node: ts.Node, outer?: TestCase, context?: string): void => {
    if (ts.isCallExpression(node)) {
      const chain = chainOf(node.expression) ?? [];
      const [root, last] = [chain[0]?.name ?? '', chain.at(-1)?.name ?? ''];
      const isSubtest = root === context && chain.length === 2 && last === 'test';
      const runner = isSubtest ? { isSuite: false, modifiers: [] } : runnerCall(node);
      const [first] = node.arguments;
      const hasTitle =
        first !== undefined && (ts.isStringLiteralLike(first) || ts.isTemplateExpression(first));
      const callback = node.arguments.findLast(isCallback);
      // Playwright's `test.skip(condition, reason)` declares nothing: it skips what it stands in.
      const skipsItself =
        SKIPS.test(last) &&
        chain.length === 2 &&
        (runner
          ? !hasTitle && (!callback || callback === first)
          : root === context || root === 'this');
      const callsOwnSkip =
        chain.length === 1 && root === 'skip' && /^\{.*\bskip\b/s.test(context ?? '');
      if (skipsItself || callsOwnSkip) {
        const isConditional =
          isGuarded(node) ||
          (first !== undefined && !hasTitle && first.kind !== ts.SyntaxKind.TrueKeyword);
        const skipped = outer ?? declare(node, { isSuite: true, modifiers: [] });
        skipped.skip ??= {
          place: place(spanOf(node)),
          isConditional: isConditional && (outer !== undefined || first !== undefined),
        };
      } else if (runner && (hasTitle || callback || node.arguments.length > 1)) {
        const test = declare(node, runner, outer);
        const parameter = callback?.parameters[0]?.name.getText();
        for (const argument of node.arguments) visit(argument, test, parameter);
        return;
      } else if (
        outer &&
        (assertNames.has(root) || chain.some(({ name }) => ASSERTS.test(name))) &&
        !isPartOfChain(node)
      ) {
        addAssertion(outer, node);
      }
    } else if (
      outer &&
      ts.isExpressionStatement(node) &&
      ts.isPropertyAccessExpression(node.expression)
    ) {
      // Chai asserts on reading a property: `expect(x).to.be.true`.
      if (chainOf(node.expression)?.some(({ name }) => ASSERTS.test(name)))
        addAssertion(outer, node.expression);
    }
    ts.forEachChild(node, (child) => visit(child, outer, context));
  };
  visit(tree);
  return tests;
}

const isCallback = (node: ts.Node): node is ts.ArrowFunction | ts.FunctionExpression =>
  ts.isArrowFunction(node) || ts.isFunctionExpression(node);

const isGuarded = (node: ts.Node): boolean =>
  ts.findAncestor(node, (above) =>
    ts.isFunctionLike(above)
      ? 'quit'
      : ts.isIfStatement(above) || ts.isBinaryExpression(above) || ts.isCatchClause(above),
  ) !== undefined;

/** `expect(x)` within `expect(x).toBe(1)`, or the matcher `expect.any(…)` within an assertion. */
const isPartOfChain = ({ parent, expression }: ts.CallExpression): boolean =>
  ts.isPropertyAccessExpression(parent) ||
  (/^expect\./.test(expression.getText()) &&
    !ts.isExpressionStatement(parent) &&
    !ts.isAwaitExpression(parent));

function importedAssertions(tree: ts.SourceFile): Set<string> {
  const names = new Set<string>();
  const collect = (node: ts.Node): void =>
    void (ts.isIdentifier(node) ? names.add(node.text) : ts.forEachChild(node, collect));
  for (const { moduleSpecifier, importClause } of tree.statements.filter(ts.isImportDeclaration))
    if (importClause && /^['"](node:)?assert\b/.test(moduleSpecifier.getText()))
      collect(importClause);
  return names;
}

// A test's code is also part of each suite around it.
const blockShapes = new WeakMap<ts.Node, string>();

function shapeOf(node: ts.Node): string {
  if (ts.isIdentifier(node)) return node.text;
  if (ts.isStringLiteralLike(node)) return JSON.stringify(node.text);
  if (ts.isToken(node)) return ts.tokenToString(node.kind) ?? node.getText();
  return ts.isBlock(node)
    ? remember(blockShapes, node, () => shapeOfParts(node))
    : shapeOfParts(node);
}

function shapeOfParts(node: ts.Node): string {
  let shape = '';
  ts.forEachChild(node, (child) => {
    const part = shapeOf(child);
    if (part) shape = shape ? `${shape} ${part}` : part;
  });
  return shape;
}
