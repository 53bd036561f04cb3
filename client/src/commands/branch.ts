import * as vscode from 'vscode';
import { SelectRequest, SummaryRequest } from '../../../server/src/protocol';
import { gitApi, sourceControlOf } from '../git/extension';
import type { Row } from '../panel/row';
import type { Services } from '../services';
import { inert } from '../situation';
import { answered, repositoryOf, type Target } from './target';

const baseKey = (root: string): string => `base ${root}`;

export async function showStaged(services: Services, target: Target): Promise<void> {
  const { repositories } = services.server.situation;
  const all =
    target?.root || repositories.length === 0
      ? [await repositoryOf(services, target)]
      : repositories;
  for (const { root } of all) await services.server.ask(SelectRequest, { root });
}

/** Since the base that was last chosen, or else the default branch. */
export async function showBranch(services: Services, target: Target): Promise<void> {
  const { server, panel, context } = services;
  const { root } = await repositoryOf(services, target);
  await panel.reveal(root);
  await server.ask(SelectRequest, {
    root,
    base: context.workspaceState.get<string>(baseKey(root)) ?? true,
  });
}

export async function chooseBase(services: Services, target: Target): Promise<void> {
  const { root, name } = await repositoryOf(services, target);
  const refs = (await (await sourceControlOf(root))?.getRefs({ sort: 'committerdate' })) ?? [];
  const usual = { label: 'The default branch' };
  const other = { label: 'Another ref or commit…' };
  const title = `Judge the branch of ${name} since`;
  const named = refs.flatMap((ref) => (ref.name ? { label: ref.name } : []));
  const picked = answered(await vscode.window.showQuickPick([usual, other, ...named], { title }));
  let base = picked === usual ? undefined : picked.label;
  if (picked === other) base = answered(await vscode.window.showInputBox({ title })).trim();
  await services.context.workspaceState.update(baseKey(root), base || undefined);
  await showBranch(services, { root });
}

export async function copySummary(services: Services, target: Target): Promise<void> {
  const { root, name } = await repositoryOf(services, target);
  const { markdown } = await services.server.ask(SummaryRequest, { root });
  await vscode.env.clipboard.writeText(markdown);
  void vscode.window.showInformationMessage(inert(`Copied the summary of ${name} as Markdown.`));
}

/** What the branch's commits did to one file. */
export async function openChanges(_: Services, { label, changes }: Row): Promise<void> {
  if (!changes) return;
  const git = await gitApi();
  if (!git) throw new Error('Diffs need the built-in Git extension. Turn on `git.enabled`.');
  const before = git.toGitUri(vscode.Uri.parse(changes.oldUri), changes.mergeBase);
  const after = git.toGitUri(vscode.Uri.parse(changes.uri), 'HEAD');
  const only = { added: after, deleted: before }[changes.status];
  await (only
    ? vscode.commands.executeCommand('vscode.open', only, {}, `${label} (${changes.status})`)
    : vscode.commands.executeCommand('vscode.diff', before, after, `${label} (Branch)`));
}
