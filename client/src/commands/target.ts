import * as vscode from 'vscode';
import { CheckRequest, type RepositoryState } from '../../../server/src/protocol';
import { gitApi } from '../git/extension';
import type { Services } from '../services';
import { IDLE_REASONS, lookOf } from '../situation';

/** A row of the panel, a Source Control provider or one of its groups. The palette gives none. */
export type Target =
  | {
      root?: string;
      rootUri?: vscode.Uri;
      resourceStates?: vscode.SourceControlResourceState[];
      /** From a keybinding: where the cursor was. */
      focus?: 'messageBox';
    }
  | undefined;

/** Escape ends a command without a word. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** The repository that a command is for. With several and no sure sign, it asks. */
export async function repositoryOf(services: Services, target: Target): Promise<RepositoryState> {
  const { server } = services;
  await server.ready();
  const given = (await uriIn(target))?.toString();
  const { repositories, problem } = server.situation;
  if (given)
    return (
      repositories.find(({ root }) => root === given) ?? server.ask(CheckRequest, { root: given })
    );

  if (!repositories[0]) throw new Error(problem?.message ?? IDLE_REASONS.no_folder);
  if (repositories.length === 1) return repositories[0];
  const items = repositories.map((state) => ({
    state,
    label: state.name,
    description: lookOf(state).label.toLowerCase(),
    detail: vscode.Uri.parse(state.root).fsPath,
  }));
  return answered(await vscode.window.showQuickPick(items, { title: 'Choose a repository' })).state;
}

async function uriIn(target: Target): Promise<string | vscode.Uri | undefined> {
  if (target?.focus === 'messageBox') {
    // Source Control selects the repository whose box takes the cursor.
    const selected = (await gitApi())?.repositories.filter(({ ui }) => ui.selected);
    return selected?.length === 1 ? selected[0]!.rootUri : undefined;
  }
  const member = target?.resourceStates?.[0]?.resourceUri;
  // A staged submodule is itself a repository, so go by the folder that holds it.
  return target?.root ?? target?.rootUri ?? (member && vscode.Uri.joinPath(member, '..'));
}
