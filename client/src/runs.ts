import * as vscode from 'vscode';
import type { RepositoryState, RunResult } from '../../server/src/protocol';
import { VIEW_ID } from './panel/panel';
import type { Server } from './server';
import { inert } from './situation';

/** What the user sees of a run while it lasts: its progress, a way to cancel, and its output. */
export class Runs implements vscode.Disposable {
  readonly output = vscode.window.createOutputChannel('Gatepost Runs');

  constructor(private readonly server: Server) {
    server.onOutput(({ command, text }) => {
      if (command !== undefined) this.output.appendLine(`> ${command}`);
      if (text !== undefined) this.output.appendLine(text.trimEnd());
    });
  }

  async show(
    { root, name }: RepositoryState,
    work: (token: vscode.CancellationToken) => Promise<RunResult>,
    doing = 'Running the gate',
  ): Promise<RunResult> {
    if (!this.server.situation.repositories.some(({ running }) => running)) this.output.clear();
    const title = `${doing} in ${inert(name)} ([output](command:gatepost.showRunOutput))`;
    return this.withProgress(root, title, async (token) => {
      const result = await work(token);
      // Cancel may come as the run ends, and must still stop the commit that follows it.
      if (token.isCancellationRequested && !result.commit) throw new vscode.CancellationError();
      return result;
    });
  }

  /** For any long request about a repository. */
  async withProgress<Result>(
    root: string,
    title: string,
    work: (token: vscode.CancellationToken) => Promise<Result>,
  ): Promise<Result> {
    const location = vscode.ProgressLocation.Notification;
    return vscode.window.withProgress({ location, title, cancellable: true }, (progress, token) => {
      let count: string | undefined;
      const listener = this.server.onOutput(({ name, text = '', ...output }) => {
        if (output.root !== root) return;
        // A count of test files says more than the last line, and stays until the next command.
        count = output.command === undefined ? (output.progress ?? count) : undefined;
        const line = (count ?? text.trim().split('\n').at(-1))?.slice(0, 80);
        progress.report({ message: inert(line ? `${name}: ${line}` : name) });
      });
      const working = work(token).finally(() => void listener.dispose());
      return vscode.window.withProgress({ location: { viewId: VIEW_ID } }, () => working);
    });
  }

  dispose(): void {
    this.output.dispose();
  }
}
