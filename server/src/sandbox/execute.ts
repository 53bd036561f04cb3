import { withoutGitVariables } from '../git/command';
import { withNodeOnPath } from './node-shim';
import { OutputCapture } from './output-capture';
import { GRACE_MS, IS_WINDOWS, killTree, send, startWatchdog } from './process-tree';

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
  /** The command has been started. */
  onStart?: (pid?: number) => void;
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

// pnpm installs before it runs anything if the lock file differs, which would rewrite the user's packages.
const NO_INSTALLING = {
  pnpm_config_verify_deps_before_run: 'false',
  npm_config_verify_deps_before_run: '',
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
    env: await withNodeOnPath({
      ...withoutGitVariables(),
      ...(!attached && NO_INSTALLING),
      ...execution.env,
    }),
    extendEnv: false,
    // A process group of its own, so that all of it can be ended.
    detached: !IS_WINDOWS,
    ...(input === undefined ? { stdin: attached ? 'inherit' : 'ignore' } : { input }),
    windowsHide: true,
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

  const endGroup = startWatchdog(child.pid);
  execution.onStart?.(child.pid);
  const result = await child;
  clearTimeout(timer);
  clearTimeout(lingering);
  signal?.removeEventListener('abort', cancel);
  await stopped?.done;
  endGroup();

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
