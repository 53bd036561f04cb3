import { Command, CommanderError } from 'commander';
import { Cancelled, errorCode, GateError, messageOf } from '../support/errors';
import { VERSION } from '../support/version';
import { addAuditCommand } from './audit-command';
import { complain, EXIT } from './context';
import { addGateCommands } from './gate-commands';
import { addTaskCommands } from './task-commands';
import { addSetupCommands } from './setup-commands';

export async function main(): Promise<void> {
  // `gatepost check | head` closes the pipe early, which is no failure.
  process.stdout.on('error', (error) => errorCode(error) === 'EPIPE' || complain(messageOf(error)));

  const program = new Command('gatepost')
    .description('Tells the truth about a commit before it is made.')
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride();
  addGateCommands(program);
  addAuditCommand(program);
  addSetupCommands(program);
  addTaskCommands(program);
  program
    .command('mcp')
    .description('serve the gate to coding agents over the Model Context Protocol, on stdio')
    .action(async () => (await import('../mcp/server')).startMcpServer());
  program
    .command('lsp')
    .description('start the language server')
    .option('--stdio', 'talk over standard input and output (the only transport)')
    .option('--clientProcessId <pid>', 'exit when this process does')
    .action(async () => (await import('../lsp/server')).startLanguageServer());

  // The exit code is set and the process left to end, so that piped output drains.
  // Left to guess, commander takes Electron's arguments to have no script among them.
  await program
    .parseAsync(process.argv, { from: 'node' })
    .catch((error: unknown) => (process.exitCode = exitCodeFor(error)));
}

function exitCodeFor(error: unknown): number {
  // Commander has printed its message. Its own code, 1, would read as "blocked".
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.cannotJudge;
  const isExpected = error instanceof GateError || error instanceof Cancelled;
  if (!isExpected && process.env.GATEPOST_DEBUG) console.error(error);
  complain(
    isExpected
      ? error.message
      : `${messageOf(error)}. This was not expected; set GATEPOST_DEBUG=1 to see where it arose.`,
  );
  return error instanceof Cancelled ? EXIT.interrupted : EXIT.cannotJudge;
}
