import * as vscode from 'vscode';

const setContext = (name: string, value: boolean): Thenable<unknown> =>
  vscode.commands.executeCommand('setContext', `gatepost.walkthrough.${name}`, value);

/** The walkthrough's steps are done when these contexts are set, not when their button is pressed. */
export function tick(step: 'marked' | 'ran' | 'committed' | 'audited'): void {
  void setContext(step, true);
}

/**
 * VS Code misses a context that was set before the window first showed a walkthrough. So each step
 * also listens for its context together with `shown`.
 */
export const tickAgainWhenShown = (): vscode.Disposable =>
  vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
    // The API has no type for a walkthrough's tab.
    if (opened.some(({ input }) => input === undefined))
      void setContext('shown', true).then(() => setContext('shown', false));
  });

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
