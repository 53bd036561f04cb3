import * as vscode from 'vscode';

export const SCHEME = 'gatepost';
const KEPT = { key: 'pages', count: 10 };

/** Read-only pages: an explanation, a command's output, a review. Closing one asks nothing. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    SCHEME,
    this,
  );

  constructor(private readonly memory: vscode.Memento) {}

  provideTextDocumentContent({ path }: vscode.Uri): string {
    const text = this.texts.get(path) ?? new Map(this.kept).get(path);
    return text ?? 'This page is from an earlier window. Open it again from the Gate view.\n';
  }

  async showText(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(await this.keep(name, text));
  }

  async showMarkdown(name: string, markdown: string): Promise<void> {
    const uri = await this.keep(`${name}.md`, markdown);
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

  private get kept(): [path: string, text: string][] {
    return this.memory.get(KEPT.key, []);
  }

  /** VS Code opens the page again after a reload, and asks for its text. */
  private async keep(name: string, text: string): Promise<vscode.Uri> {
    const uri = this.put(name, text);
    const others = this.kept.filter(([path]) => path !== uri.path);
    await this.memory.update(KEPT.key, [[uri.path, text], ...others].slice(0, KEPT.count));
    return uri;
  }
}
