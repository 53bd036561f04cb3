import * as vscode from 'vscode';
import { type Marks as Drawing, MarksRequest } from '../../server/src/protocol';
import { versionOf } from './git/extension';
import type { Server } from './server';

const STATES = ['covered', 'partial', 'uncovered'] as const;
// Not icons in the gutter: VS Code sets no breakpoint on a line that has another extension's icon.
const BARS = {
  covered: { colour: 'charts.green', borderStyle: 'solid', borderWidth: '0 0 0 2px' },
  partial: { colour: 'charts.yellow', borderStyle: 'dotted', borderWidth: '0 0 0 3px' },
  uncovered: {
    colour: 'charts.red',
    borderStyle: 'solid',
    borderWidth: '0 0 0 3px',
    backgroundColor: '#e5534b1a',
  },
};
const UNDERLINES = { block: 'editorError', warn: 'editorWarning', info: 'editorInfo' };

/**
 * A bar at the start of each changed line shows its coverage. In the staged diff it draws the findings too:
 * diagnostics there would list each of them twice in Problems.
 */
export class Marks implements vscode.Disposable {
  /** The lines last drawn in each editor, by kind of mark. */
  readonly drawn = new WeakMap<vscode.TextEditor, Record<string, number[]>>();

  private readonly types = new Map<string, vscode.TextEditorDecorationType>();
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly server: Server) {
    const define = (name: string, options: vscode.DecorationRenderOptions): unknown =>
      this.types.set(name, vscode.window.createTextEditorDecorationType(options));
    for (const [state, { colour, ...bar }] of Object.entries(BARS))
      define(state, { ...bar, isWholeLine: true, borderColor: new vscode.ThemeColor(colour) });
    for (const [severity, colour] of Object.entries(UNDERLINES))
      define(severity, {
        textDecoration: `underline wavy var(--vscode-${colour}-foreground) 1px; text-decoration-skip-ink: none`,
        overviewRulerColor: new vscode.ThemeColor(`${colour}.foreground`),
      });

    const drawAll = (): void => {
      for (const editor of vscode.window.visibleTextEditors) void this.draw(editor);
    };
    this.listeners = [
      server.onChange(drawAll),
      vscode.window.onDidChangeVisibleTextEditors(drawAll),
      vscode.workspace.onDidChangeConfiguration(drawAll),
      // The staged text reloads some time after the index changes.
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (versionOf(document.uri)) drawAll();
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, ...this.types.values()).dispose();
  }

  private async draw(editor: vscode.TextEditor): Promise<void> {
    const { uri } = editor.document;
    const { file, ...version } = versionOf(uri) ?? { file: uri, staged: false };
    if (file.scheme !== 'file') return;
    let drawing: Drawing | undefined;
    if (this.server.situation.phase === 'running')
      drawing = await this.server
        .ask(MarksRequest, { uri: file.toString(), ...version })
        .catch(() => undefined);

    const drawn: Record<string, number[]> = {};
    const set = (name: string, marks: vscode.DecorationOptions[] = []): void => {
      editor.setDecorations(this.types.get(name)!, marks);
      drawn[name] = marks.map(({ range }) => range.start.line);
    };
    const hasGutter = vscode.workspace.getConfiguration('gatepost', file).get('gutterMarks');
    for (const state of STATES) {
      const lines = hasGutter ? drawing?.coverage[state] : [];
      set(
        state,
        lines?.map((line) => ({ range: new vscode.Range(line, 0, line, 0) })),
      );
    }
    for (const severity of Object.keys(UNDERLINES))
      set(
        severity,
        drawing?.findings
          .filter(({ finding }) => (finding.overridden ? 'info' : finding.severity) === severity)
          .map(({ range, finding }) => ({
            range: this.server.client.protocol2CodeConverter.asRange(range),
            hoverMessage: new vscode.MarkdownString(finding.explanation),
          })),
      );
    this.drawn.set(editor, drawn);
  }
}
