import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutGitVariables } from '../git/checkout';
import { OutputCapture } from './output-capture';

export interface Execution {
  /** A line for the system shell, or a program and its arguments. */
  command: string | readonly string[];
  cwd: string;
  timeoutSeconds?: number;
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Hands the command this process's input, and passes its output on as it comes. */
  attached?: boolean;
  signal?: AbortSignal;
  /** Redacted, in whole lines. */
  onOutput?: (text: string) => void;
  /** As it comes, uncut and unredacted: for an answer that is read and never stored. */
  onStdout?: (chunk: Buffer) => void;
}

export interface Outcome {
  startedAt: Date;
  durationMs: number;
  exitCode: number | null;
  /** Why there is no exit code. */
  error?: string;
  stdout: string;
  stderr: string;
}

const IS_WINDOWS = process.platform === 'win32';
const GRACE_MS = 1000;
// These are meant for this process. The first makes an editor act as Node, and breaks Electron tools.
const NOT_INHERITED = {
  ELECTRON_RUN_AS_NODE: undefined,
  GATEPOST_MESSAGE: undefined,
  GATEPOST_AMEND: undefined,
};

/** Runs a command to its end, and leaves none of its processes behind. A failure is an outcome. */
export async function execute(execution: Execution): Promise<Outcome> {
  const { execa } = await import('execa');
  const { command, cwd, signal, timeoutSeconds, attached, input } = execution;
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  const startedAt = new Date();
  const child = execa(program, args, {
    cwd,
    shell: typeof command === 'string',
    env: { ...withoutGitVariables(), ...NOT_INHERITED, ...execution.env },
    extendEnv: false,
    // A process group of its own, so that all of it can be ended.
    detached: !IS_WINDOWS,
    ...(input === undefined ? { stdin: attached ? 'inherit' : 'ignore' } : { input }),
    buffer: false,
    reject: false,
  });

  const [stdout, stderr] = (['stdout', 'stderr'] as const).map((name) => {
    const capture = new OutputCapture(execution.onOutput);
    child[name].on('data', (chunk: Buffer) => capture.write(chunk));
    if (attached) child[name].pipe(process[name], { end: false });
    return capture;
  }) as [OutputCapture, OutputCapture];
  if (execution.onStdout) child.stdout.on('data', execution.onStdout);

  let stopped: { reason: string; done: Promise<void> } | undefined;
  const stop = (reason: string): void => void (stopped ??= { reason, done: killTree(child.pid) });
  const cancel = (): void => stop('was cancelled');
  const timer =
    timeoutSeconds &&
    setTimeout(stop, timeoutSeconds * 1000, `timed out after ${timeoutSeconds} s`);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();

  // A background process that the command left would hold its pipes open for ever.
  let lingering: NodeJS.Timeout | undefined;
  child.once('exit', () => {
    clearTimeout(timer);
    lingering = setTimeout(() => {
      if (!IS_WINDOWS && child.pid) send([-child.pid], 'SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    }, 2 * GRACE_MS);
  });

  const watchdog = startWatchdog(child.pid);
  const result = await child;
  watchdog?.kill();
  clearTimeout(timer);
  clearTimeout(lingering);
  signal?.removeEventListener('abort', cancel);
  await stopped?.done;

  const exitCode = stopped || child.pid === undefined ? null : child.exitCode;
  const cause = result.signal
    ? `was ended by ${result.signal}`
    : `could not start (${result.code ?? 'unknown cause'})`;
  return {
    startedAt,
    durationMs: Math.round(result.durationMs),
    exitCode,
    error: exitCode === null ? (stopped?.reason ?? cause) : undefined,
    stdout: stdout.end(),
    stderr: stderr.end(),
  };
}

/** Ends the command's group if this process is killed outright: its input then closes. */
function startWatchdog(pid: number | undefined): ChildProcess | undefined {
  if (IS_WINDOWS || pid === undefined) return undefined;
  const script = `read _; kill -s KILL -- -${pid}`;
  return spawn('/bin/sh', ['-c', script], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => undefined);
}

async function killTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    const { execa } = await import('execa');
    await execa('taskkill', ['/pid', String(pid), '/T', '/F'], { reject: false });
    return;
  }
  // The group misses descendants that started a session of their own, as browsers do.
  const { default: pidtree } = await import('pidtree');
  const all = [-pid, ...(await pidtree(pid).catch(() => []))];
  send(all, 'SIGTERM');
  for (let waited = 0; waited < GRACE_MS && send(all, 0); waited += 20) await sleep(20);
  send(all, 'SIGKILL');
}

/** Whether any of the processes was there to receive the signal. */
export function send(pids: number[], signal: NodeJS.Signals | 0): boolean {
  const reached = pids.filter((pid) => {
    try {
      return process.kill(pid, signal);
    } catch {
      return false;
    }
  });
  return reached.length > 0;
}
