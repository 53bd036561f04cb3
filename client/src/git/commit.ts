import * as vscode from 'vscode';
import { answered } from '../commands/target';
import { type GitRepository, gitSettings } from './extension';

const SAVE = 'Save All & Commit Changes';

/** The Git extension asks this too, but only after the gate: saving then would stage unjudged text. */
export async function offerToSave(repository: GitRepository, name: string): Promise<void> {
  await repository.status();
  const unsaved = unsavedFiles(repository);
  if (unsaved.length === 0) return;
  const files = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri, false));
  const answer = await vscode.window.showWarningMessage(
    `${name} has unsaved changes, which the commit will not include. Save them first?`,
    { modal: true, detail: files.join('\n') },
    SAVE,
    'Commit Changes',
  );
  if (answered(answer) !== SAVE) return;
  for (const document of unsaved)
    if (!(await document.save())) throw new Error(`${document.fileName} could not be saved.`);
  const staged = unsaved.filter(({ uri }) => isStaged(repository, uri));
  if (staged.length > 0) await repository.add(staged.map(({ uri }) => uri.fsPath));
}

/**
 * Its command honours every Git setting: branch protection, sign-off, signing, pushing afterwards.
 * It also continues a rebase, and asks for a key's passphrase. It shows its own errors.
 */
export async function commitWithGitExtension(
  repository: GitRepository,
  name: string,
  amend: boolean,
): Promise<void> {
  const settings = gitSettings(repository.rootUri);
  const wouldStageMore =
    unsavedFiles(repository).length > 0 ||
    (repository.state.indexChanges.length === 0 && settings.get('enableSmartCommit') === true);
  if (!wouldStageMore) {
    const command = amend ? 'git.commitStagedAmend' : 'git.commitStaged';
    return vscode.commands.executeCommand(command, repository.rootUri);
  }

  // The command would stage what the gate has not seen. The API stages nothing, and asks nothing.
  await confirmIfProtected(repository, name);
  const { signoff, sign: signCommit } = signingIn(repository.rootUri);
  await repository
    .commit(repository.inputBox.value, { amend, signoff, signCommit })
    .catch(({ stderr, message }: Error & { stderr?: string }) => {
      throw new Error(`Git refused the commit in ${name}: ${stderr?.trim() || message}`);
    });
}

/** What the Git extension's command asks, for a commit that is made without it. */
export async function confirmIfProtected(repository: GitRepository, name: string): Promise<void> {
  const settings = gitSettings(repository.rootUri);
  const isProtected =
    repository.isBranchProtected?.() ?? settings.get<string[]>('branchProtection', []).length > 0;
  if (!isProtected || settings.get('branchProtectionPrompt') === 'alwaysCommit') return;
  const question = `The branch of ${name} is protected. Commit to it anyway?`;
  answered(await vscode.window.showWarningMessage(question, { modal: true }, 'Commit Anyway'));
}

export const signingIn = (root: vscode.Uri): { signoff?: boolean; sign?: boolean } => ({
  signoff: gitSettings(root).get<boolean>('alwaysSignOff'),
  sign: gitSettings(root).get<boolean>('enableCommitSigning') || undefined,
});

/** Those that `git.promptToSaveFilesBeforeCommit` asks about. */
function unsavedFiles(repository: GitRepository): vscode.TextDocument[] {
  const when = gitSettings(repository.rootUri).get('promptToSaveFilesBeforeCommit');
  if (when === 'never' || when === false) return [];
  const onlyStaged = when === 'staged' || repository.state.indexChanges.length > 0;
  const folder = `${repository.rootUri.toString()}/`;
  return vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) =>
      isDirty && (onlyStaged ? isStaged(repository, uri) : uri.toString().startsWith(folder)),
  );
}

function isStaged({ state }: GitRepository, file: vscode.Uri): boolean {
  // As the Git extension compares paths.
  const key = ({ fsPath }: vscode.Uri): string =>
    process.platform === 'linux' ? fsPath : fsPath.toLowerCase();
  return state.indexChanges.some(({ uri }) => key(uri) === key(file));
}
