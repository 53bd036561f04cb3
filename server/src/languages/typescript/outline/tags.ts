import { ts } from 'ts-morph';
import { remember } from '../../../support/maps';

/** With these an author says that something is not promised. */
export const UNPROMISED = ['alpha', 'beta', 'experimental'] as const;
export const MARKS = ['sealed', 'nonExhaustive', ...UNPROMISED] as const;
const TAGS = ['internal', 'frozen', ...MARKS] as const;

export type Mark = (typeof MARKS)[number];
export type Tag = (typeof TAGS)[number];

// A scope, as in `@alpha/core`, is no tag.
const PATTERN = new RegExp(`(?<=[\\s*/])@(${TAGS.join('|')})\\b(?![/-]\\w)`, 'g');

// The start of a line or the end of a sentence, and then other tags, as in `@since 2.0`.
const BEFORE_A_TAG =
  /(?:^[\s*/]*|(?<!\be\.g|\bi\.e)[.!?][)`'"]*\s+)(?:@\w+\s+(?:\{.*\}\s+)?(?:[^\s@]+\s+)?)*$/;

/** Not those that prose only speaks of: "was @beta before". */
const tagsIn = (text: string): Tag[] =>
  Array.from(text.matchAll(PATTERN))
    .filter(({ index }) => BEFORE_A_TAG.test(text.slice(text.lastIndexOf('\n', index) + 1, index)))
    .map(([, tag]) => tag as Tag);

const tagged = new WeakMap<ts.SourceFile, boolean>();

export const holdsTags = (file: ts.SourceFile): boolean =>
  remember(tagged, file, () => file.text.search(PATTERN) >= 0);

/** The tags in the comment just before this very node. */
export function ownTags(node: ts.Node, text: string): Tag[] {
  if (node.pos < 0) return [];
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
  return attached?.flatMap(({ pos, end }) => tagsIn(text.slice(pos, end))) ?? [];
}

const known = new WeakMap<ts.Node, Tag[]>();

/** Those of a declaration, and of the statement that it is part of. */
export const tagsOf = (declaration: ts.Node): Tag[] =>
  remember(known, declaration, () => findTags(declaration));

function findTags(declaration: ts.Node): Tag[] {
  const file = declaration.getSourceFile();
  if (ts.isSourceFile(declaration) || !declaration.parent || !holdsTags(file)) return [];
  if (ts.isJSDocTypedefTag(declaration) || ts.isJSDocCallbackTag(declaration))
    return tagsIn(declaration.parent.getText());
  const tags: Tag[] = [];
  for (let node = declaration; ; node = node.parent) {
    tags.push(...ownTags(node, file.text));
    const isPart =
      ts.isVariableDeclaration(node) ||
      ts.isVariableDeclarationList(node) ||
      ts.isExportSpecifier(node) ||
      ts.isNamedExports(node) ||
      ts.isNamespaceExport(node) ||
      ts.isPropertyAccessExpression(node);
    if (!isPart) return tags;
  }
}
