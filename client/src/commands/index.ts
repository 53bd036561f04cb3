import * as vscode from 'vscode';
import { LSPErrorCodes } from 'vscode-languageclient/node';
import { CLIENT_COMMANDS } from '../../../server/src/protocol';
import { cancelLiveRuns } from '../live-runs';
import type { Row } from '../panel/row';
import type { Services } from '../services';
import { inert } from '../situation';
import { chooseBase, copySummary, openChanges, showBranch, showStaged } from './branch';
import { CommitCommand } from './commit';
import { declare } from './declare';
import { explain, install, open, override, showOutput } from './findings';
import { runGate, stageAll, testTheTests } from './gate';
import { audit, forbid } from './history';
import { init, installHook, review } from './workbench';

interface Manifest {
  contributes: { menus: { 'view/title': { command: string }[] } };
}

/** In the view's title and on its rows. On a row each has an id of its own, `gatepost.row.NAME`. */
const ALSO_ON_ROWS = [
  'runGate',
  'commit',
  'testTheTests',
  'showBranch',
  'showStaged',
  'copySummary',
];

export function registerCommands(services: Services): vscode.Disposable[] {
  const { server, context } = services;
  const { contributes } = context.extension.packageJSON as Manifest;
  // VS Code hands a command in a view's title the row that last had the focus, however long ago.
  const isMeant = (name: string, argument?: Partial<Row>): boolean =>
    !argument?.kind || !contributes.menus['view/title'].some(({ command }) => command === name);
  const commit = new CommitCommand(services);
  const handlers: Record<string, (services: Services, argument: never) => unknown> = {
    [CLIENT_COMMANDS.run]: runGate,
    'gatepost.rerun': runGate,
    'gatepost.testTheTests': testTheTests,
    'gatepost.commit': (_, target) => commit.run(target, false),
    'gatepost.amend': (_, target) => commit.run(target, true),
    'gatepost.stageAll': stageAll,
    'gatepost.showStaged': showStaged,
    'gatepost.showBranch': showBranch,
    'gatepost.chooseBase': chooseBase,
    'gatepost.copySummary': copySummary,
    'gatepost.openChanges': openChanges,
    'gatepost.showRunOutput': () => services.runs.output.show(true),
    'gatepost.cancelLiveRun': cancelLiveRuns,
    'gatepost.open': open,
    'gatepost.explain': explain,
    'gatepost.showOutput': showOutput,
    [CLIENT_COMMANDS.override]: override,
    [CLIENT_COMMANDS.install]: install,
    [CLIENT_COMMANDS.declare]: declare,
    'gatepost.installHook': installHook,
    'gatepost.init': init,
    'gatepost.audit': audit,
    'gatepost.forbid': forbid,
    'gatepost.review': review,
    'gatepost.toggleGutterMarks': toggleGutterMarks,
    'gatepost.showLog': () => server.log.show(),
    'gatepost.restart': () => server.restart().then(() => server.ready()),
  };
  for (const name of ALSO_ON_ROWS) handlers[`gatepost.row.${name}`] = handlers[`gatepost.${name}`]!;
  return Object.entries(handlers).map(([name, handle]) =>
    vscode.commands.registerCommand(name, async (argument: never) => {
      try {
        await handle(services, isMeant(name, argument) ? argument : (undefined as never));
      } catch (error) {
        const { message, code } = error as Error & { code?: unknown };
        if (error instanceof vscode.CancellationError || code === LSPErrorCodes.RequestCancelled)
          return;
        server.log.error(message);
        void vscode.window.showErrorMessage(inert(message));
      }
    }),
  );
}

async function toggleGutterMarks(): Promise<void> {
  const settings = vscode.workspace.getConfiguration('gatepost');
  // Where the workspace sets it, a change to the user's setting would show nothing.
  const isGlobal = settings.inspect('gutterMarks')?.workspaceValue === undefined;
  await settings.update('gutterMarks', !settings.get('gutterMarks'), isGlobal);
}
