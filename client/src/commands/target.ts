import * as vscode from 'vscode';
import type { Server } from '../server';
import { IDLE_REASONS, VERDICTS } from '../situation';

/** A row of the panel, a Source Control provider or one of its groups. The palette gives none. */
export type Target =
  | { root?: string; rootUri?: vscode.Uri; resourceStates?: vscode.SourceControlResourceState[] }
  | undefined;

/** Escape ends a command without a word. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** A URI in the repository that a command is for. With several and no hint, it asks. */
export async function repositoryOf(server: Server, target: Target): Promise<string> {
  await server.ready();
  const member = target?.resourceStates?.[0]?.resourceUri;
  // A staged submodule is itself a repository, so go by the folder that holds it.
  const given = target?.root ?? target?.rootUri ?? (member && vscode.Uri.joinPath(member, '..'));
  if (given) return given.toString();

  const { repositories, problem } = server.situation;
  if (!repositories[0]) throw new Error(problem?.message ?? IDLE_REASONS.no_folder);
  if (repositories.length === 1) return repositories[0].root;
  const items = repositories.map(({ root, name, verdict }) => ({
    root,
    label: name,
    description: VERDICTS[verdict].label.toLowerCase(),
    detail: vscode.Uri.parse(root).fsPath,
  }));
  return answered(await vscode.window.showQuickPick(items, { title: 'Choose a repository' })).root;
}
