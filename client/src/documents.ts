import * as vscode from 'vscode';

export const SCHEME = 'gatepost';

/** Read-only pages: an explanation, a command's output, a review. Closing one asks nothing. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    SCHEME,
    this,
  );

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? '';
  }

  async showText(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.put(name, text));
  }

  async showMarkdown(name: string, markdown: string): Promise<void> {
    const uri = this.put(`${name}.md`, markdown);
    // Not `markdown.showPreview`, whose page turns into the next Markdown file that is opened.
    await vscode.commands
      .executeCommand('vscode.openWith', uri, 'vscode.markdown.preview.editor')
      .then(undefined, () => vscode.window.showTextDocument(uri));
  }

  dispose(): void {
    this.registration.dispose();
  }

  /** A page of this name that is open changes with it. */
  put(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name.replace(/[/\\]/g, ' ')}` });
    if (this.texts.get(uri.path) === text) return uri;
    this.texts.set(uri.path, text);
    this.changed.fire(uri);
    return uri;
  }
}
