import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Gate } from '../gate/gate';
import type { CheckOptions, ProgressEvent } from '../gate/judgement';
import type { OutsideRun } from '../protocol';
import { send } from '../sandbox/process-tree';
import { Cancelled, messageOf } from '../support/errors';
import { attempt, discard, readOwnJson, writeAtomically } from '../support/files';

// A hook tells an open editor of its run through a file, and is cancelled through another.

const POLL_MS = 200;

type Noted = OutsideRun & { pid: number };
type Controls = Pick<CheckOptions, 'signal' | 'onProgress'>;
type Conclude = (outcome: NonNullable<OutsideRun['result']>['outcome'], text: string) => void;

const runFile = (evidenceDir: string): string => path.join(evidenceDir, 'outside-run.json');
const cancelFile = (evidenceDir: string, id: string): string =>
  path.join(evidenceDir, `cancel-${id}`);

/** The latest run, unless it was killed before its result. */
export function outsideRun(evidenceDir: string): OutsideRun | undefined {
  const run = readOwnJson<Noted>(runFile(evidenceDir), ({ id }) => /^[\w-]+$/.test(id));
  return run?.result || (run && send([run.pid], 0)) ? run : undefined;
}

export function cancelOutsideRun(evidenceDir: string): void {
  const run = outsideRun(evidenceDir);
  if (run && !run.result) fs.writeFileSync(cancelFile(evidenceDir, run.id), '');
}

/** Shows `work` from its first command on. Without one, only what an agent was told is news: git shows its own. */
export async function inSight<T>(
  { repository: { evidenceDir } }: Gate,
  by: string,
  { signal, onProgress }: Controls,
  work: (controls: Controls, conclude: Conclude) => Promise<T>,
): Promise<T> {
  const run: Noted = { id: randomUUID(), pid: process.pid, by };
  const cancelled = new AbortController();
  const note = (news: Partial<OutsideRun>): void => {
    Object.assign(run, news);
    const shown = outsideRun(evidenceDir);
    if (!shown || shown.result || shown.id === run.id)
      attempt(() => writeAtomically(runFile(evidenceDir), JSON.stringify(run)));
  };
  const conclude: Conclude = (outcome, text) => {
    if (run.progress || outcome === 'sent_back' || outcome === 'not_passed')
      note({ result: { outcome, text } });
  };
  const follow = (event: ProgressEvent): void => {
    if (event.kind === 'started') note({ progress: event.name });
    if (event.kind === 'files') note({ progress: `${event.name}: ${event.text}` });
    onProgress?.(event);
  };
  const cancel = cancelFile(evidenceDir, run.id);
  const poll = setInterval(() => fs.existsSync(cancel) && cancelled.abort(), POLL_MS).unref();
  try {
    const either = AbortSignal.any([cancelled.signal, ...(signal ? [signal] : [])]);
    return await work({ signal: either, onProgress: follow }, conclude);
  } catch (error) {
    conclude('blocked', error instanceof Cancelled ? 'The run was cancelled.' : messageOf(error));
    throw error;
  } finally {
    clearInterval(poll);
    discard(cancel);
  }
}
