import path from 'node:path';
import { Worker } from 'node:worker_threads';
import {
  CancellationToken,
  type MessageConnection,
  type RequestParam,
  type RequestType,
} from 'vscode-languageserver/node';
import type { ProgressEvent } from '../../gate/judgement';
import { Close, connect, Progress, Stop } from './messages';

const STOP_WAIT_MS = 1500;
// Just under 2 GB. From there on V8 lets garbage grow to four times what is alive, not twice.
const MOST_HEAP_MB = 2040;

/** The gates live in a thread of their own, so that the compiler never holds up a reply. */
export class EngineThread {
  private connection?: MessageConnection;
  private hasCrashed = false;

  constructor(
    private readonly onProgress: (event: ProgressEvent & { root: string }) => void,
    private readonly onCrash: (error: Error) => void,
  ) {
    process.once('exit', () => this.stop());
  }

  ask<Params, Result>(
    type: RequestType<Params, Result, void>,
    params: RequestParam<Params>,
    token: CancellationToken = CancellationToken.None,
  ): Promise<Result> {
    return (this.connection ??= this.start()).sendRequest(type, params, token);
  }

  forget(root: string): void {
    void this.connection?.sendNotification(Close, { root });
  }

  private start(): MessageConnection {
    const worker = new Worker(path.join(__dirname, 'gatepost.js'), {
      argv: ['lsp', '--stdio'],
      stdout: true,
      resourceLimits: this.hasCrashed ? {} : { maxOldGenerationSizeMb: MOST_HEAP_MB },
    });
    // The process's own stdout carries the protocol.
    worker.stdout.pipe(process.stderr, { end: false });
    const connection = connect(worker);
    connection.onNotification(Progress, this.onProgress);
    connection.listen();
    // Out of memory, say. Open requests fail, and the next one starts a thread with more.
    worker.on('error', this.onCrash).on('exit', () => {
      this.hasCrashed = true;
      this.connection = undefined;
      connection.dispose();
    });
    return connection;
  }

  /** Blocks, as an exit handler must: a test run would otherwise outlive the editor. */
  private stop(): void {
    if (!this.connection) return;
    const stopped = new Int32Array(new SharedArrayBuffer(4));
    void this.connection.sendNotification(Stop, { stopped });
    Atomics.wait(stopped, 0, 0, STOP_WAIT_MS);
  }
}
