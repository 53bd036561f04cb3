import { type Command, InvalidArgumentError, Option } from 'commander';
import { printable } from '../render/escape';
import { AGENT_NAMES, type AgentName } from '../workbench/agents/agents';
import type { InitOptions } from '../workbench/setup';
import {
  BIN,
  collect,
  EXIT,
  formatOption,
  openGate,
  say,
  sayJson,
  untilInterrupted,
} from './context';

function addAgent(name: string, earlier: AgentName[] = []): AgentName[] {
  const agent = AGENT_NAMES.find((known) => known === name.toLowerCase());
  if (!agent) throw new InvalidArgumentError(`Choose from ${AGENT_NAMES.join(', ')}.`);
  return [...earlier, agent];
}

export function addSetupCommands(program: Command): void {
  const hook = program.command('hook').description('manage the git hooks that run the gate');
  hook
    .command('install')
    .description('run `check --run` before every commit, keeping any hook that is there')
    .action(async () => {
      const { installHook } = await import('../workbench/hook');
      say(await installHook(await openGate(), BIN));
    });
  hook
    .command('refresh')
    .description('mend an installed hook whose Gatepost or Node has moved')
    .action(async () => (await import('../workbench/hook')).refreshHook(await openGate(), BIN));
  hook
    .command('uninstall')
    .description('restore what was there before')
    .action(async () => {
      const { uninstallHook } = await import('../workbench/hook');
      say((await uninstallHook(await openGate())) ?? 'No Gatepost hook is installed.');
    });

  program
    .command('init')
    .description(
      'set the repository up: a policy, starter rules, and instructions for coding agents',
    )
    .option('--hook', 'also install the pre-commit hook')
    .option('--mcp', 'also add the MCP server to .mcp.json')
    .option('--ci', 'also add a GitHub Actions workflow')
    .option(
      '--agent <name>',
      `also judge each turn of a coding agent: ${AGENT_NAMES.join(', ')}; repeatable`,
      addAgent,
    )
    .addOption(
      new Option('--suite <script>', 'only add a further test script to the policy; repeatable')
        .argParser(collect)
        .conflicts(['hook', 'mcp', 'ci', 'agent']),
    )
    .option('--dry-run', 'say what would change, and change nothing')
    .action(async (flags: Omit<InitOptions, 'bin'>) => {
      const { init } = await import('../workbench/setup');
      say((await init(await openGate(), { ...flags, bin: BIN })).join('\n'));
    });

  // launch/bin.ts answers the moment `shell` itself.
  program
    .command('agent-hook')
    .description('answer a coding agent, on stdin and stdout; `init --agent` writes the calls')
    .argument('[call...]', 'the agent, and the moment: start, shell or stop')
    .action(async (args: string[]) => {
      const { answerCall } = await import('../workbench/agents/call');
      const { answerTurn } = await import('../workbench/agents/turn');
      await answerCall(args, (call) => answerTurn(call, untilInterrupted()));
    });

  program
    .command('uninstall')
    .description('remove what `init` added, and the hook; tasks, state and overrides stay')
    .option('--dry-run', 'say what would change, and change nothing')
    .action(async ({ dryRun }: { dryRun?: boolean }) => {
      const { uninstall } = await import('../workbench/setup');
      say((await uninstall(await openGate(), dryRun)).join('\n'));
    });

  program
    .command('doctor')
    .description('probe the set-up, offline. Exit 1 if something would stop the gate from working')
    .addOption(formatOption('text'))
    .action(async ({ format }: { format: string }) => {
      const { diagnose } = await import('../workbench/doctor');
      const probes = await diagnose(process.cwd());
      const ok = probes.every(({ status }) => status !== 'block');
      const lines = probes.flatMap(({ name, status, detail, remedy }) => [
        `${status.padEnd(5)}  ${name.padEnd(12)}  ${detail
          .split('\n')
          .map(printable)
          .join(`\n${' '.repeat(21)}`)}`,
        ...(remedy ? [`${' '.repeat(21)}${printable(remedy)}`] : []),
      ]);
      if (format === 'json') sayJson({ schema_version: 1, ok, probes });
      else say(lines.join('\n'));
      process.exitCode = ok ? EXIT.passed : EXIT.blocked;
    });
}
