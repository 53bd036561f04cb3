import * as vscode from 'vscode';
import {
  CancelNotification,
  type OutsideRun,
  type RepositoryState,
} from '../../server/src/protocol';
import type { Services } from './services';
import { inert, unquoted } from './situation';

const DETAILS = 'Show Details';
const NOTICE_MS = 10_000;

/** Shows the runs of the git hook and of coding agents: their progress with Cancel, and their result. */
export function showOutsideRuns(services: Services): vscode.Disposable {
  const seen = new Set<string>();
  return services.server.onChange(() => {
    for (const state of services.server.situation.repositories) {
      const run = state.outsideRun;
      if (!run || seen.has(run.id)) continue;
      seen.add(run.id);
      void follow(services, state, run).then((last) => announce(services, state, last));
    }
  });
}

/** Resolves with the last that was heard of the run. */
async function follow(
  { server }: Services,
  { root, name }: RepositoryState,
  first: OutsideRun,
): Promise<OutsideRun> {
  if (first.result) return first;
  const title = inert(`${first.by} runs the gate in ${name}`);
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress({ location, title, cancellable: true }, (progress, token) => {
    token.onCancellationRequested(() =>
      server.client.sendNotification(CancelNotification, { root }),
    );
    progress.report({ message: inert(first.progress ?? '') });
    return new Promise((resolve) => {
      const listener = server.onChange(() => {
        const now = server.situation.repositories.find((state) => state.root === root)?.outsideRun;
        const run = now?.id === first.id ? now : undefined;
        if (run && !run.result) return progress.report({ message: inert(run.progress ?? '') });
        listener.dispose();
        resolve(run ?? first);
      });
    });
  });
}

async function announce(
  { documents }: Services,
  { name }: RepositoryState,
  { by, result }: OutsideRun,
): Promise<void> {
  if (!result) return;
  const [headline = '', ...details] = result.text.split('\n');
  const message = inert(unquoted(`${by} in ${name}: ${headline}`));
  if (result.outcome === 'passed')
    return void vscode.window.setStatusBarMessage(message, NOTICE_MS);
  // An agent that was sent back is still at work, and needs nothing of the person.
  const show = result.outcome === 'sent_back' ? 'showInformationMessage' : 'showWarningMessage';
  if (await vscode.window[show](message, ...(details.length > 0 ? [DETAILS] : [])))
    await documents.showText(`${by} in ${name}`, `${result.text}\n`);
}
