import * as vscode from 'vscode';
import { Cli } from './cli';
import { registerCommands } from './commands';
import { Documents } from './documents';
import { followSourceControl } from './git/follow';
import { HistoryViews } from './history/view';
import { offerHookOnce, refreshHooks } from './hooks';
import { showLiveRuns } from './live-runs';
import { Logs } from './logs';
import { Marks } from './marks';
import { registerMcpServers } from './mcp';
import { showOutsideRuns } from './outside-runs';
import { Panel } from './panel/panel';
import { Runs } from './runs';
import { Server } from './server';
import type { Services } from './services';
import { StatusBar } from './status-bar';
import { tickAgainWhenShown, tickOnFirstFence } from './walkthrough';

let running: Server | undefined;

/** Returns its parts only to the editor tests. There is no API for other extensions. */
export function activate(context: vscode.ExtensionContext): object | undefined {
  const cli = new Cli(context);
  const server = (running = new Server(cli, context.workspaceState));
  const panel = new Panel(server);
  const documents = new Documents(context.workspaceState);
  const statusBar = new StatusBar(server);
  const marks = new Marks(server);
  const runs = new Runs(server);
  const logs = new Logs(server, documents);
  const histories = new HistoryViews(server, context.extensionUri);
  const services: Services = { context, cli, server, panel, documents, runs, logs, histories };
  const mcp = registerMcpServers(services);

  context.subscriptions.push(
    panel,
    documents,
    statusBar,
    marks,
    runs,
    logs,
    histories,
    mcp,
    followSourceControl(server),
    tickOnFirstFence(),
    tickAgainWhenShown(),
    offerHookOnce(services),
    refreshHooks(services),
    showOutsideRuns(services),
    showLiveRuns(services),
    ...registerCommands(services),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.start()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.start()),
  );
  void server.start();

  const isTest = context.extensionMode === vscode.ExtensionMode.Test;
  return isTest ? { ...services, statusBar, marks, mcp } : undefined;
}

export const deactivate = (): Promise<void> | undefined => running?.stop();
