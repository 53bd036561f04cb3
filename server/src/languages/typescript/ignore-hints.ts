import { ts } from 'ts-morph';
import { lineAt, matchesInComments } from './comments';

const HINT =
  /(?:\/\/|\/\*+)\s*(?:(istanbul|c8|v8|node:coverage)\s+ignore\s+(next|if|else|file|start|stop|end)\b(?:[ \t]+(\d+))?|node:coverage\s+(disable|enable))/g;

/** Whether a line is under an ignore hint of Istanbul, c8, Vitest or Node. */
export function ignoredLines(tree: ts.SourceFile): (line: number) => boolean {
  const ranges: [first: number, last: number][] = [];
  let open: [number, number] | undefined;
  for (const { 1: tool, 2: word, 3: count, 4: toggle, index } of matchesInComments(tree, HINT)) {
    const line = lineAt(tree, index);
    const verb = word ?? toggle;
    if (verb === 'file') return () => true;
    if (verb === 'start' || verb === 'disable') ranges.push((open = [line, Infinity]));
    else if (verb === 'stop' || verb === 'end' || verb === 'enable') open?.splice(1, 1, line);
    else if (count || tool === 'c8' || tool === 'node:coverage') {
      const followsCode =
        tree.text.slice(tree.getPositionOfLineAndCharacter(line - 1, 0), index).trim() !== '';
      ranges.push(followsCode && !count ? [line, line] : [line, line + Number(count ?? 1)]);
    } else {
      const next = nodeAfter(tree, index);
      const node =
        next && ts.isIfStatement(next) && verb !== 'next'
          ? verb === 'if'
            ? next.thenStatement
            : next.elseStatement
          : next;
      // The `if` line itself still runs.
      const skip = node !== next && node && ts.isBlock(node) ? 1 : 0;
      if (node) ranges.push([lineAt(tree, node.getStart(tree)) + skip, lineAt(tree, node.end)]);
    }
  }
  return (line) => ranges.some(([first, last]) => first <= line && line <= last);
}

/** The outermost node that a comment stands before. */
function nodeAfter(
  tree: ts.SourceFile,
  offset: number,
  within: ts.Node = tree,
): ts.Node | undefined {
  const child = ts.forEachChild(within, (node) =>
    node.pos <= offset && offset < node.end ? node : undefined,
  );
  return child && (offset < child.getStart(tree) ? child : nodeAfter(tree, offset, child));
}
