import type { ServerContext } from '@modelcontextprotocol/server';
import type { ProgressEvent } from '../gate/judgement';

const LEAST_GAP_MS = 500;
// Clients give up after a minute without a word, and a test run may be silent for longer.
const HEARTBEAT_MS = 5000;

/** Tells the client how `work` is going, if it asked to be told. */
export async function withProgress<T>(
  { mcpReq }: ServerContext,
  work: (onProgress?: (event: ProgressEvent) => void) => Promise<T>,
): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work();
  let [progress, lastTime, message] = [0, 0, 'Judging the change'];
  const send = (): void => {
    lastTime = Date.now();
    heartbeat.refresh();
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
  const heartbeat = setInterval(send, HEARTBEAT_MS);
  try {
    return await work((event) => {
      message =
        event.kind === 'started'
          ? `Running ${event.name}`
          : `${event.name}: ${event.text.trim().split('\n').at(-1)?.slice(0, 200)}`;
      if (event.kind === 'started' || Date.now() - lastTime >= LEAST_GAP_MS) send();
    });
  } finally {
    clearInterval(heartbeat);
  }
}
