import { execFile, execFileSync } from 'node:child_process';
import { simpleGit } from 'simple-git';
import { errorCode, GateError, messageOf } from '../support/errors';

export interface GitOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Exit codes, beside 0, that are an answer and not a failure. */
  allow?: number[];
  onSpawn?: (pid: number | undefined) => void;
}

const MOST_OUTPUT = 1 << 30;

/** The environment for a program that works elsewhere: no `GIT_*`, and nothing meant for this process alone. */
export const withoutGitVariables = (): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(process.env).map(([name, value]) => [
      name,
      /^(GIT_|GATEPOST_(MESSAGE|AMEND))/i.test(name) ? undefined : value,
    ]),
  );

/** Runs git in one folder, with the caller's `GIT_*` variables: a hook depends on them. */
export class GitCommand {
  constructor(
    private readonly folder: string,
    private readonly env?: NodeJS.ProcessEnv,
  ) {}

  /** For commands that always print. */
  async ask(...args: string[]): Promise<string> {
    const allowEnvironment = Object.keys(process.env).filter((name) => name.startsWith('GIT_'));
    try {
      return await simpleGit({
        baseDir: this.folder,
        allowEnvironment,
        // `git -c … commit` hands its settings to the hook in the environment.
        allowConfig: ['*'],
        unsafe: { allowUnsafeConfigEnvCount: true },
        // The default gives up 50 ms after the exit, which can cut a long listing short.
        completion: { onExit: false },
      }).raw(args);
    } catch (error) {
      throw failure(args, error, messageOf(error));
    }
  }

  /** For the rest: simple-git waits 50 ms after a silent command, and hides its exit code. */
  run(args: string[], options: GitOptions = {}): Promise<string> {
    return new Promise((resolve, reject) => {
      const child = execFile('git', args, this.spawnOptions(options), (error, stdout, stderr) => {
        if (!error || options.allow?.includes(Number(error.code))) resolve(stdout);
        else reject(failure(args, error, stderr || stdout));
      });
      options.onSpawn?.(child.pid);
      // Git may exit before it reads its input; the exit code tells why.
      child.stdin?.on('error', () => undefined).end(options.input);
    });
  }

  /** The compiler reads files synchronously, so fetching blobs has to be synchronous too. */
  runSync(args: string[], input: string): Buffer {
    try {
      return execFileSync('git', args, { ...this.spawnOptions({}), input, stdio: 'pipe' });
    } catch (error) {
      throw failure(args, error, messageOf(error));
    }
  }

  private spawnOptions({ env }: GitOptions): {
    cwd: string;
    env: NodeJS.ProcessEnv;
    maxBuffer: number;
    windowsHide: boolean;
  } {
    return {
      cwd: this.folder,
      env: { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...this.env, ...env },
      maxBuffer: MOST_OUTPUT,
      windowsHide: true,
    };
  }
}

/** Git ran and refused. `said` is its own account. */
export class GitRefusal extends GateError {
  constructor(
    command: string,
    readonly said: string,
  ) {
    super(`git ${command} failed: ${said}`);
  }
}

function failure(args: string[], error: unknown, output: string): GateError {
  if (errorCode(error) === 'ENOENT' || /spawn git ENOENT/.test(output))
    return new GateError('Git was not found. Install git 2.34 or later, and put it on the PATH.');
  const command = args.find((arg) => /^[a-z][a-z-]+$/.test(arg)) ?? '';
  return new GitRefusal(command, output.trim() || messageOf(error));
}

export const splitNul = (output: string): string[] => output.split('\0').slice(0, -1);
