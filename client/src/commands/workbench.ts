import * as vscode from 'vscode';
import type { Services } from '../services';
import { inert } from '../situation';
import { repositoryOf, type Target } from './target';

export async function installHook({ server, cli }: Services, target: Target): Promise<void> {
  const said = await cli.run(await repositoryOf(server, target), ['hook', 'install']);
  void vscode.window.showInformationMessage(inert(said));
}

export async function init({ server, cli, documents }: Services, target: Target): Promise<void> {
  const root = await repositoryOf(server, target);
  await documents.showText('gatepost init', await cli.run(root, ['init']));
}

export async function review({ server, cli, documents }: Services, target: Target): Promise<void> {
  const root = await repositoryOf(server, target);
  await documents.showText('Review.md', await cli.run(root, ['review']));
}
