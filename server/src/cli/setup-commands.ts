import type { Command } from 'commander';
import { BIN, openGate, say } from './context';

export function addSetupCommands(program: Command): void {
  const hook = program.command('hook').description('manage the git pre-commit hook');
  hook
    .command('install')
    .description('run `check --run` before every commit, keeping any hook that is there')
    .action(async () => {
      const { installHook } = await import('../workbench/hook');
      say(await installHook((await openGate()).repository, BIN));
    });
  hook
    .command('uninstall')
    .description('restore what was there before')
    .action(async () => {
      const { uninstallHook } = await import('../workbench/hook');
      say((await uninstallHook((await openGate()).repository)) ?? 'No Gatepost hook is installed.');
    });
}
