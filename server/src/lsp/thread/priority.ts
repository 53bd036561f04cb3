import { execFile } from 'node:child_process';
import os from 'node:os';
import { IS_WINDOWS } from '../../sandbox/process-tree';
import { attempt } from '../../support/files';

const LOW = os.constants.priority.PRIORITY_BELOW_NORMAL;

/** Lets a command, and all that it starts, give way to the user's own work. */
export function lowerPriority(pid: number): void {
  attempt(() => os.setPriority(pid, LOW));
  // A shell may have started its program already, and Node cannot reach a whole group.
  if (!IS_WINDOWS) execFile('renice', [String(LOW), '-g', String(pid)], () => undefined);
}
