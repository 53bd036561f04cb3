import * as vscode from 'vscode';
import type { Server } from '../server';
import { subjectOf, welcomeFor } from '../situation';
import { contextOf, type Row } from './row';
import { rowsOf } from './rows';

export const VIEW_ID = 'gatepost.gate';

const COLOURS: Record<string, string> = {
  pass: 'charts.green',
  error: 'problemsErrorIcon.foreground',
  warning: 'problemsWarningIcon.foreground',
  question: 'problemsWarningIcon.foreground',
  report: 'problemsWarningIcon.foreground',
  info: 'problemsInfoIcon.foreground',
  'testing-failed-icon': 'testing.iconFailed',
  history: 'disabledForeground',
  'circle-slash': 'disabledForeground',
};

/** The Gate view in Source Control. */
export class Panel implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  rows: Row[] = [];
  welcome?: string;

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView(VIEW_ID, { treeDataProvider: this });
  private shown = '';

  constructor(private readonly server: Server) {
    server.onChange(() => this.update());
    this.update();
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  /** Only top rows are ever revealed. */
  getParent(): undefined {}

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const { id, label, description, icon, finding, location, children = [] } = row;
    const colour = icon && COLOURS[icon];
    const file = location?.uri ?? row.changes?.uri;
    const click = clickCommand(row);
    return {
      id,
      label,
      description,
      contextValue: contextOf(row),
      collapsibleState: children.length === 0 ? None : row.collapsed ? Collapsed : Expanded,
      tooltip: row.tooltip ?? (finding && new vscode.MarkdownString(finding.explanation)),
      iconPath: icon
        ? new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined)
        : vscode.ThemeIcon.File,
      // A scheme of its own picks the file's icon, without git's and Problems' badges.
      resourceUri: !icon && file ? vscode.Uri.parse(file).with({ scheme: 'gatepost' }) : undefined,
      command: click ? { command: click, title: 'Open', arguments: [row] } : undefined,
    };
  }

  /** Opens Source Control and the view, which starts collapsed, and scrolls to the verdict. */
  async reveal(root: string): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`, { preserveFocus: true });
    const verdict = this.rows.find((row) => row.root === root);
    // It fails when the tree is redrawn meanwhile, and the view is open all the same.
    if (verdict) this.view.reveal(verdict).then(undefined, () => undefined);
  }

  dispose(): void {
    this.view.dispose();
  }

  private update(): void {
    const { situation } = this.server;
    // Every save sends a state, and redrawing an unchanged tree would close its tooltip.
    const text = JSON.stringify(situation);
    if (text === this.shown) return;
    this.shown = text;
    this.rows = rowsOf(situation);
    this.welcome = welcomeFor(situation);
    void vscode.commands.executeCommand('setContext', 'gatepost.welcome', this.welcome);
    const { repositories } = situation;
    const isStaged = !repositories.some(subjectOf);
    void vscode.commands.executeCommand('setContext', 'gatepost.showsStaged', isStaged);
    if (isStaged) this.view.description = 'Staged';
    else this.view.description = repositories.some(({ branch }) => branch) ? 'Branch' : 'Amend';
    this.changed.fire();
  }
}

function clickCommand({ kind, location, log, children, changes }: Row): string | undefined {
  if (children?.length) return undefined;
  if (log) return 'gatepost.showOutput';
  if (changes) return 'gatepost.openChanges';
  if (location) return 'gatepost.open';
  return kind === 'finding' || kind === 'problem' ? 'gatepost.explain' : undefined;
}
