import * as vscode from 'vscode';
import {
  CheckRequest,
  CommitRequest,
  type RepositoryState,
  RunRequest,
  type RunResult,
  StageRequest,
} from '../../../server/src/protocol';
import { sourceControlOf } from '../git';
import { VIEW_ID } from '../panel/panel';
import type { Row } from '../panel/rows';
import type { Services } from '../services';
import { inert, unquoted } from '../situation';
import { answered, repositoryOf, type Target } from './target';

const STAGE_ALL = 'Stage All';
const SHOW_GATE = 'Show Gate';
const NOTICE_MS = 5000;

/** Running the gate, and committing through it. */
export class GateCommands implements vscode.Disposable {
  private readonly output = vscode.window.createOutputChannel('Gatepost Runs');
  private readonly showOutput = vscode.commands.registerCommand('gatepost.showRunOutput', () =>
    this.output.show(true),
  );
  private hasRevealed = false;

  constructor(private readonly services: Services) {
    services.server.onOutput(({ command, text = '' }) =>
      this.output.appendLine(command === undefined ? text.trimEnd() : `> ${command}`),
    );
  }

  async run(target: Target & Pick<Row, 'command'>): Promise<void> {
    const { server, panel } = this.services;
    const root = await repositoryOf(server, target);
    const rerun = target?.command && [target.command.name];
    await panel.reveal(root);
    await this.withProgress(root, (token) => server.ask(RunRequest, { root, rerun }, token));
  }

  async stageAll(target: Target): Promise<void> {
    const state = await this.stage(await repositoryOf(this.services.server, target));
    if (state.verdict === 'nothing_staged') throw new Error('There are no changes to stage.');
  }

  async commit(target: Target): Promise<void> {
    const { server } = this.services;
    const { root, verdict } = await server.ask(CheckRequest, {
      root: await repositoryOf(server, target ?? (await this.onlyOneWithMessage())),
    });
    if (verdict === 'nothing_staged') {
      const question = 'Nothing is staged. Stage all changes, and commit them if the gate passes?';
      answered(await vscode.window.showWarningMessage(question, { modal: true }, STAGE_ALL));
      await this.stageAll({ root });
    }

    const sourceControl = await sourceControlOf(root);
    const box = sourceControl?.inputBox ?? { value: '' };
    // In the box, a message that was asked for outlives a blocked commit too.
    if (!box.value.trim()) box.value = await askForMessage();
    const message = box.value;

    const { state, commit, blockedBy } = await this.withProgress(root, (token) =>
      server.ask(CommitRequest, { root, message }, token),
    );
    if (!commit) return this.explainRefusal(state, blockedBy);
    if (box.value === message) box.value = '';
    void sourceControl?.status();
    const id = commit.id.slice(0, 7);
    vscode.window.setStatusBarMessage(`$(check) Committed ${id}`, NOTICE_MS);
    if (commit.alteredByHook.length > 0)
      void vscode.window.showWarningMessage(
        inert(
          `A git hook changed commit ${id} after the gate passed it: ${commit.alteredByHook.join(', ')}.`,
        ),
      );
  }

  dispose(): void {
    vscode.Disposable.from(this.output, this.showOutput).dispose();
  }

  /** A keybinding does not say which message box has the focus, so go by where a message is. */
  private async onlyOneWithMessage(): Promise<Target> {
    const written: Target[] = [];
    for (const { root } of this.services.server.situation.repositories)
      if ((await sourceControlOf(root))?.inputBox.value.trim()) written.push({ root });
    return written.length === 1 ? written[0] : undefined;
  }

  private async stage(root: string): Promise<RepositoryState> {
    const state = await this.services.server.ask(StageRequest, { root });
    void (await sourceControlOf(state.root))?.status();
    return state;
  }

  private async explainRefusal(
    { root, findings, error }: RepositoryState,
    ids: string[] = [],
  ): Promise<void> {
    const { panel } = this.services;
    const [first, ...others] = findings.filter(({ id }) => ids.includes(id));
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    const reason = error ?? `${first?.detail ?? 'The gate did not pass.'}${more}`;
    void vscode.window
      .showWarningMessage(inert(unquoted(`Nothing was committed. ${reason}`)), SHOW_GATE)
      .then((answer) => answer && panel.reveal(root));
    // Once: whoever closes the view after that wants it closed.
    if (!this.hasRevealed) await panel.reveal(root);
    this.hasRevealed = true;
  }

  private async withProgress(
    root: string,
    work: (token: vscode.CancellationToken) => Promise<RunResult>,
  ): Promise<RunResult> {
    const { server } = this.services;
    if (!server.situation.repositories.some(({ running }) => running)) this.output.clear();
    const location = vscode.ProgressLocation.Notification;
    const title = 'Running the gate ([output](command:gatepost.showRunOutput))';
    return vscode.window.withProgress({ location, title, cancellable: true }, (progress, token) => {
      const listener = server.onOutput(({ name, text = '', ...from }) => {
        if (from.root !== root) return;
        const line = text.trim().split('\n').at(-1)?.slice(0, 80);
        progress.report({ message: inert(line ? `${name}: ${line}` : name) });
      });
      const result = work(token).finally(() => void listener.dispose());
      return vscode.window.withProgress({ location: { viewId: VIEW_ID } }, () => result);
    });
  }
}

const askForMessage = async (): Promise<string> =>
  answered(
    await vscode.window.showInputBox({
      title: 'Commit message',
      prompt: 'The commit is made only if the gate passes.',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : 'Type a message.'),
    }),
  );
