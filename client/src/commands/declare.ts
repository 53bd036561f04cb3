import * as vscode from 'vscode';
import type { FindingRef } from '../../../server/src/protocol';
import { withBreakDeclared } from '../declared-message';
import { sourceControlOf } from '../git/extension';
import type { Services } from '../services';
import { repositoryOf } from './target';

/** Declares a break in the message box, and shows the box. */
export async function declare(services: Services, target: FindingRef): Promise<void> {
  const { root, name } = await repositoryOf(services, target);
  const box = (await sourceControlOf(root))?.inputBox;
  if (!box)
    throw new Error(
      `Source Control does not show ${name}. Start its commit message with "feat!:".`,
    );
  box.value = withBreakDeclared(box.value);
  await vscode.commands.executeCommand('workbench.view.scm');
}
