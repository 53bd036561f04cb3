import { execFile } from 'node:child_process';
import * as vscode from 'vscode';
import { terminalProgram, withOnPath } from './programs';

/** The bundled `gatepost` command, run by VS Code's own Node: it needs nothing on the PATH. */
export class Cli {
  readonly node = process.execPath;
  /** What it needs beside the editor's own variables. */
  readonly env: Record<string, string> = { ELECTRON_RUN_AS_NODE: '1' };
  readonly fullEnv = { ...process.env, ...this.env };
  readonly bin: string;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.bin = context.asAbsolutePath('dist/gatepost.js');
  }

  /** VS Code also finds a git that is not on the PATH: by `git.path`, or in the usual places. */
  useGit(git: string): void {
    Object.assign(this.fullEnv, Object.assign(this.env, withOnPath(this.fullEnv, git)));
  }

  /** What it printed. Rejects with its own message. */
  run(root: string, args: string[]): Promise<string> {
    const options = { cwd: vscode.Uri.parse(root).fsPath, env: this.fullEnv, windowsHide: true };
    return new Promise((resolve, reject) => {
      execFile(this.node, [this.bin, ...args], options, (error, stdout, stderr) =>
        error
          ? reject(new Error(stderr.trim().replace(/^gatepost: /, '') || error.message))
          : resolve(stdout.trim()),
      );
    });
  }

  /** For a command that may ask for a passphrase or a touch. */
  runInTerminal(root: string, name: string, args: string[]): void {
    const script = this.context.asAbsolutePath('dist/terminal.js');
    const { env, ...shell } = terminalProgram(this.node, script, [this.bin, ...args]);
    const cwd = vscode.Uri.parse(root);
    vscode.window
      .createTerminal({ ...shell, name, cwd, env: { ...this.env, ...env }, isTransient: true })
      .show();
  }
}
