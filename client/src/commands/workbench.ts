import * as vscode from 'vscode';
import { AGENT_TITLES, ReviewRequest } from '../../../server/src/protocol';
import type { Services } from '../services';
import { inert } from '../situation';
import { answered, repositoryOf, type Target } from './target';

const EXTRAS = [
  {
    label: 'Pre-commit hook',
    detail: 'Guards the built-in Commit button and git commit.',
    flag: '--hook',
  },
  { label: 'MCP entry', detail: 'Lets coding agents outside VS Code ask the gate.', flag: '--mcp' },
  { label: 'CI job', detail: 'Runs the gate on every pull request.', flag: '--ci' },
  ...Object.entries(AGENT_TITLES).map(([name, label]) => ({
    label,
    detail: 'Refuses to let this coding agent stop until its work passes the gate.',
    flag: `--agent=${name}`,
  })),
];

export async function installHook(services: Services, target: Target): Promise<void> {
  const { cli, documents } = services;
  const { root, name } = await repositoryOf(services, target);
  const said = await cli.run(root, ['hook', 'install']);
  // Lines to paste into a hook manager's file must be there to copy.
  if (said.includes('\n')) await documents.showText('gatepost hook install', said);
  else void vscode.window.showInformationMessage(inert(`${name}: ${said}`));
}

export async function init(services: Services, target: Target): Promise<void> {
  const { cli, documents } = services;
  const { root, name } = await repositoryOf(services, target);
  const extras = await vscode.window.showQuickPick(EXTRAS, {
    title: `Set up ${name}: a policy, starter rules and notes for agents`,
    placeHolder: 'Tick what to add as well. Nothing of yours is overwritten.',
    canPickMany: true,
  });
  const flags = answered(extras).map(({ flag }) => flag);
  await documents.showText('gatepost init', await cli.run(root, ['init', ...flags]));
}

export async function review(services: Services, target: Target): Promise<void> {
  const { server, documents } = services;
  const { root, name } = await repositoryOf(services, target);
  const location = vscode.ProgressLocation.Notification;
  const { markdown } = await vscode.window.withProgress(
    { location, title: inert(`Reviewing the change in ${name}`), cancellable: true },
    async (_, token) => {
      const result = await server.ask(ReviewRequest, { root }, token);
      const model = result.prompt && (await chooseModel());
      if (!result.prompt || !model) return result;
      const { text } = await model.sendRequest(
        [vscode.LanguageModelChatMessage.User(result.prompt)],
        { justification: 'Gatepost asks the model to score your change.' },
        token,
      );
      let answer = '';
      for await (const part of text) answer += part;
      return server.ask(ReviewRequest, { root, answer }, token);
    },
  );
  await documents.showMarkdown('Review', markdown);
}

/** The packet holds the diff, so it goes only where the user sends it. */
async function chooseModel(): Promise<vscode.LanguageModelChat | undefined> {
  const models = await vscode.lm.selectChatModels();
  if (models.length === 0) return undefined;
  const items = [
    ...models.map((model) => ({ label: model.name, description: model.vendor, model })),
    { label: 'Nobody', description: 'show me the packet', model: undefined },
  ];
  const title = 'Who should score the change? They get its diff.';
  return answered(await vscode.window.showQuickPick(items, { title })).model;
}
