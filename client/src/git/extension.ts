import { realpath } from 'node:fs/promises';
import * as vscode from 'vscode';

// The part of the built-in Git extension's API that is used here.
export interface GitRepository {
  rootUri: vscode.Uri;
  inputBox: { value: string };
  ui: { selected: boolean };
  state: { indexChanges: { uri: vscode.Uri }[]; rebaseCommit?: { message: string } };
  status(): Promise<void>;
  add(files: string[]): Promise<void>;
  getCommit(ref: string): Promise<{ message: string }>;
  getRefs(query: { sort: 'committerdate' }): Promise<{ name?: string }[]>;
  commit(
    message: string,
    options: Partial<Record<'amend' | 'signoff' | 'signCommit', boolean>>,
  ): Promise<void>;
  /** Not in older versions. */
  isBranchProtected?(): boolean;
}
interface GitApi {
  git: { path: string };
  repositories: GitRepository[];
  toGitUri(uri: vscode.Uri, ref: string): vscode.Uri;
}
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): GitApi;
}

/** Undefined where the Git extension is turned off. The gate works without it. */
export async function gitApi(): Promise<GitApi | undefined> {
  const extension = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  return extension?.enabled ? extension.getAPI(1) : undefined;
}

export const gitSettings = (root: vscode.Uri): vscode.WorkspaceConfiguration =>
  vscode.workspace.getConfiguration('git', root);

/** Undefined too for a repository that Source Control does not show, such as one above the folder. */
export async function sourceControlOf(root: string): Promise<GitRepository | undefined> {
  const real = (uri: vscode.Uri): Promise<string> => realpath(uri.fsPath).catch(() => uri.fsPath);
  const wanted = await real(vscode.Uri.parse(root));
  for (const repository of (await gitApi())?.repositories ?? [])
    if ((await real(repository.rootUri)) === wanted) return repository;
  return undefined;
}

/** The file whose staged or committed text a document shows, as the right side of a diff does. */
export function versionOf(
  uri: vscode.Uri,
): { file: vscode.Uri; staged: boolean; committed: boolean } | undefined {
  if (uri.scheme !== 'git') return undefined;
  try {
    const { path, ref } = JSON.parse(uri.query) as { path: string; ref: string };
    if (ref !== '' && ref !== 'HEAD') return undefined;
    return { file: vscode.Uri.file(path), staged: ref === '', committed: ref === 'HEAD' };
  } catch {
    return undefined;
  }
}
