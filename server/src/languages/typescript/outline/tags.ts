import { ts } from 'ts-morph';

export type Tag = 'internal' | 'frozen';

const PATTERNS = { internal: /[\s*/]@internal\b/, frozen: /[\s*/]@frozen\b/ };

/** Whether the comment just before this very node holds the tag. */
export function hasOwnTag(node: ts.Node, tag: Tag, text: string): boolean {
  if (node.pos < 0) return false;
  // A comment on the line of the previous token counts as trailing, yet may be meant for this node.
  const comments =
    ts.getLeadingCommentRanges(text, node.pos) ??
    ts
      .getTrailingCommentRanges(text, node.pos)
      ?.filter(({ hasTrailingNewLine }) => !hasTrailingNewLine);
  // A blank line sets a file's header apart from its first declaration.
  const attached = comments?.filter(
    ({ end }, index) =>
      index === comments.length - 1 || !/^\s*\n\s*\n/.test(text.slice(end, end + 40)),
  );
  return attached?.some(({ pos, end }) => PATTERNS[tag].test(text.slice(pos, end))) ?? false;
}

/** Whether a declaration, or the statement that it is part of, is tagged. */
export function hasTag(declaration: ts.Node, tag: Tag): boolean {
  const { text } = declaration.getSourceFile();
  if (ts.isSourceFile(declaration) || !declaration.parent) return false;
  if (ts.isJSDocTypedefTag(declaration) || ts.isJSDocCallbackTag(declaration))
    return PATTERNS[tag].test(declaration.parent.getText());
  for (let node = declaration; ; node = node.parent) {
    if (hasOwnTag(node, tag, text)) return true;
    const isPart =
      ts.isVariableDeclaration(node) ||
      ts.isVariableDeclarationList(node) ||
      ts.isExportSpecifier(node) ||
      ts.isNamedExports(node) ||
      ts.isNamespaceExport(node) ||
      ts.isPropertyAccessExpression(node);
    if (!isPart) return false;
  }
}
