import * as vscode from 'vscode';
import { LSPErrorCodes } from 'vscode-languageclient/node';
import { CLIENT_COMMANDS } from '../../../server/src/protocol';
import type { Services } from '../services';
import { inert } from '../situation';
import { explain, open, override, showOutput } from './findings';
import { GateCommands } from './gate';
import { init, installHook, review } from './workbench';

export function registerCommands(services: Services): vscode.Disposable[] {
  const { server } = services;
  const gate = new GateCommands(services);
  const handlers: Record<string, (services: Services, argument: never) => unknown> = {
    [CLIENT_COMMANDS.run]: (_, target) => gate.run(target),
    'gatepost.rerun': (_, row) => gate.run(row),
    'gatepost.commit': (_, target) => gate.commit(target),
    'gatepost.stageAll': (_, target) => gate.stageAll(target),
    'gatepost.open': open,
    'gatepost.explain': explain,
    'gatepost.showOutput': showOutput,
    [CLIENT_COMMANDS.override]: override,
    'gatepost.installHook': installHook,
    'gatepost.init': init,
    'gatepost.review': review,
    'gatepost.toggleGutterMarks': toggleGutterMarks,
    'gatepost.showLog': () => server.log.show(),
    'gatepost.restart': () => server.restart().then(() => server.ready()),
  };
  return [
    gate,
    ...Object.entries(handlers).map(([name, handle]) =>
      vscode.commands.registerCommand(name, async (argument: never) => {
        try {
          await handle(services, argument);
        } catch (error) {
          const { message, code } = error as Error & { code?: unknown };
          if (error instanceof vscode.CancellationError || code === LSPErrorCodes.RequestCancelled)
            return;
          server.log.error(message);
          void vscode.window.showErrorMessage(inert(message));
        }
      }),
    ),
  ];
}

async function toggleGutterMarks(): Promise<void> {
  const settings = vscode.workspace.getConfiguration('gatepost');
  // Where the workspace sets it, a change to the user's setting would show nothing.
  const isGlobal = settings.inspect('gutterMarks')?.workspaceValue === undefined;
  await settings.update('gutterMarks', !settings.get('gutterMarks'), isGlobal);
}
