import * as vscode from 'vscode';

/** The walkthrough's steps are done when these contexts are set, not when their button is pressed. */
export function tick(step: 'marked' | 'ran' | 'committed' | 'audited'): void {
  void vscode.commands.executeCommand('setContext', `gatepost.walkthrough.${step}`, true);
}

export function tickOnFirstFence(): vscode.Disposable {
  const isFence = ({ source, code }: vscode.Diagnostic): boolean =>
    source === 'gatepost' && typeof code === 'string' && code.startsWith('fence.');
  const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    if (!uris.some((uri) => vscode.languages.getDiagnostics(uri).some(isFence))) return;
    tick('marked');
    listener.dispose();
  });
  return listener;
}
