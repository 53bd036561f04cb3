import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

export const IS_WINDOWS = process.platform === 'win32';
export const GRACE_MS = 1000;

/**
 * Ends the command's group when the returned function is called, or this process is killed outright.
 * The watcher is nobody's child, since an editor kills its server together with all descendants.
 */
export function startWatchdog(pid: number | undefined): () => void {
  if (IS_WINDOWS || pid === undefined) return () => undefined;
  const { stdio } = spawn('/bin/sh', ['-c', `(read _ <&3 || kill -s KILL -- -${pid}) &`], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  }).on('error', () => undefined);
  const line = stdio[3] as Writable | undefined;
  line?.on('error', () => undefined);
  return () => {
    send([-pid], 'SIGKILL');
    line?.end('\n');
  };
}

/** Windows has no process groups. The full path holds on a PATH that lacks System32. */
export const taskkill = (pid: number, systemRoot = 'C:\\Windows'): [string, string[]] => [
  path.win32.join(systemRoot, 'System32', 'taskkill.exe'),
  ['/pid', String(pid), '/T', '/F'],
];

/** Ends a process and all that it started: politely, and after a moment by force. */
export async function killTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  if (IS_WINDOWS)
    return new Promise((resolve) =>
      execFile(...taskkill(pid, process.env.SystemRoot), { windowsHide: true }, () => resolve()),
    );
  // The group misses descendants that started a session of their own, as browsers do.
  const { default: pidtree } = await import('pidtree');
  const family = [pid, ...(await pidtree(pid).catch(() => []))];
  send([-pid, ...family], 'SIGTERM');
  for (let waited = 0; waited < GRACE_MS && family.some(isRunning); waited += 20) await sleep(20);
  send([-pid, ...family], 'SIGKILL');
}

/** A process that has ended takes signals until it is reaped, which in a container may be never. */
function isRunning(pid: number): boolean {
  try {
    return !/\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return send([pid], 0);
  }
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
