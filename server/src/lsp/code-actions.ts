import {
  type CodeAction,
  CodeActionKind,
  type Command,
  type Range,
  type TextEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type * as findings from '../findings/finding';
import { CLIENT_COMMANDS, type FindingRef } from '../protocol';
import { canBeOverridden, diagnosticOf } from './diagnostics';
import type { Squiggle } from './engine/messages';
import type { View } from './view';

/** For `workspace/executeCommand`. */
export const SERVER_COMMANDS = { run: 'gatepost.lsp.run', fix: 'gatepost.lsp.fix' } as const;

/** Names a fix of the current analysis, so that a command cannot ask for any other write. */
export type FixRef = FindingRef & { title: string };

export function codeActionsOn(
  view: View,
  name: string,
  range: Range,
  hasPanel: boolean,
): CodeAction[] {
  const actions = view.squigglesOn(name, range).flatMap((squiggle) => {
    const diagnostics = [diagnosticOf(view, name, squiggle)];
    return offers(view, squiggle, hasPanel).map((offer) => ({
      ...offer,
      title: offer.title.replaceAll('`', "'"),
      kind: CodeActionKind.QuickFix,
      diagnostics,
    }));
  });
  // One edit often clears several findings on its line.
  const key = ({ title, edit }: CodeAction): string => JSON.stringify([title, edit]);
  return [...new Map(actions.map((action) => [key(action), action])).values()];
}

function offers(view: View, squiggle: Squiggle, panel: boolean): CodeAction[] {
  const { finding, staging, fixes } = squiggle;
  const ref: FindingRef = { root: view.rootUri, findingId: finding.id };
  const action = (title: string, command: Command['command'], argument = ref): CodeAction => ({
    title,
    command: { title, command, arguments: [argument] },
  });
  const actions = fixes.flatMap((fix): CodeAction[] => {
    const { title } = fix;
    if (fix.kind === 'edit') {
      const edit = workspaceEdit(view, fix.edits);
      return edit ? [{ title, edit }] : [];
    }
    if (fix.kind !== 'run')
      return [action(title, SERVER_COMMANDS.fix, { ...ref, title } as FixRef)];
    // The gate runs on the index, which cannot measure what is not staged.
    if (staging === 'unstaged') return [];
    return [action(title, panel ? CLIENT_COMMANDS.run : SERVER_COMMANDS.run)];
  });
  // Signing needs a terminal, which only the panel's client can open.
  if (panel && canBeOverridden(squiggle))
    actions.push(action(`Override ${finding.code} with a reason…`, CLIENT_COMMANDS.override));
  return actions;
}

/** Undefined where the lines to replace have been typed in since the save. */
function workspaceEdit(view: View, edits: findings.TextEdit[]): WorkspaceEdit | undefined {
  const changes: Record<string, TextEdit[]> = {};
  for (const edit of edits) {
    const { uri, carrier, lineEnd } = view.file(edit.path);
    if (!carrier.keeps(edit)) return undefined;
    const newText = edit.text.replaceAll('\n', lineEnd);
    (changes[uri] ??= []).push({ range: view.locate(edit).range, newText });
  }
  return { changes };
}
