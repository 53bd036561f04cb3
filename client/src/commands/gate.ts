import * as vscode from 'vscode';
import {
  CheckRequest,
  CLIENT_COMMANDS,
  type RepositoryState,
  RunRequest,
  StageRequest,
} from '../../../server/src/protocol';
import { sourceControlOf } from '../git/extension';
import { offerLiveRuns } from '../live-runs';
import type { Row } from '../panel/row';
import type { Services } from '../services';
import { inert, plural, unquoted } from '../situation';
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
  if (state.verdict === 'passed' && state.tests === 'passed') void offerLiveRuns(services);
  void offerToInstall(state);
  void offerSuite(services, state);
}

/** Runs the gate, and then the tests again on wrong versions of the changed lines. */
export async function testTheTests(services: Services, target: Target): Promise<void> {
  const { server, panel, runs } = services;
  const repository = await repositoryOf(services, target);
  const { root, name, mutation } = repository;
  const rerun = mutation && ['mutation'];
  await panel.reveal(root);
  const { state, unstagedTests = [] } = await runs.show(
    repository,
    (token) => server.ask(RunRequest, { root, rerun, mutate: true }, token),
    'Testing the tests',
  );
  void offerToInstall(state);
  const reason = whyNotMutated(state);
  if (reason) void vscode.window.showInformationMessage(inert(unquoted(`${name}: ${reason}`)));
  if (unstagedTests.length > 0 && !state.branch)
    offerToStage(services, state, unstagedTests).catch(({ message }: Error) =>
      vscode.window.showErrorMessage(inert(message)),
    );
}

async function offerToStage(
  { server }: Services,
  { root, name }: RepositoryState,
  paths: string[],
): Promise<void> {
  const more = paths.length > 1 ? ` and ${plural(paths.length - 1, 'more test file')}` : '';
  const notice = `${name}: your edits to ${paths[0]}${more} are not staged, so they did not run.`;
  if (!(await vscode.window.showWarningMessage(inert(notice), 'Stage and Test Again'))) return;
  await server.ask(StageRequest, { root, paths });
  await vscode.commands.executeCommand('gatepost.testTheTests', { root });
}

function whyNotMutated(state: RepositoryState): string | undefined {
  const { mutation, error, tests, verdict, findings } = state;
  if (mutation && mutation.killed + mutation.survived > 0) return undefined;
  if (error) return error;
  if (verdict === 'nothing_staged') return 'There is no change to test. Stage one.';
  if (tests === 'failed') return 'The tests must pass before they can be tested.';
  return (
    findings.find(({ code }) => code === 'mutation.unjudged')?.detail ??
    'The tests ran no changed JavaScript or TypeScript line that could be made wrong.'
  );
}

async function offerToInstall({ root, name, findings }: RepositoryState): Promise<void> {
  const { id, detail = '', install } = findings.find((finding) => finding.install) ?? {};
  if (
    install &&
    (await vscode.window.showWarningMessage(inert(unquoted(`${name}: ${detail}`)), install.command))
  )
    await vscode.commands.executeCommand(CLIENT_COMMANDS.install, { root, findingId: id });
}

/** Until it is answered, for each script of a repository. */
async function offerSuite(
  { cli, context, server }: Services,
  { root, name, findings }: RepositoryState,
): Promise<void> {
  const keyOf = (script: string): string => `suite ${root} ${script}`;
  const script = findings
    .map((finding) => finding.script)
    .find((one) => one && !context.workspaceState.get(keyOf(one)));
  if (!script) return;
  const question = inert(
    `${name}: ${script} runs other tests, and was left out. Run it in the gate too?`,
  );
  const answer = await vscode.window.showInformationMessage(question, 'Include', 'Leave Out');
  if (answer === 'Leave Out') await context.workspaceState.update(keyOf(script), true);
  if (answer !== 'Include') return;
  const said = await cli
    .run(root, ['init', `--suite=${script}`])
    .catch(({ message }: Error) => message);
  void vscode.window.showInformationMessage(inert(`${name}: ${said}`));
  await server.ask(CheckRequest, { root });
}

export async function stageAll(services: Services, target: Target): Promise<void> {
  const { root, name } = await repositoryOf(services, target);
  const state = await services.server.ask(StageRequest, { root });
  await (await sourceControlOf(root))?.status();
  if (state.verdict === 'nothing_staged') throw new Error(`${name} has no changes to stage.`);
}
