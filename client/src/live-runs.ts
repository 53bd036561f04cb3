import * as vscode from 'vscode';
import { CancelNotification, type RepositoryState } from '../../server/src/protocol';
import type { Services } from './services';

const OFFERED = 'liveRunsOffered';
const MODES = { 'On Save': 'onSave', 'On Stage': 'onStage' };

const liveIn = ({ server }: Services): RepositoryState[] =>
  server.situation.repositories.filter(({ isLive }) => isLive);

/** A run that nobody asked for shows only in the status bar, where a click cancels it. */
export function showLiveRuns(services: Services): vscode.Disposable {
  const { server, runs } = services;
  const item = vscode.window.createStatusBarItem('live', vscode.StatusBarAlignment.Left, -1);
  item.name = 'Gatepost Live Runs';
  item.text = '$(loading~spin) Testing';
  item.command = 'gatepost.cancelLiveRun';
  let wasLive = false;
  return vscode.Disposable.from(
    item,
    server.onChange(() => {
      const names = liveIn(services).map(({ name }) => name);
      if (names.length > 0 && !wasLive) runs.output.clear();
      wasLive = names.length > 0;
      item.tooltip = `Gatepost is running the tests of ${names.join(', ')}. Click to cancel.`;
      if (wasLive) item.show();
      else item.hide();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      // A server that is idle gets the setting when it starts.
      if (change.affectsConfiguration('gatepost.runTests'))
        server.sendSettings().catch(() => undefined);
    }),
  );
}

export async function cancelLiveRuns(services: Services): Promise<void> {
  for (const { root } of liveIn(services))
    await services.server.client.sendNotification(CancelNotification, { root });
}

/** Once, and only to someone who has not chosen. */
export async function offerLiveRuns({ context }: Services): Promise<void> {
  const settings = vscode.workspace.getConfiguration('gatepost');
  const { globalValue, workspaceValue } = settings.inspect('runTests') ?? {};
  if (globalValue ?? workspaceValue ?? context.globalState.get(OFFERED)) return;
  await context.globalState.update(OFFERED, true);
  const answer = await vscode.window.showInformationMessage(
    'The tests passed. Run them in the background from now on, in every folder that you trust? On save, untested lines show as you work. On stage, a commit seldom has to wait.',
    ...(Object.keys(MODES) as (keyof typeof MODES)[]),
  );
  // Not in the workspace's settings, whose file would become part of the change.
  if (answer) await settings.update('runTests', MODES[answer], vscode.ConfigurationTarget.Global);
}
