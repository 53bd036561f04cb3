import path from 'node:path';
import { type Command, Option } from 'commander';
import { CODES } from '../findings/catalogue';
import type { CheckOptions } from '../gate/judgement';
import { explain } from '../render/explain';
import { listSome } from '../support/text';
import { check } from './check';
import { collect, complain, EXIT, openGate, say, showProgress, untilInterrupted } from './context';
import { RENDERERS, report } from './report';

type EvidenceFlags = Pick<
  CheckOptions,
  'base' | 'amend' | 'coverage' | 'baseCoverage' | 'assumeFresh'
>;

/** The flags that decide which change is meant, and by which reports. */
const withEvidenceFlags = (command: Command): Command =>
  command
    .addOption(
      new Option('--base <ref>', 'judge HEAD from its merge base with this ref').conflicts('amend'),
    )
    .option('--amend', "measure from HEAD's parent, as for `git commit --amend`")
    .option(
      '--coverage <file>',
      'a coverage report; repeat it to merge shards',
      (file, earlier?: string[]) => collect(path.resolve(file), earlier),
    )
    .option(
      '--base-coverage <file>',
      'a report of a full run on the base, to tell a regression',
      (file) => path.resolve(file),
    )
    .option(
      '--assume-fresh',
      'take reports to describe the files as they are, whatever their dates',
    );

export function addGateCommands(program: Command): void {
  const checkCommand = program
    .command('check')
    .description(
      'judge a change: exit 0 if it passes, 1 if it is blocked, 2 if it cannot be judged',
    )
    .addOption(
      new Option('--staged', 'judge the index (the default)').conflicts(['worktree', 'base']),
    )
    .addOption(
      new Option('--worktree', 'judge the working tree, untracked files included').conflicts(
        'base',
      ),
    );
  withEvidenceFlags(checkCommand)
    .option('--run', 'first run the tests and required commands on exactly that content')
    .option('--rerun', 'as --run, even where they have just passed')
    .option('--mutate', 'as --run, then see whether the tests notice wrong changed lines')
    .option('--strict', 'let every warning block')
    .option('--message <text>', 'the commit message, which may declare a break')
    .addOption(
      new Option(
        '--message-file <file>',
        'for a commit-msg hook: the file that holds the message',
      ).env('GATEPOST_MESSAGE_FILE'),
    )
    .addOption(
      new Option(
        '--message-later',
        'for a pre-commit hook: leave a break to the commit-msg hook, which can see it declared',
      ).env('GATEPOST_MESSAGE_LATER'),
    )
    .addOption(
      new Option('--format <format>', 'how to print the verdict')
        .choices(Object.keys(RENDERERS))
        .default('text'),
    )
    .option('--output <file>', 'write it to this file instead')
    .action(check);

  program
    .command('commit')
    .description('run `check --run`, then commit exactly the tree that passed')
    .requiredOption(
      '-m, --message <text>',
      'the commit message; repeat it for more paragraphs',
      collect,
    )
    .option('--amend', 'replace the last commit')
    .option('--strict', 'let every warning block')
    .action(async (flags: { message: string[]; amend?: boolean; strict?: boolean }) => {
      const options = {
        ...flags,
        message: flags.message.join('\n\n'),
        signal: untilInterrupted(),
        onProgress: showProgress,
      };
      const { judgement, commit } = await (await openGate()).commit(options);
      report(judgement);
      say(commit ? `\nCommitted ${commit.id.slice(0, 12)}.` : '\nNothing was committed.');
      if (commit?.stoppedAgain)
        complain(`Git went on, and has stopped again:\n${commit.stoppedAgain}`);
      if (commit?.alteredByHook.length)
        complain(
          `A git hook altered the commit after the gate passed it: ${listSome(commit.alteredByHook)}. Judge it with \`gatepost check --amend --run\`.`,
        );
    });

  program
    .command('run')
    .description('run a program on the working tree, and keep a feedback record of it')
    .option('--note <text>', 'what the run is for')
    .argument('<argv...>', 'the program and its arguments, after --')
    .passThroughOptions()
    .action(async (argv: string[], { note }: { note?: string }) => {
      const signal = untilInterrupted();
      const record = await (await openGate()).run(argv, { cwd: process.cwd(), note, signal });
      if (record.error) complain(`${record.command} ${record.error}, so it has no exit code.`);
      else if (!record.tree)
        complain(
          'The working tree changed during the run, so its record counts for no content. Run it again.',
        );
      process.exitCode = record.exit_code ?? (signal.aborted ? EXIT.interrupted : EXIT.cannotJudge);
    });

  withEvidenceFlags(program.command('override'))
    .description('lift one finding with a signed reason, and stage the record')
    .argument('<finding-id>', 'as `check` prints it')
    .requiredOption('--reason <text>', 'why the finding may stand')
    .option('--key <file>', "an SSH key; by default git's user.signingkey", (file) =>
      path.resolve(file),
    )
    .option('--create-key', 'where there is no key, create one without asking')
    .action(
      async (
        findingId: string,
        flags: EvidenceFlags & { reason: string; key?: string; createKey?: boolean },
      ) => {
        const mayCreateKey = async (file: string): Promise<boolean> =>
          flags.createKey ?? confirm(`There is no SSH key to sign with. Create ${file}?`);
        const { finding, signer, enrolled } = await (
          await openGate()
        ).override({ ...flags, findingId, mayCreateKey });
        if (enrolled)
          say(
            `No signers were listed, so this key is now enrolled for ${signer} in .gatepost/allowed_signers.`,
          );
        say(
          `Overrode ${finding.code} [${finding.id}] as ${signer}. The record is staged; commit it with the change.`,
        );
      },
    );

  program
    .command('explain')
    .description('say what a finding code means and what to do about it')
    .argument('[code]', 'such as fence.breaking; without one, all are listed')
    .action((text?: string) => {
      if (text === undefined) return say(CODES.join('\n'));
      const { code, severity, explanation, remedy } = explain(text);
      say(`${code} (default: ${severity})\n\n${explanation}\n\n${remedy}`);
    });
}

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  return /^y/i.test(answer.trim());
}
