import * as vscode from 'vscode';
import {
  CLIENT_COMMANDS,
  type RepositoryState,
  RunRequest,
  StageRequest,
} from '../../../server/src/protocol';
import { sourceControlOf } from '../git/extension';
import type { Row } from '../panel/rows';
import type { Services } from '../services';
import { inert, unquoted } from '../situation';
import { tick } from '../walkthrough';
import { repositoryOf, type Target } from './target';

export async function runGate(
  services: Services,
  target: (Target & Pick<Row, 'command'>) | undefined,
): Promise<void> {
  const { server, panel, runs } = services;
  const repository = await repositoryOf(services, target);
  const { root } = repository;
  const rerun = target?.command && [target.command.name];
  await panel.reveal(root);
  const { state } = await runs.show(repository, (token) =>
    server.ask(RunRequest, { root, rerun }, token),
  );
  if (state.commands.some(({ result }) => typeof result?.exitCode === 'number')) tick('ran');
  void offerToInstall(state);
}

async function offerToInstall({ root, name, findings }: RepositoryState): Promise<void> {
  const { id, detail = '', install } = findings.find((finding) => finding.install) ?? {};
  if (
    install &&
    (await vscode.window.showWarningMessage(inert(unquoted(`${name}: ${detail}`)), install.command))
  )
    await vscode.commands.executeCommand(CLIENT_COMMANDS.install, { root, findingId: id });
}

export async function stageAll(services: Services, target: Target): Promise<void> {
  const { root, name } = await repositoryOf(services, target);
  const state = await services.server.ask(StageRequest, { root });
  await (await sourceControlOf(root))?.status();
  if (state.verdict === 'nothing_staged') throw new Error(`${name} has no changes to stage.`);
}
