import type { MessagePort } from 'node:worker_threads';
import { type CancellationToken, LSPErrorCodes, ResponseError } from 'vscode-languageserver/node';
import { Gate } from '../../gate/gate';
import { Cancelled, GateError, messageOf } from '../../support/errors';
import { hookStatus } from '../../workbench/hook';
import { Analyst } from './analyst';
import * as messages from './messages';

const CANCEL_POLL_MS = 100;

/** The far end of `EngineThread`. */
export function serveEngine(port: MessagePort): void {
  const connection = messages.connect(port);
  const analysts = new Map<string, Analyst>();
  const runs = new Map<AbortController, Promise<unknown>>();

  const open = async (folder: string): Promise<Analyst> => {
    const known = analysts.get(folder);
    if (known) return known;
    const gate = await Gate.open(folder);
    const { root } = gate.repository;
    if (!analysts.has(root)) analysts.set(root, new Analyst(gate));
    return analysts.get(root)!;
  };
  const at =
    <Params extends { root: string }, Result>(
      handle: (analyst: Analyst, params: Params, token: CancellationToken) => Promise<Result>,
    ) =>
    (params: Params, token: CancellationToken): Promise<Result> =>
      open(params.root)
        .then((analyst) => handle(analyst, params, token))
        .catch(refuse);

  connection.onRequest(messages.Open, async ({ folder }) => {
    const { repository } = (await open(folder).catch(refuse)).gate;
    const { root, gitDir, commonDir, indexFile, evidenceDir } = repository;
    return { root, gitDir, commonDir, indexFile, evidenceDir };
  });
  connection.onNotification(messages.Close, ({ root }) => void analysts.delete(root));
  connection.onRequest(
    messages.Analyse,
    at((analyst, pass, token) =>
      analyst.analyse(pass, () => {
        if (token.isCancellationRequested) throw new Cancelled();
      }),
    ),
  );
  connection.onRequest(
    messages.RunGate,
    at((analyst, run, token) => {
      const controller = new AbortController();
      // A token in shared memory raises no event.
      const poll = setInterval(
        () => token.isCancellationRequested && controller.abort(),
        CANCEL_POLL_MS,
      );
      const outcome = analyst.run(run, {
        signal: controller.signal,
        checkpoint: () => {
          if (token.isCancellationRequested) throw new Cancelled();
        },
        onProgress: (event) =>
          void connection.sendNotification(messages.Progress, { ...event, root: run.root }),
      });
      runs.set(controller, outcome);
      return outcome.finally(() => {
        clearInterval(poll);
        runs.delete(controller);
      });
    }),
  );
  connection.onRequest(
    messages.Stage,
    at(({ gate }, { paths }) => gate.stage(paths)),
  );
  connection.onRequest(
    messages.Reports,
    at((analyst) => analyst.reportStamp()),
  );
  connection.onRequest(
    messages.Ignored,
    at(({ gate }, { paths }) => gate.repository.ignored(paths)),
  );
  connection.onRequest(
    messages.HasHook,
    at(async ({ gate }) => (await hookStatus(gate.repository)).installed),
  );
  connection.onNotification(messages.Stop, async ({ stopped }) => {
    for (const controller of runs.keys()) controller.abort();
    await Promise.allSettled(runs.values());
    // Last among the exit handlers, so that the compiler's code cache is written first.
    process.once('exit', () => {
      Atomics.store(stopped, 0, 1);
      Atomics.notify(stopped, 0);
    });
    process.exit();
  });
  connection.listen();
}

/** Only a `ResponseError` crosses the threads with its message unchanged. */
function refuse(error: unknown): never {
  if (error instanceof Cancelled)
    throw new ResponseError(LSPErrorCodes.RequestCancelled, error.message);
  if (!(error instanceof GateError)) console.error(error);
  throw new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
}
