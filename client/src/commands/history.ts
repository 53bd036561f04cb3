import fs from 'node:fs';
import * as vscode from 'vscode';
import { AuditRequest, type DraftedRule, DraftRuleRequest } from '../../../server/src/protocol';
import type { Services } from '../services';
import { inert, plural } from '../situation';
import { tick } from '../walkthrough';
import { repositoryOf, type Target } from './target';

const RULES = '.gatepost/rules.md';
const SHOW_COMMITS = 'Show Commits';

export async function audit(services: Services, target: Target): Promise<void> {
  const { server, runs, histories } = services;
  const { root, name } = await repositoryOf(services, target);
  const { history } = await runs.withProgress(root, inert(`Auditing ${name}`), (token) =>
    server.ask(AuditRequest, { root }, token),
  );
  const note = "Judged by today's policy, without tests, coverage and task contracts.";
  histories.show({ root, title: `Audit of ${name}`, note, history });
  tick('audited');
}

/** Drafts a rule against the selected text, or the cursor's line, and leaves it unsaved. */
export async function forbid(services: Services): Promise<void> {
  const { server, runs, histories } = services;
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  if (document?.uri.scheme !== 'file' || !selection)
    throw new Error('Open a file of the repository, and select the text to forbid.');
  const { line } = selection.start;
  const text = selection.isEmpty ? document.lineAt(line).text : document.getText(selection);
  const file = document.uri.toString();
  const { root, name } = await repositoryOf(services, { root: file });
  const { scheme, path } = editable(vscode.Uri.joinPath(vscode.Uri.parse(root), RULES));
  // VS Code keeps the document of a deleted file for a while, so the scheme must match too.
  const rules = vscode.workspace.textDocuments
    .find(({ uri }) => uri.scheme === scheme && uri.path.toLowerCase() === path.toLowerCase())
    ?.getText();
  const draft = await runs.withProgress(root, inert(`Trying the rule in ${name}`), (token) =>
    server.ask(DraftRuleRequest, { root: file, line: line + 1, text, rules }, token),
  );
  await append(draft);

  const { fired, of, history } = draft;
  const record = `${draft.name} would have blocked ${fired.length} of the last ${plural(of, 'commit')} in ${name}.`;
  void vscode.window
    .showInformationMessage(
      inert(`${record} Save and stage rules.md to keep it.`),
      ...(fired.length > 0 ? [SHOW_COMMITS] : []),
    )
    .then((answer) => {
      const title = `${draft.name} in ${name}`;
      if (answer) histories.show({ root, title, note: 'Judged by this rule alone.', history });
    });
}

/** An untitled document with a path becomes that file when it is saved, and not before. */
function editable(file: vscode.Uri): vscode.Uri {
  return fs.existsSync(file.fsPath) ? file : file.with({ scheme: 'untitled' });
}

async function append({ uri, markdown }: DraftedRule): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const editor = await vscode.window.showTextDocument(editable(file), { preview: false });
  const { document } = editor;
  const text = document.getText();
  const gap = text.trim() === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  const end = document.positionAt(text.length);
  if (!(await editor.edit((edit) => edit.insert(end, gap + markdown))))
    throw new Error(`${file.fsPath} changed meanwhile. Forbid the text again.`);
  editor.revealRange(new vscode.Range(end, new vscode.Position(document.lineCount, 0)));
}
