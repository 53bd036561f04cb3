import * as vscode from 'vscode';
import { HookRequest, type RepositoryState } from '../../server/src/protocol';
import type { Services } from './services';
import { inert } from './situation';

const INSTALL = 'Install Hook';
const NEVER = 'Never Ask';

/** Asks once for each repository, when something is first staged there. */
export function offerHookOnce({ server, context }: Services): vscode.Disposable {
  const settings = (): vscode.WorkspaceConfiguration =>
    vscode.workspace.getConfiguration('gatepost');

  const offer = async ({ root, name }: RepositoryState): Promise<void> => {
    if ((await server.ask(HookRequest, { root })).installed) return;
    const answer = await vscode.window.showInformationMessage(
      inert(
        `Only a git hook can make the built-in Commit button wait for the gate. Install one in ${name}?`,
      ),
      INSTALL,
      NEVER,
    );
    if (answer === INSTALL) await vscode.commands.executeCommand('gatepost.installHook', { root });
    if (answer === NEVER)
      await settings().update('offerHook', false, vscode.ConfigurationTarget.Global);
  };

  return server.onChange(() => {
    for (const state of server.situation.repositories) {
      const key = `hookOffered ${state.root}`;
      const isStaged = ['passed', 'tests_not_run', 'tests_failed', 'blocked'].includes(
        state.verdict,
      );
      if (!isStaged || context.globalState.get(key) || !settings().get('offerHook')) continue;
      void context.globalState.update(key, true);
      offer(state).catch((error: Error) => server.log.warn(error.message));
    }
  });
}

/** A hook names VS Code's Node and this extension's folder, and an update may move both. */
export function refreshHooks({ server, cli }: Services): vscode.Disposable {
  const seen = new Set<string>();
  return server.onChange(() => {
    for (const { root } of server.situation.repositories) {
      if (seen.has(root)) continue;
      seen.add(root);
      cli.run(root, ['hook', 'refresh']).catch((error: Error) => server.log.warn(error.message));
    }
  });
}
