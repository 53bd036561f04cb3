import path from 'node:path';
import { Option } from 'commander';
import type { ProgressEvent } from '../gate/judgement';
import { Gate } from '../gate/gate';
import { inertInLogs, printable, printableLines } from '../render/escape';

export const EXIT = { passed: 0, blocked: 1, cannotJudge: 2, interrupted: 130 };

export const openGate = (): Promise<Gate> => Gate.open(process.cwd());

/** The script that this process was started from. */
export const BIN = path.join(__dirname, 'gatepost.js');

const inertLines = (text: string): string[] => printableLines(text).map(inertInLogs);
/** The same value, with nothing in it that a CI runner takes for a command. */
export const inertJson = (json: string): string => json.replace(/##(?=(vso)?\[)/g, '#\\u0023');

/** Prints text that may hold the user's own, so that no terminal or CI runner obeys it. */
export const say = (text: string): void =>
  void process.stdout.write(`${inertLines(text).join('\n')}\n`);
export const complain = (text: string): void =>
  void process.stderr.write(`gatepost: ${inertLines(text).join('\n  ')}\n`);
export const sayJson = (value: unknown): void =>
  void process.stdout.write(`${inertJson(JSON.stringify(value, null, 2))}\n`);

export const formatOption = (plain: string): Option =>
  new Option('--format <format>', 'how to print it').choices([plain, 'json']).default(plain);

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The first interrupt cancels, so that commands are ended and copies removed. The second exits. */
export function untilInterrupted(also?: AbortSignal): AbortSignal {
  const controller = new AbortController();
  also?.addEventListener('abort', () => controller.abort());
  let isInterrupted = false;
  // With no listener left a signal would end the process at once, and no exit handler would run.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => {
      if (isInterrupted) process.exit(EXIT.interrupted);
      isInterrupted = true;
      controller.abort();
    });
  return controller.signal;
}

/** Only on a terminal: elsewhere the first line must be the verdict. */
export function showProgress(event: ProgressEvent): void {
  if (!process.stderr.isTTY) return;
  const lines =
    event.kind === 'started'
      ? [`Running ${printable(event.command)}`]
      : printableLines(event.text).map((line) => `  │ ${line}`);
  process.stderr.write(`${lines.map(inertInLogs).join('\n')}\n`);
}

export function useColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !/^(0|false)$/.test(FORCE_COLOR) : process.stdout.isTTY && TERM !== 'dumb';
}
