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

/** Only in a file that the user has edited: the changes that were there already prove nothing. */
export function tickOnFirstFence(): vscode.Disposable {
  const isFence = ({ source, code }: vscode.Diagnostic): boolean =>
    source === 'gatepost' && typeof code === 'string' && code.startsWith('fence.');
  const [edited, saved] = [new Set<string>(), new Set<string>()];
  const listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document: { uri, isDirty } }) => {
      if (isDirty) edited.add(uri.toString());
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if (edited.has(uri.toString())) saved.add(uri.toString());
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      const own = uris.filter((uri) => saved.has(uri.toString()));
      if (!own.some((uri) => vscode.languages.getDiagnostics(uri).some(isFence))) return;
      tick('marked');
      listeners.dispose();
    }),
  );
  return listeners;
}
