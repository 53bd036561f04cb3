import path from 'node:path';
import { Option } from 'commander';
import type { ProgressEvent } from '../gate/judgement';
import { Gate } from '../gate/gate';
import { printable, printableLines } from '../render/escape';

export const EXIT = { passed: 0, blocked: 1, cannotJudge: 2, interrupted: 130 };

export const openGate = (): Promise<Gate> => Gate.open(process.cwd());

/** The script that this process was started from. */
export const BIN = path.join(__dirname, 'gatepost.js');

/** Prints text that may hold the user's own, so that no terminal obeys it. */
export const say = (text: string): void =>
  void process.stdout.write(`${printableLines(text).join('\n')}\n`);
export const complain = (text: string): void =>
  void process.stderr.write(`gatepost: ${printableLines(text).join('\n  ')}\n`);
export const sayJson = (value: unknown): void =>
  void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);

export const formatOption = (plain: string): Option =>
  new Option('--format <format>', 'how to print it').choices([plain, 'json']).default(plain);

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Turns the first interrupt into a cancellation, so that commands are ended and copies removed. */
export function untilInterrupted(also?: AbortSignal): AbortSignal {
  const controller = new AbortController();
  also?.addEventListener('abort', () => controller.abort());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => controller.abort());
  return controller.signal;
}

/** Only on a terminal: elsewhere the first line must be the verdict. */
export function showProgress(event: ProgressEvent): void {
  if (!process.stderr.isTTY) return;
  const lines =
    event.kind === 'started'
      ? [`Running ${printable(event.command)}`]
      : printableLines(event.text).map((line) => `  │ ${line}`);
  process.stderr.write(`${lines.join('\n')}\n`);
}

export function useColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !/^(0|false)$/.test(FORCE_COLOR) : process.stdout.isTTY && TERM !== 'dumb';
}
