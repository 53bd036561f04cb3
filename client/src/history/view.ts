import * as vscode from 'vscode';
import type { Server } from '../server';
import { inert } from '../situation';
import { type HistoryPage, pageHtml } from './page';
import { type CommitPlace, openCommit, servePastTexts } from './past';

const VIEW_TYPE = 'gatepost.history';

/** The audit, and a drafted rule's record: pages of commits whose rows open their diffs. */
export class HistoryViews implements vscode.WebviewPanelSerializer<HistoryPage>, vscode.Disposable {
  private readonly open = new Map<vscode.WebviewPanel, HistoryPage>();
  private readonly media: vscode.Uri;
  private readonly registrations: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    extensionUri: vscode.Uri,
  ) {
    this.media = vscode.Uri.joinPath(extensionUri, 'media/history');
    this.registrations = [
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this),
      servePastTexts(server),
    ];
  }

  show(page: HistoryPage): void {
    const [known] = [...this.open].find(([, { title }]) => title === page.title) ?? [];
    known?.reveal();
    const options = { enableFindWidget: true };
    const column = vscode.ViewColumn.Active;
    this.fill(
      known ?? vscode.window.createWebviewPanel(VIEW_TYPE, page.title, column, options),
      page,
    );
  }

  deserializeWebviewPanel(
    panel: vscode.WebviewPanel,
    page: HistoryPage | undefined,
  ): Promise<void> {
    if (page?.history) this.fill(panel, page);
    else panel.dispose();
    return Promise.resolve();
  }

  dispose(): void {
    vscode.Disposable.from(...this.registrations).dispose();
  }

  private fill(panel: vscode.WebviewPanel, page: HistoryPage): void {
    const { webview } = panel;
    if (!this.open.has(panel)) {
      panel.onDidDispose(() => this.open.delete(panel));
      webview.onDidReceiveMessage((place: CommitPlace) =>
        openCommit(this.server, { ...place, root: this.open.get(panel)!.root }).catch(
          ({ message }: Error) => vscode.window.showErrorMessage(inert(message)),
        ),
      );
    }
    this.open.set(panel, page);
    const file = (name: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.media, name)).toString();
    webview.options = { enableScripts: true, localResourceRoots: [this.media] };
    webview.html = `<!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
      <link rel="stylesheet" href="${file('page.css')}"></head>
      <body>${pageHtml(page)}<script src="${file('page.js')}"></script></body></html>`;
  }
}
