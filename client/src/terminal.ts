import { spawnSync } from 'node:child_process';
import readline from 'node:readline';

// The program of the terminal that `Cli.runInTerminal` opens. VS Code closes a terminal when its
// program ends, which would take an error message, and what the user typed, with it.
const encoded = Buffer.from(process.env.GATEPOST_ARGUMENTS ?? '', 'base64url');
const args = JSON.parse(encoded.toString()) as string[];

function attempt(): void {
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0) process.exit();
  const question = readline.createInterface({ input: process.stdin, output: process.stdout });
  question.question('\nPress Enter to try again, or Ctrl+C to close this terminal. ', () => {
    question.close();
    attempt();
  });
}
attempt();
