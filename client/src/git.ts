import { realpath } from 'node:fs/promises';
import * as vscode from 'vscode';

// The part of the built-in Git extension's API that is used here.
export interface GitRepository {
  rootUri: vscode.Uri;
  inputBox: { value: string };
  status(): Promise<void>;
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

/** Undefined too for a repository that Source Control does not show, such as one above the folder. */
export async function sourceControlOf(root: string): Promise<GitRepository | undefined> {
  const real = (uri: vscode.Uri): Promise<string> => realpath(uri.fsPath).catch(() => uri.fsPath);
  const wanted = await real(vscode.Uri.parse(root));
  for (const repository of (await gitApi())?.repositories ?? [])
    if ((await real(repository.rootUri)) === wanted) return repository;
  return undefined;
}

/** The file whose staged text a document shows, as the right side of a staged diff does. */
export function stagedFileOf(uri: vscode.Uri): vscode.Uri | undefined {
  if (uri.scheme !== 'git') return undefined;
  try {
    const query = JSON.parse(uri.query) as { path: string; ref: string };
    return query.ref === '' ? vscode.Uri.file(query.path) : undefined;
  } catch {
    return undefined;
  }
}
