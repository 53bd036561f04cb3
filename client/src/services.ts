import type * as vscode from 'vscode';
import type { Cli } from './cli';
import type { Documents } from './documents';
import type { HistoryViews } from './history/view';
import type { Logs } from './logs';
import type { Panel } from './panel/panel';
import type { Runs } from './runs';
import type { Server } from './server';

/** What commands work with. */
export interface Services {
  context: vscode.ExtensionContext;
  cli: Cli;
  server: Server;
  panel: Panel;
  documents: Documents;
  runs: Runs;
  logs: Logs;
  histories: HistoryViews;
}
