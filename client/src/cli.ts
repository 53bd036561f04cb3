import { execFile } from 'node:child_process';
import * as vscode from 'vscode';

/** The bundled `gatepost` command, run by VS Code's own Node and never through a shell. */
export class Cli {
  readonly node = process.execPath;
  readonly env = { ELECTRON_RUN_AS_NODE: '1' };
  readonly fullEnv = { ...process.env, ...this.env };
  readonly bin: string;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.bin = context.asAbsolutePath('dist/gatepost.js');
  }

  /** What it printed. Rejects with its own message. */
  run(root: string, args: string[]): Promise<string> {
    const options = { cwd: vscode.Uri.parse(root).fsPath, env: this.fullEnv };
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
    const terminal = vscode.window.createTerminal({
      name,
      cwd: vscode.Uri.parse(root),
      env: this.env,
      isTransient: true,
      shellPath: this.node,
      // Encoded, because VS Code may expand `${…}` in a terminal's arguments.
      shellArgs: [
        this.context.asAbsolutePath('dist/terminal.js'),
        Buffer.from(JSON.stringify([this.bin, ...args])).toString('base64url'),
      ],
    });
    terminal.show();
  }
}
