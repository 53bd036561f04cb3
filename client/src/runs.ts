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
    { root, name: repository }: RepositoryState,
    work: (token: vscode.CancellationToken) => Promise<RunResult>,
  ): Promise<RunResult> {
    const { server } = this;
    if (!server.situation.repositories.some(({ running }) => running)) this.output.clear();
    const location = vscode.ProgressLocation.Notification;
    const title = `Running the gate in ${inert(repository)} ([output](command:gatepost.showRunOutput))`;
    return vscode.window.withProgress(
      { location, title, cancellable: true },
      async (progress, token) => {
        let count: string | undefined;
        const listener = server.onOutput(({ name, text = '', ...output }) => {
          if (output.root !== root) return;
          // A count of test files says more than the last line, and stays until the next command.
          count = output.command === undefined ? (output.progress ?? count) : undefined;
          const line = count ?? text.trim().split('\n').at(-1)?.slice(0, 80);
          progress.report({ message: inert(line ? `${name}: ${line}` : name) });
        });
        const working = work(token).finally(() => void listener.dispose());
        const result = await vscode.window.withProgress(
          { location: { viewId: VIEW_ID } },
          () => working,
        );
        // Cancel may come as the run ends, and must still stop the commit that follows it.
        if (token.isCancellationRequested && !result.commit) throw new vscode.CancellationError();
        return result;
      },
    );
  }

  dispose(): void {
    this.output.dispose();
  }
}
