import { spawnSync } from 'node:child_process';

// The program of the terminal that `Cli.runInTerminal` opens. VS Code closes a terminal when its
// program ends, which would take an error message with it.
const args = JSON.parse(Buffer.from(process.argv[2] ?? '', 'base64url').toString()) as string[];
if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) {
  process.stdout.write('\nPress Enter to close this terminal.');
  process.stdin.once('data', () => process.exit());
}
