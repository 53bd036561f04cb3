import fs from 'node:fs';
import * as vscode from 'vscode';
import { type Documents, SCHEME } from './documents';
import { logOf, placesIn } from './log-text';
import type { Server } from './server';

/** The output of a command, as a page that follows later runs and links `file:line`. */
export class Logs implements vscode.DocumentLinkProvider, vscode.Disposable {
  private readonly shown = new Map<string, { root: string; name: string }>();
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    private readonly documents: Documents,
  ) {
    this.listeners = [
      vscode.languages.registerDocumentLinkProvider({ scheme: SCHEME }, this),
      server.onChange(() => this.shown.forEach(({ root, name }) => this.put(root, name))),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.shown.delete(uri.toString())),
    ];
  }

  async show(root: string, name: string): Promise<void> {
    const uri = this.put(root, name);
    if (!uri) return;
    this.shown.set(uri.toString(), { root, name });
    await vscode.window.showTextDocument(uri);
  }

  provideDocumentLinks(document: vscode.TextDocument): vscode.DocumentLink[] {
    const log = this.shown.get(document.uri.toString());
    if (!log) return [];
    const inRoot = (file: string): vscode.Uri =>
      vscode.Uri.joinPath(vscode.Uri.parse(log.root), file);
    const places = placesIn(document.getText(), (file) => fs.existsSync(inRoot(file).fsPath));
    return places.map(({ start, end, file, line, column }) => ({
      range: new vscode.Range(document.positionAt(start), document.positionAt(end)),
      target: inRoot(file).with({ fragment: `L${line},${column}` }),
    }));
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private put(root: string, name: string): vscode.Uri | undefined {
    const state = this.server.situation.repositories.find((other) => other.root === root);
    return state && this.documents.put(`${name} in ${state.name}.log`, logOf(state, name));
  }
}
