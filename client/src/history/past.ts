import * as vscode from 'vscode';
import { ChangesRequest, PAST_SCHEME, TextRequest } from '../../../server/src/protocol';
import type { Server } from '../server';

/** Not the Git extension's scheme, which serves only the repositories that Source Control shows. */
export const servePastTexts = (server: Server): vscode.Disposable =>
  vscode.workspace.registerTextDocumentContentProvider(PAST_SCHEME, {
    provideTextDocumentContent: (uri) =>
      server.ask(TextRequest, {
        root: uri.with({ scheme: 'file', query: '' }).toString(),
        id: uri.query,
      }),
  });

export interface CommitPlace {
  root: string;
  commit: string;
  path?: string;
  /** 1-based. */
  line?: number;
}

/** The diff of one file at a line, or else of the whole commit. */
export async function openCommit(server: Server, place: CommitPlace): Promise<void> {
  const { root, commit, path, line = 1 } = place;
  const { executeCommand } = vscode.commands;
  const files = await server.ask(ChangesRequest, { root, commit });
  const parse = (uri?: string): vscode.Uri | undefined => (uri ? vscode.Uri.parse(uri) : undefined);
  const short = commit.slice(0, 8);
  if (path === undefined) {
    if (files.length === 0) throw new Error(`The commit ${short} changed no file.`);
    const sides = files.map(({ before, after }) => [after ?? before, before, after].map(parse));
    return executeCommand('vscode.changes', `Commit ${short}`, sides);
  }

  const file = files.find((changed) => [changed.path, changed.oldPath].includes(path));
  // A caller that was left behind is in a file that the commit did not change.
  const unchanged = vscode.Uri.joinPath(vscode.Uri.parse(root), path);
  const [before, after] = file
    ? [file.before, file.after].map(parse)
    : [undefined, unchanged.with({ scheme: PAST_SCHEME, query: commit })];
  const options = { selection: new vscode.Range(line - 1, 0, line - 1, 0) };
  const title = `${path.split('/').at(-1)} (${short})`;
  await (before && after
    ? executeCommand('vscode.diff', before, after, title, options)
    : executeCommand('vscode.open', before ?? after, options, title));
}
