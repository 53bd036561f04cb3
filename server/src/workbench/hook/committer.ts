import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import type { Gate } from '../../gate/gate';
import { IS_WINDOWS, send } from '../../sandbox/process-tree';
import { once } from '../../support/once';

// What a hook can find out about the `git commit` that runs it.

interface Ancestor {
  pid: number;
  parent: number;
  words: string[];
}

/** Git sets both for the hooks of a commit. */
export const isInHook = (): boolean =>
  process.env.GIT_INDEX_FILE !== undefined && process.env.GIT_AUTHOR_DATE !== undefined;

function describe(pid: number): Ancestor {
  if (process.platform === 'linux') {
    const read = (name: string): string => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
    const parent = Number(/^PPid:\s*(\d+)/m.exec(read('status'))?.[1]);
    return { pid, parent, words: read('cmdline').split('\0') };
  }
  const row = execFileSync('ps', ['-ww', '-o', 'ppid=,args=', '-p', String(pid)], {
    stdio: 'pipe',
  });
  const [parent, ...words] = row.toString().trim().split(/\s+/);
  return { pid, parent: Number(parent), words };
}

/** Undefined on Windows, and wherever else the system will not tell. */
const gitProcess = once((): Ancestor | undefined => {
  try {
    for (let pid = process.ppid; pid > 1 && !IS_WINDOWS;) {
      const ancestor = describe(pid);
      const git = ancestor.words.findIndex((word) => /(^|\/)git$/.test(word));
      if (git >= 0 && ancestor.words.includes('commit', git)) return ancestor;
      pid = ancestor.parent;
    }
  } catch {
    // The date alone has to do.
  }
  return undefined;
});

/**
 * An amend keeps HEAD's author date, which git hands to the hook. So does a commit made in the
 * same second, and `--reset-author` does not: git's own arguments settle those.
 */
export async function isAmending({ repository }: Gate): Promise<boolean> {
  const words = gitProcess()?.words;
  if (words && !words.some((word) => /^--am(e|en|end)?$/.test(word))) return false;
  if (words?.some((word) => /^--(reset-author|date)/.test(word))) return true;
  const log = ['log', '-1', '--ignore-missing', '--no-show-signature', '--date=raw'];
  const date = await repository.git.run([...log, '--format=@%ad', 'HEAD', '--']);
  return date.trim() === process.env.GIT_AUTHOR_DATE;
}

/** Aborts when git, or the window that started it, is gone: nobody waits for the tests any more. */
export function untilAbandoned(): AbortSignal {
  const controller = new AbortController();
  const git = gitProcess();
  const waiting = [process.ppid, git?.pid ?? 0, git?.parent ?? 0].filter(
    (pid) => pid > 1 && send([pid], 0),
  );
  setInterval(() => waiting.every((pid) => send([pid], 0)) || controller.abort(), 500).unref();
  return controller.signal;
}
