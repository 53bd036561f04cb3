import * as vscode from 'vscode';
import {
  CommitRequest,
  type MadeCommit,
  MessageNotification,
  type RepositoryState,
  RunRequest,
  SelectRequest,
  VerifyRequest,
} from '../../../server/src/protocol';
import { commitWithGitExtension, confirmIfProtected, offerToSave, signingIn } from '../git/commit';
import { type GitRepository, sourceControlOf } from '../git/extension';
import type { Services } from '../services';
import { blocks, inert, unquoted } from '../situation';
import { tick } from '../walkthrough';
import { stageAll } from './gate';
import { answered, repositoryOf, type Target } from './target';

const SHOW_GATE = 'Show Gate';
const NOTICE_MS = 5000;

/** VS Code's Commit, with the gate in front. */
export class CommitCommand {
  private readonly underWay = new Set<string>();
  private hasRevealed = false;

  constructor(private readonly services: Services) {}

  async run(target: Target, amend: boolean): Promise<void> {
    const { server } = this.services;
    const { root, name } = await repositoryOf(this.services, target);
    const repository = await sourceControlOf(root);
    if (this.underWay.has(root)) throw new Error(`A commit in ${name} is already under way.`);
    this.underWay.add(root);
    const box = repository?.inputBox ?? { value: '' };
    let borrowed: string | undefined;
    let isRefusal = false;
    try {
      if (repository) await offerToSave(repository, name);
      const state = await server.ask(SelectRequest, { root, amend });
      // A rebase goes on even where the resolution leaves nothing to commit.
      const isEmpty =
        state.verdict === 'nothing_staged' && !amend && !repository?.state.rebaseCommit;
      const question = `Nothing is staged in ${name}. Stage all changes, and commit them if the gate passes?`;
      if (isEmpty) await confirm(question, 'Stage All');
      // In the box, a message that was asked for outlives a blocked commit too.
      if (!box.value.trim())
        box.value =
          amend && repository
            ? (borrowed = (await repository.getCommit('HEAD')).message)
            : await askForMessage(name);
      // Only after the last question, so that Escape leaves the index as it was.
      if (isEmpty) await stageAll(this.services, state);
      const made = await this.gateAndCommit(state, repository, box);
      if (made) announce(made, name);
      else isRefusal = true;
    } finally {
      this.underWay.delete(root);
      // The last commit's message must neither head the next one nor declare its breaks.
      if (box.value === borrowed) box.value = '';
      if (server.situation.phase === 'running') {
        const message = repository ? box.value : '';
        await server.client.sendNotification(MessageNotification, { root, message });
        // The findings that refused an amend stay on show, until HEAD moves.
        if (amend && !isRefusal) await server.ask(SelectRequest, { root });
      }
    }
  }

  /** `repository` is undefined where Source Control does not show it, as above the open folder. */
  private async gateAndCommit(
    selected: RepositoryState,
    repository: GitRepository | undefined,
    box: { value: string },
  ): Promise<MadeCommit | undefined> {
    const { server, runs } = this.services;
    const { root, name, amend = false } = selected;
    const written = box.value;
    const message = repository?.state.rebaseCommit?.message ?? written;

    const { state, judged } = await runs.show(selected, (token) =>
      server.ask(RunRequest, { root, message }, token),
    );
    if (!judged || isRefused(state)) return this.explainRefusal(state);
    const isUntested = state.verdict === 'tests_not_run' && state.tree === judged.tree;
    if (isUntested) await confirmUntested(state);
    if (isUntested && repository) await confirmIfProtected(repository, name);
    await repository?.status();
    const { isCurrent, isInSequence } = await server.ask(VerifyRequest, { root, judged });
    if (!isCurrent || box.value !== written)
      throw new Error(
        `Nothing was committed in ${name}: ${isCurrent ? 'the message' : 'the index or HEAD'} changed while the gate ran. Commit again.`,
      );

    // The Git extension would leave a cherry-pick or revert of several commits unfinished, and it
    // cannot tell the hook that the user has agreed to an untested commit.
    if (repository && !isInSequence && !isUntested) {
      // It cannot stop a commit that it has begun, so this offers no Cancel.
      await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: inert(`Committing in ${name}`) },
        () => commitWithGitExtension(repository, name, amend),
      );
      return (await server.ask(VerifyRequest, { root, judged })).commit;
    }
    const signing = signingIn(vscode.Uri.parse(root));
    const result = await runs.show(selected, (token) =>
      server.ask(CommitRequest, { root, message, amend, ...signing }, token),
    );
    if (!result.commit) return this.explainRefusal(result.state);
    box.value = '';
    await repository?.status();
    return result.commit;
  }

  private async explainRefusal(state: RepositoryState): Promise<undefined> {
    const { root, name, findings, error } = state;
    const { panel } = this.services;
    const [first, ...others] = findings.filter(blocks);
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    const [failure] = first?.failures ?? [];
    const cause = failure ? `The test "${failure.name}" failed.` : first?.detail;
    const reason = error ?? `${cause ?? 'The gate did not pass.'}${more}`;
    void vscode.window
      .showWarningMessage(inert(unquoted(`Nothing was committed in ${name}. ${reason}`)), SHOW_GATE)
      .then((answer) => answer && panel.reveal(root));
    // Once: whoever closes the view after that wants it closed.
    if (!this.hasRevealed) await panel.reveal(root);
    this.hasRevealed = true;
    return undefined;
  }
}

const isRefused = ({ verdict }: RepositoryState): boolean =>
  !['passed', 'tests_not_run', 'tests_failed', 'nothing_staged'].includes(verdict);

async function confirm(question: string, button: string, detail?: string): Promise<void> {
  answered(await vscode.window.showWarningMessage(question, { modal: true, detail }, button));
}

function confirmUntested({ name, findings }: RepositoryState): Promise<void> {
  const reasons = findings.filter(({ code }) => code === 'tests.not_run');
  return confirm(
    `The tests of ${name} could not be run. Commit without them?`,
    'Commit Untested',
    unquoted(reasons.map(({ detail }) => detail).join('\n')),
  );
}

const askForMessage = async (name: string): Promise<string> =>
  answered(
    await vscode.window.showInputBox({
      title: `Commit message for ${name}`,
      prompt: 'The commit is made only if the gate passes.',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : 'Type a message.'),
    }),
  );

function announce({ id, alteredByHook, stoppedAgain }: MadeCommit, name: string): void {
  const short = id.slice(0, 7);
  tick('committed');
  vscode.window.setStatusBarMessage(`$(check) Committed ${short} in ${name}`, NOTICE_MS);
  if (stoppedAgain)
    void vscode.window.showWarningMessage(
      inert(`Committed ${short} in ${name}, and git stopped again: ${stoppedAgain}`),
    );
  if (alteredByHook.length > 0)
    void vscode.window.showWarningMessage(
      inert(
        `Commit ${short} in ${name} is not what the gate passed. A git hook or another program changed ${alteredByHook.join(', ')}.`,
      ),
    );
}
