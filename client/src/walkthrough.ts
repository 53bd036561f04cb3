import * as vscode from 'vscode';

type Step = 'marked' | 'ran' | 'committed' | 'audited';

const done = new Set<Step>();
const setContext = (step: Step, value: boolean): Thenable<unknown> =>
  vscode.commands.executeCommand('setContext', `gatepost.walkthrough.${step}`, value);

/** The walkthrough's steps are done when these contexts are set, not when their button is pressed. */
export function tick(step: Step): void {
  done.add(step);
  void setContext(step, true);
}

/** VS Code misses a context that is set before the window has shown any walkthrough. */
export const tickAgainWhenShown = (): vscode.Disposable =>
  vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
    // The API has no type for a walkthrough's tab.
    if (opened.some(({ input }) => input === undefined))
      for (const step of done) void setContext(step, false).then(() => tick(step));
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
