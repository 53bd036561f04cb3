import * as vscode from 'vscode';
import { MessageNotification, RepositoriesNotification } from '../../../server/src/protocol';
import type { Server } from '../server';
import { gitApi } from './extension';

const POLL_MS = 400;

/** Tells the server which repositories Source Control shows, and what their message boxes hold. */
export function followSourceControl(server: Server): vscode.Disposable {
  const told = new Map<string, string>();
  const isNews = (key: string, value: string): boolean =>
    (told.get(key) ?? '') !== value && !!told.set(key, value);

  const tell = async (): Promise<void> => {
    if (server.situation.phase !== 'running') return;
    const repositories = (await gitApi())?.repositories ?? [];
    const roots = repositories.map(({ rootUri }) => rootUri.toString());
    if (isNews('roots', roots.join()))
      await server.client.sendNotification(RepositoriesNotification, { roots });
    for (const [at, { inputBox }] of repositories.entries()) {
      const written = { root: roots[at]!, message: inputBox.value };
      if (isNews(written.root, written.message))
        await server.client.sendNotification(MessageNotification, written);
    }
  };
  // The Git extension has no event for typing in the box.
  const timer = setInterval(() => void tell().catch(() => told.clear()), POLL_MS);
  return vscode.Disposable.from(
    // A server that starts anew knows nothing.
    server.onChange(() => server.situation.phase === 'running' || told.clear()),
    { dispose: () => clearInterval(timer) },
  );
}
