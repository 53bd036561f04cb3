import * as vscode from 'vscode';
import type { Services } from '../services';
import { inert } from '../situation';
import { repositoryOf, type Target } from './target';

export async function installHook(
  { server, cli, documents }: Services,
  target: Target,
): Promise<void> {
  const said = await cli.run(await repositoryOf(server, target), ['hook', 'install']);
  // Lines to paste into a hook manager's file must be there to copy.
  if (said.includes('\n')) await documents.showText('gatepost hook install', said);
  else void vscode.window.showInformationMessage(inert(said));
}

export async function init({ server, cli, documents }: Services, target: Target): Promise<void> {
  const root = await repositoryOf(server, target);
  await documents.showText('gatepost init', await cli.run(root, ['init']));
}

export async function review({ server, cli, documents }: Services, target: Target): Promise<void> {
  const root = await repositoryOf(server, target);
  await documents.showText('Review.md', await cli.run(root, ['review']));
}
