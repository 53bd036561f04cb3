import which from 'which';
import type { Gate } from '../gate/gate';
import { toPosix } from '../support/files';
import { quoteWord } from '../support/shell-words';

// The extension puts no command on the PATH, and its own path changes with every update. So files
// that a team shares say `git gatepost`, and an alias of this clone says where that is today.

const KEY = 'alias.gatepost';
const AS_NODE = 'ELECTRON_RUN_AS_NODE=1';

/** How git's shell starts `bin` with this very Node. */
export const launchLine = (bin: string): string =>
  [AS_NODE, ...[process.execPath, bin].map((file) => quoteWord(toPosix(file)))].join(' ');

/** Not by way of `npx`, which puts it there for one command. */
export const isOnPath = async (): Promise<boolean> =>
  !/^$|[/\\]_npx[/\\]/.test((await which('gatepost', { nothrow: true })) ?? '');

export const hasAlias = async ({ repository }: Gate): Promise<boolean> =>
  !!(await repository.config(KEY))?.startsWith(`!${AS_NODE} `);

/** With no `bin`, removes it. */
export async function setAlias({ repository }: Gate, bin?: string): Promise<void> {
  const change = bin ? [KEY, `!${launchLine(bin)}`] : ['--unset', KEY];
  await repository.git.run(['config', '--local', ...change]);
}
