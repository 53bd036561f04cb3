import { Command } from 'commander';
import { Gate } from '../gate/gate';
import type { CheckOptions } from '../gate/judgement';
import { messageOf } from '../support/errors';

export async function main(): Promise<void> {
  const program = new Command('gatepost');
  program
    .command('check')
    .option('--worktree')
    .option('--base <ref>')
    .option('--strict')
    .option('--message <text>')
    .option('--format <format>')
    .action(async (flags: CheckOptions & { worktree?: boolean }) => {
      const gate = await Gate.open(process.cwd());
      const { report } = await gate.check({
        ...flags,
        target: flags.worktree ? 'worktree' : undefined,
      });
      console.log(JSON.stringify(report, null, 2));
      process.exitCode = report.passed ? 0 : 1;
    });
  program
    .command('lsp')
    .option('--stdio')
    .option('--clientProcessId <pid>')
    .action(async () => (await import('../lsp/server')).startLanguageServer());
  await program.parseAsync().catch((error: unknown) => {
    console.error(`gatepost: ${messageOf(error)}`);
    process.exitCode = 2;
  });
}
