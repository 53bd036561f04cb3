import { ts } from 'ts-morph';
import type { Place } from '../../../findings/finding';
import type { Snapshot } from '../../../git/snapshot';
import { ignoredLines } from '../ignore-hints';
import { parse, placeOf, positionAt, syntaxErrorOf } from '../parse';
import { isLeftAlone } from './left-alone';
import { KINDS, type MutantKind, variantsOf } from './operators';

export interface Mutant extends Required<Place> {
  kind: MutantKind;
  original: string;
  /** Empty where a statement is dropped. */
  replacement: string;
  /** Offsets of `original`. */
  span: [number, number];
  /** Offsets of the statement, if `original` is where it begins. */
  statement?: [number, number];
  /** The name of the outermost function around it, as V8 has it. Empty where there is none. */
  within: string;
}

function outermostFunctionName(node: ts.Node): string {
  let name: ts.Node | undefined;
  for (let inner = node; inner.parent; inner = inner.parent) {
    const outer = inner.parent;
    if (!ts.isFunctionLike(outer)) continue;
    const runsInCall = ts.isParameter(inner)
      ? !ts.getDecorators(inner)
      : 'body' in outer && outer.body === inner;
    // V8 calls these `get f` and `a.f`, so another function could be taken for them.
    const isRenamed = ts.isAccessor(outer) || ts.isBinaryExpression(outer.parent);
    name = runsInCall && !isRenamed ? ts.getNameOfDeclaration(outer) : undefined;
  }
  return name && ts.isIdentifier(name) ? name.text : '';
}

/** The mutants of these lines. Those of one line come in order of what their survival would say. */
export function mutantsOf(snapshot: Snapshot, path: string, lines: ReadonlySet<number>): Mutant[] {
  const tree = parse(snapshot, path);
  if (!tree || syntaxErrorOf(tree)) return [];
  const isIgnored = ignoredLines(tree);
  const lineOf = (offset: number): number => positionAt(tree, offset)[0];
  const [first, last] = [...lines].reduce(
    ([low, high], line) => [Math.min(low, line), Math.max(high, line)],
    [Infinity, 0] as [number, number],
  );
  const mutants: Mutant[] = [];
  const visit = (node: ts.Node): void => {
    if (lineOf(node.end) < first || lineOf(node.getStart()) > last || isLeftAlone(node)) return;
    for (const { kind, replacement, focus = node } of variantsOf(node)) {
      const span: Mutant['span'] = [node.getStart(), node.end];
      const line = lineOf(focus.getStart());
      if (!lines.has(line) || isIgnored(line)) continue;
      // In an expression of several lines, the mark goes on the part that is changed.
      const marked = line === lineOf(span[0]) ? node : focus;
      const statement = ts.findAncestor(node, (above) =>
        above.getStart() === span[0] ? ts.isExpressionStatement(above) : 'quit',
      );
      mutants.push({
        ...placeOf(tree, path, marked.getStart(), marked.end),
        kind,
        original: node.getText(),
        replacement,
        span,
        statement: statement && [statement.getStart(), statement.end],
        within: outermostFunctionName(node),
      });
    }
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(tree, visit);
  return mutants.sort((a, b) => a.line - b.line || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}
