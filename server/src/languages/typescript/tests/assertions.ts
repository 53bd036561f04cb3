import { ts } from 'ts-morph';
import { chainOf } from './runner-calls';

/** What keeps an assertion from failing its test. A guard only may. */
export interface Muzzle {
  kind: 'return' | 'never' | 'try' | 'guard';
  node: ts.Node;
}

const NEVER = /^(false|0|null|undefined|''|""|!true|!1)( &&.*)?$/s;
const ALWAYS = /^(true|1|!false|!0)$/;
const FAILS = /\b(throw|expect|assert|fail|reject|done|t)\b/;

/** Looks from the assertion up to the test's own function, `body`. */
export function muzzleOf(assertion: ts.Node, body: ts.Node): Muzzle | undefined {
  const found: Muzzle[] = [];
  const last = ts.isCallExpression(assertion) ? chainOf(assertion)?.at(-1) : undefined;
  if (last?.name === 'catch' && !FAILS.test(last.args?.[0]?.getText() ?? ''))
    found.push({ kind: 'try', node: assertion });
  for (let node = assertion; node !== body && node.parent; node = node.parent) {
    const { parent } = node;
    if (ts.isIfStatement(parent) && node !== parent.expression) {
      const isDead = (node === parent.thenStatement ? NEVER : ALWAYS).test(
        parent.expression.getText(),
      );
      found.push({ kind: isDead ? 'never' : 'guard', node: parent.expression });
    }
    if (ts.isTryStatement(parent) && node === parent.tryBlock && parent.catchClause)
      if (!FAILS.test(parent.catchClause.block.getText()))
        found.push({ kind: 'try', node: parent.getFirstToken()! });
    if (!ts.isBlock(parent) || ts.isFunctionDeclaration(node)) continue;
    for (const earlier of parent.statements.filter(({ end }) => end <= node.pos)) {
      const exits = ts.isIfStatement(earlier) && leaves(earlier.thenStatement);
      if (leaves(earlier) || (exits && ALWAYS.test(earlier.expression.getText())))
        found.push({ kind: 'return', node: earlier });
      else if (exits) found.push({ kind: 'guard', node: earlier.expression });
    }
  }
  return found.find(({ kind }) => kind !== 'guard') ?? found[0];
}

const leaves = (statement: ts.Statement): boolean =>
  ts.isReturnStatement(statement) ||
  (ts.isBlock(statement) && statement.statements.some(ts.isReturnStatement));

const EXACT =
  /^(toBe|to(Strict)?Equal|toHaveLength|toBe(Null|Undefined)|toMatch(Inline)?Snapshot|to(Have)?Be(en)?\w*Called\w*(With|Times|Once)|(deep)?(strict)?equals?|eql|is)$/i;
const LOOSE =
  /^(toBe(Defined|Truthy|Falsy|InstanceOf|TypeOf|(Greater|Less)Than(OrEqual)?)|toContain(Equal)?|toMatch(Object)?|to(Have)?Be(en)?Called|ok|assert|exist|truthy|include|like)$/;

/** What an assertion is about, and whether it leaves that one possible value or many. */
export function matcherOf(
  node: ts.Expression,
): { subject: ts.Node; name: string; isExact: boolean } | undefined {
  const chain = chainOf(node) ?? [];
  const { name = '', args } = chain.at(-1) ?? {};
  const subject = chain.find((link) => link.args?.length)?.args?.[0];
  const isVague =
    chain.some((link) => link.name === 'not') ||
    /^expect\.any/.test(args?.[0]?.getText() ?? '') ||
    LOOSE.test(name);
  const throws = /^toThrow(Error)?$/.test(name);
  if (!subject || !(isVague || throws || EXACT.test(name))) return undefined;
  return { subject, name, isExact: throws ? !!args?.length : !isVague };
}

/** `expect(result)` with no matcher, and `expect(true).toBe(true)`. */
export const assertsNothing = (node: ts.Expression): boolean =>
  (ts.isCallExpression(node) &&
    ts.isIdentifier(node.expression) &&
    node.expression.text === 'expect') ||
  /^expect\((true|\d+)\)\.(toBe|toEqual)\(\1\)$/.test(node.getText());
