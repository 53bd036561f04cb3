import * as vscode from 'vscode';
import { CheckRequest, type FindingRef } from '../../../server/src/protocol';
import type { Row } from '../panel/row';
import type { Services } from '../services';
import { blocks, unquoted } from '../situation';
import { answered, repositoryOf } from './target';

export async function open({ server }: Services, { location }: Row): Promise<void> {
  if (!location) return;
  const uri = vscode.Uri.parse(location.uri);
  const selection = server.client.protocol2CodeConverter.asRange(location.range);
  await vscode.commands.executeCommand('vscode.open', uri, { selection });
}

export function explain({ documents }: Services, { finding, tooltip = '' }: Row): Promise<void> {
  return finding
    ? documents.showMarkdown(finding.code, finding.explanation)
    : documents.showText('Could not judge', tooltip);
}

export async function showOutput({ logs }: Services, { root, log }: Row): Promise<void> {
  if (root && log) await logs.show(root, log);
}

/** Types the finding's install command into a terminal, where the package manager can ask. */
export async function install(
  services: Services,
  target: Partial<FindingRef & Row>,
): Promise<void> {
  const { name, findings } = await repositoryOf(services, target);
  const wanted = findings.find(
    ({ id }) => id === (target.findingId ?? target.finding?.id),
  )?.install;
  if (!wanted) throw new Error(`Nothing is missing in ${name} any more. Run the gate again.`);
  const terminal = vscode.window.createTerminal({
    name: 'Gatepost install',
    cwd: vscode.Uri.parse(wanted.folder),
  });
  terminal.show();
  terminal.sendText(wanted.command);
}

/** By finding, so that a reason outlives a wrong passphrase. */
const typedReasons = new Map<string, string>();

/** From a quick fix, a row of the panel, or the palette. */
export async function override(
  services: Services,
  target: Partial<FindingRef & Row> | undefined,
): Promise<void> {
  const { root } = await repositoryOf(services, target);
  const { name, findings, amend, branch } = await services.server.ask(CheckRequest, { root });
  const items = findings.filter(blocks).map(({ id, code, detail, path, symbol }) => ({
    id,
    label: code,
    description: [symbol, path].filter(Boolean).join(' in '),
    detail: unquoted(detail),
  }));
  const wanted = target?.findingId ?? target?.finding?.id;
  const item = items.find(({ id }) => id === wanted);
  if (wanted ? !item : items.length === 0) throw new Error(`${name} has no such blocking finding.`);
  const { id, label, description, detail } =
    item ??
    answered(await vscode.window.showQuickPick(items, { title: `Override a finding in ${name}` }));

  const reason = answered(
    await vscode.window.showInputBox({
      title: `Override ${label} in ${name}${description && ` (${description})`}: ${detail}`,
      value: typedReasons.get(id),
      prompt: 'The reason is signed with your SSH key, and committed with the change.',
      placeHolder: 'Why this may go in',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : 'Give a reason.'),
    }),
  );
  typedReasons.set(id, reason);
  const flags = [
    `--reason=${reason}`,
    ...(amend ? ['--amend'] : []),
    ...(branch ? [`--base=${branch.base}`] : []),
  ];
  services.cli.runInTerminal(root, 'Gatepost override', ['override', id, ...flags]);
}
