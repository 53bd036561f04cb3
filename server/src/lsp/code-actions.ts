import {
  type CodeAction,
  CodeActionKind,
  type Command,
  type Range,
  type TextDocumentEdit,
  type TextEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type * as findings from '../findings/finding';
import { CLIENT_COMMANDS, type FindingRef } from '../protocol';
import { canBeOverridden, diagnosticOf } from './diagnostics';
import type { Squiggle } from '../analysis/analysis';
import { rangeOf } from './ranges';
import type { View } from './view';

/** For `workspace/executeCommand`. */
export const SERVER_COMMANDS = { run: 'gatepost.lsp.run', fix: 'gatepost.lsp.fix' } as const;

/** Names a fix of the current analysis, so that a command cannot ask for any other write. */
export type FixRef = FindingRef & { title: string };

/** What the client said that it can do. */
export interface Abilities {
  hasPanel: boolean;
  hasVersionedEdits: boolean;
}

/** A staged finding is cleared only by a staged file. */
export const stagesItsFile = (view: View, { staging }: Squiggle): boolean =>
  staging !== 'unstaged' && !view.isBranch;

export function codeActionsOn(
  view: View,
  name: string,
  range: Range,
  client: Abilities,
): CodeAction[] {
  const actions = view.squigglesOn(name, range).flatMap((squiggle) => {
    const diagnostics = [diagnosticOf(view, name, squiggle)];
    return offers(view, squiggle, client).map((offer) => ({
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

function offers(view: View, squiggle: Squiggle, client: Abilities): CodeAction[] {
  const { finding, staging, fixes } = squiggle;
  const ref: FindingRef = { root: view.rootUri, findingId: finding.id };
  const action = (title: string, command: Command['command'], argument = ref): CodeAction => ({
    title,
    command: { title, command, arguments: [argument] },
  });
  const actions = fixes.flatMap((fix): CodeAction[] => {
    const { title } = fix;
    if (fix.kind === 'edit') {
      const edit = workspaceEdit(view, fix.edits, client);
      return edit ? [{ title, edit }] : [];
    }
    // Only the panel's client can open a terminal. The finding itself names the command.
    if (fix.kind === 'install')
      return client.hasPanel && staging !== 'unstaged'
        ? [action(title, CLIENT_COMMANDS.install)]
        : [];
    if (fix.kind !== 'run') {
      const more =
        fix.kind === 'create' && stagesItsFile(view, squiggle) ? ', and stage that file' : '';
      return [action(title + more, SERVER_COMMANDS.fix, { ...ref, title } as FixRef)];
    }
    // The gate runs on the index, which cannot measure what is not staged.
    if (staging === 'unstaged') return [];
    return [action(title, client.hasPanel ? CLIENT_COMMANDS.run : SERVER_COMMANDS.run)];
  });
  // A project with changesets declares breaks there. Only the panel's client has a message box.
  const isUndeclared = finding.code === 'fence.breaking' && finding.severity === 'block';
  if (client.hasPanel && isUndeclared && !fixes.some(({ kind }) => kind === 'create'))
    actions.push(action('Declare it: put `!` into the commit message', CLIENT_COMMANDS.declare));
  // Signing needs a terminal, which only the panel's client can open.
  if (client.hasPanel && canBeOverridden(squiggle))
    actions.push(action(`Override ${finding.code} with a reason…`, CLIENT_COMMANDS.override));
  return actions;
}

/** Undefined where the lines to replace have been typed in since the save. */
function workspaceEdit(
  view: View,
  edits: findings.TextEdit[],
  { hasVersionedEdits }: Abilities,
): WorkspaceEdit | undefined {
  const byUri = new Map<string, TextDocumentEdit & { edits: TextEdit[] }>();
  for (const edit of edits) {
    const { uri, version, carrier, lineEnd, text = '', shownText } = view.file(edit.path);
    const carried = carrier.edit(edit);
    // Until the file is saved, the finding stands though its fix has been taken.
    const timesIn = (whole: string): number => whole.split(edit.text.trim()).length;
    const isTaken = edit.text.includes('\n') && timesIn(shownText) > timesIn(text);
    if (!carried || isTaken) return undefined;
    if (!byUri.has(uri)) byUri.set(uri, { textDocument: { uri, version }, edits: [] });
    const newText = edit.text.replaceAll('\n', lineEnd);
    byUri.get(uri)!.edits.push({ range: rangeOf(carried), newText });
  }
  // With its version, an editor refuses an edit for a text that has changed since.
  if (hasVersionedEdits) return { documentChanges: [...byUri.values()] };
  return { changes: Object.fromEntries([...byUri].map(([uri, file]) => [uri, file.edits])) };
}
