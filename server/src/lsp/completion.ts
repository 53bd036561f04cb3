import { type CompletionItem, CompletionItemKind, type Position } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { RULE_CATEGORIES, RULE_CHECKS, RULE_KEYS, RULE_SEVERITIES } from '../policy/rules';
import { POLICY_FILES } from '../policy/schemas';

const item = (label: string): CompletionItem => ({ label, kind: CompletionItemKind.EnumMember });

const VALUES = new Map([
  ['category', RULE_CATEGORIES.map(item)],
  ['severity', RULE_SEVERITIES.map(item)],
  [
    'check',
    Object.entries(RULE_CHECKS).map(([name, { fails }]) => ({
      ...item(name),
      detail: `Fails when ${fails.replaceAll('`', '')}`,
    })),
  ],
]);

const SUGGEST_AGAIN = { title: 'Choose a value', command: 'editor.action.triggerSuggest' };

/** Editors offer nothing unasked in Markdown, so in the rules file every letter asks. */
export const AS_YOU_TYPE = {
  documentSelector: [{ scheme: 'file', pattern: `**/${POLICY_FILES.rules}` }],
  triggerCharacters: [...' `abcdefghijklmnopqrstuvwxyz'],
};

/** Keys and values in the rules file. The JSON files have schemas, which editors read themselves. */
export function completionsAt(
  document: TextDocument,
  at: Position,
  isVsCode = false,
): CompletionItem[] | null {
  if (!document.uri.endsWith(`/${POLICY_FILES.rules}`)) return null;
  const before = document.getText({ start: { line: at.line, character: 0 }, end: at });
  if (/^\s*[-*]\s+\w*$/.test(before))
    return RULE_KEYS.map((label) => ({
      label,
      kind: CompletionItemKind.Property,
      insertText: `${label}: `,
      command: isVsCode && VALUES.has(label) ? SUGGEST_AGAIN : undefined,
    }));
  if (/^#+\s+\w*$/.test(before)) return RULE_CATEGORIES.map((name) => item(`${name}/`));
  const key = /^\s*[-*]\s+(\w+)\s*:\s*`?\w*$/.exec(before)?.[1];
  return VALUES.get(key?.toLowerCase() ?? '') ?? null;
}
