import fs from 'node:fs';
import path from 'node:path';
import { type Command } from 'commander';
import type { Task } from '../policy/schemas';
import { printable } from '../render/escape';
import { GateError } from '../support/errors';
import { readBytes, relativeInside } from '../support/files';
import { decodeText } from '../support/text';
import { installBoardMerging, mergeBoardFiles } from '../workbench/board-merging';
import type { TaskTerms } from '../workbench/tasks';
import {
  BIN,
  collect,
  EXIT,
  formatOption,
  openGate,
  say,
  sayJson,
  showProgress,
  untilInterrupted,
} from './context';
import { report, writeOutput } from './report';

interface TermFlags {
  owner?: string;
  accept?: string[];
  allow?: string[];
  forbid?: string[];
  rollback?: string;
}

interface NoteFlags {
  assumption?: string[];
  blocker?: string[];
  resolve?: string[];
  touched?: string[];
  next?: string;
}

interface RecordFlags {
  base?: string;
  format: string;
}

const BASE_OPTION = [
  '--base <ref>',
  'describe all work since the merge base with this ref',
] as const;

const tasks = (): Promise<typeof import('../workbench/tasks')> => import('../workbench/tasks');

const withTerms = (command: Command): Command =>
  command
    .option('--owner <name>', 'who works on it')
    .option('--accept <command>', 'a shell command that must pass; repeatable', collect)
    .option(
      '--allow <glob>',
      'paths it may change, from the root; repeatable; by default all',
      collect,
    )
    .option('--forbid <glob>', 'paths it must not change; repeatable', collect)
    .option('--rollback <text>', 'how to undo the work');

const termsOf = ({ owner, accept, allow, forbid, rollback }: TermFlags): TaskTerms => ({
  owner,
  acceptance: accept,
  allowed_files: allow,
  forbidden_files: forbid,
  rollback_plan: rollback,
});

const row = ({ id, status, goal, owner }: Task): string =>
  printable(`${id}  ${status.padEnd(11)}  ${goal}${owner ? `  (${owner})` : ''}`);

export function addTaskCommands(program: Command): void {
  const task = program
    .command('task')
    .description('keep the task board, the scope contract and the state')
    .hook('postAction', async (_, command) => {
      if (['list', 'merge'].includes(command.name())) return;
      // Git's config may be locked by another such command. The task is written all the same.
      await installBoardMerging(await openGate(), BIN).catch(() => undefined);
    });

  task
    .command('merge', { hidden: true })
    .description("merge the board, as git's driver")
    .arguments('<base> <ours> <theirs>')
    .action(mergeBoardFiles);

  withTerms(
    task
      .command('add')
      .description('put a task on the board')
      .argument('<goal>', 'what it is to achieve'),
  )
    .option('--id <id>', 'by default the next T-number')
    .action(async (goal: string, flags: TermFlags & { id?: string }) => {
      const { id } = await (
        await tasks()
      ).addTask(await openGate(), goal, { ...termsOf(flags), id: flags.id });
      say(`Added ${id}. Start it with \`gatepost task start ${id}\`.`);
    });

  task
    .command('list')
    .description('show the board')
    .addOption(formatOption('text'))
    .action(async ({ format }: { format: string }) => {
      const board = (await (await tasks()).standing(await openGate())).tasks;
      if (format === 'json') sayJson({ schema_version: 1, tasks: board });
      else
        say(
          board.map(row).join('\n') || 'There are no tasks. Add one with `gatepost task add GOAL`.',
        );
    });

  withTerms(
    task
      .command('start')
      .description("write and stage a task's contract, and note the starting commit")
      .argument('<id>'),
  )
    .option('--from <ref>', 'measure the task from this commit, as after a merge')
    .action(async (id: string, flags: TermFlags & { from?: string }) => {
      const contract = await (
        await tasks()
      ).startTask(await openGate(), id, termsOf(flags), flags.from);
      const { task_id, allowed_files: allowed, forbidden_files: forbidden } = contract;
      const except = forbidden.length > 0 ? `, but not ${forbidden.join(', ')}` : '';
      say(
        `Started ${task_id}. It may change ${allowed.join(', ')}${except}; its contract, .gatepost/scope.json, is staged.`,
      );
    });

  task
    .command('remove')
    .description('take a task off the board')
    .argument('<id>')
    .action(async (id: string) => {
      const removed = await (await tasks()).removeTask(await openGate(), id);
      say(printable(`Removed ${removed.id}: ${removed.goal}`));
    });

  task
    .command('note')
    .description(
      'keep where the work stands; the files changed since the start are added by themselves',
    )
    .option('--assumption <text>', 'something taken for granted; repeatable', collect)
    .option('--blocker <text>', 'something in the way; repeatable', collect)
    .option('--resolve <text>', 'a blocker that no longer holds; repeatable', collect)
    .option('--touched <file>', 'a further file that the work concerns; repeatable', collect)
    .option('--next <text>', 'the next action')
    .action(async (flags: NoteFlags) => {
      const gate = await openGate();
      const touched_files = flags.touched?.map(
        (file) => relativeInside(gate.root, path.resolve(file)) ?? file,
      );
      const note = {
        touched_files,
        assumptions: flags.assumption,
        blockers: flags.blocker,
        resolved_blockers: flags.resolve,
        next_action: flags.next,
      };
      sayJson(await (await tasks()).noteState(gate, note));
    });

  task
    .command('block')
    .description('set a task aside')
    .argument('[id]', 'by default the task in progress')
    .requiredOption('--reason <text>', 'what is in the way')
    .action(async (id: string | undefined, { reason }: { reason: string }) => {
      const blocked = await (await tasks()).blockTask(await openGate(), id, reason);
      say(`${blocked.id} is blocked. Its contract holds until a task is started.`);
    });

  task
    .command('done')
    .description(
      'run the gate on everything since the starting commit and, if it passes, retire the contract',
    )
    .argument('[id]', 'by default the task in progress')
    .option(
      '--message <text>',
      'the message for what is still to be committed, which may declare a break',
    )
    .action(async (id: string | undefined, flags: { message?: string }) => {
      const options = { ...flags, signal: untilInterrupted(), onProgress: showProgress };
      const { task: finished, judgement } = await (
        await import('../workbench/finish-task')
      ).finishTask(await openGate(), id, options);
      report(judgement);
      const what =
        judgement.change.kind === 'worktree'
          ? 'the working tree, with its unstaged and untracked files'
          : 'the work since its start';
      say(
        judgement.report.passed
          ? `\n${finished.id} is done. Commit the staged changes to record that.`
          : `\n${finished.id} is not done: the gate blocks ${what}. If other work came in through a merge, see \`gatepost task start --from\`.`,
      );
    });

  addReviewCommands(program);
}

function addReviewCommands(program: Command): void {
  program
    .command('review')
    .description('have the work scored; advice only. Exit 1 on a hard fail')
    .option(
      '--answer <file>',
      "read a reviewer's JSON scores from this file, or - for standard input",
    )
    .option(...BASE_OPTION)
    .addOption(formatOption('markdown'))
    .action(async ({ answer, base, format }: RecordFlags & { answer?: string }) => {
      const { packetMarkdown, readAnswer, reviewMarkdown, reviewPacket, scoreWithCommand } =
        await import('../workbench/review');
      let review = answer === undefined ? undefined : readAnswer(readInput(answer));
      let unstaged: string[] = [];
      if (!review) {
        const gate = await openGate();
        const { packet, scorer } = await reviewPacket(gate, base);
        unstaged = packet.unstaged_files;
        if (!scorer)
          return format === 'json'
            ? sayJson({ result: 'unscored', packet })
            : say(packetMarkdown(packet));
        review = await scoreWithCommand(gate.root, scorer, packet, untilInterrupted());
      }
      if (format === 'json') sayJson({ ...review, unstaged_files: unstaged });
      else say(reviewMarkdown(review, unstaged));
      process.exitCode = review.result === 'hard_fail' ? EXIT.blocked : EXIT.passed;
    });

  program
    .command('handoff')
    .description('print what the next person or agent needs to carry on')
    .option('--next <text>', 'the next action, in place of the noted one')
    .option(...BASE_OPTION)
    .addOption(formatOption('markdown'))
    .option('--output <file>', 'write it to this file instead')
    .action(
      async ({ next, base, format, output }: RecordFlags & { next?: string; output?: string }) => {
        const { handOff, handoffMarkdown } = await import('../workbench/handoff');
        const handoff = await handOff(await openGate(), next, base);
        const text =
          format === 'json' ? `${JSON.stringify(handoff, null, 2)}\n` : handoffMarkdown(handoff);
        if (output !== undefined) writeOutput(output, text);
        else if (format === 'json') sayJson(handoff);
        else say(text);
      },
    );
}

function readInput(file: string): string {
  const bytes = file === '-' ? fs.readFileSync(0) : readBytes(file);
  if (!bytes) throw new GateError(`There is no file ${file}. Check the path given to --answer.`);
  return decodeText(bytes);
}
