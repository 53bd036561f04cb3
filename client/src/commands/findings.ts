import * as vscode from 'vscode';
import { CheckRequest, type FindingRef } from '../../../server/src/protocol';
import { gitApi } from '../git';
import type { Row } from '../panel/rows';
import type { Services } from '../services';
import { blocks, unquoted } from '../situation';
import { answered, repositoryOf } from './target';

export async function open({ server }: Services, { location }: Row): Promise<void> {
  if (!location) return;
  const file = vscode.Uri.parse(location.uri);
  const uri = location.gone ? ((await gitApi())?.toGitUri(file, 'HEAD') ?? file) : file;
  const selection = server.client.protocol2CodeConverter.asRange(location.range);
  await vscode.commands.executeCommand('vscode.open', uri, { selection });
}

export function explain({ documents }: Services, { finding, tooltip = '' }: Row): Promise<void> {
  return finding
    ? documents.showMarkdown(finding.code, finding.explanation)
    : documents.showText('Could not judge', tooltip);
}

export async function showOutput({ documents }: Services, { command }: Row): Promise<void> {
  if (!command?.result) return;
  const { output, exitCode, error } = command.result;
  const ending = exitCode === null ? (error ?? 'No exit code.') : `Exit code ${exitCode}.`;
  await documents.showText(`${command.name}.log`, `> ${command.command}\n${output}\n${ending}\n`);
}

/** From a quick fix, a row of the panel, or the palette. */
export async function override(
  { server, cli }: Services,
  target: Partial<FindingRef & Row> | undefined,
): Promise<void> {
  const { root, findings } = await server.ask(CheckRequest, {
    root: await repositoryOf(server, target),
  });
  const items = findings
    .filter(blocks)
    .map(({ id, code, detail, path }) => ({ id, label: code, description: path, detail }));
  const wanted = target?.findingId ?? target?.finding?.id;
  const item = items.find(({ id }) => id === wanted);
  if (wanted ? !item : items.length === 0)
    throw new Error('There is no such blocking finding in what is staged.');
  const { id, label, detail } =
    item ?? answered(await vscode.window.showQuickPick(items, { title: 'Override a finding' }));

  const reason = answered(
    await vscode.window.showInputBox({
      title: `Override ${label}: ${unquoted(detail)}`,
      prompt: 'The reason is signed with your SSH key, and committed with the change.',
      placeHolder: 'Why this may go in',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : 'Give a reason.'),
    }),
  );
  cli.runInTerminal(root, 'Gatepost override', ['override', id, `--reason=${reason}`]);
}
