import type { MessagePort } from 'node:worker_threads';
import { type CancellationToken, LSPErrorCodes, ResponseError } from 'vscode-languageserver/node';
import { blocks } from '../../findings/report';
import { Gate } from '../../gate/gate';
import type { ProgressEvent } from '../../gate/judgement';
import { Cancelled, GateError, messageOf } from '../../support/errors';
import { hookStatus } from '../../workbench/hook';
import { Analyst } from './analyst';
import * as messages from './messages';
import { review } from './review';

const CANCEL_POLL_MS = 100;

/** The far end of `EngineThread`. */
export function serveEngine(port: MessagePort): void {
  const connection = messages.connect(port);
  const analysts = new Map<string, Analyst>();
  const jobs = new Jobs();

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

  connection.onRequest(
    messages.Open,
    at(({ gate }) => {
      const { root, gitDir, commonDir, indexFile, evidenceDir } = gate.repository;
      return Promise.resolve({ root, gitDir, commonDir, indexFile, evidenceDir });
    }),
  );
  connection.onNotification(messages.Close, ({ root }) => void analysts.delete(root));
  connection.onRequest(
    messages.Analyse,
    at((analyst, { pass }, token) => analyst.analyse(pass, checkpointOf(token))),
  );
  connection.onRequest(
    messages.RunGate,
    at(({ gate }, { root, rerun, message }, token) =>
      jobs.run(token, async (signal): Promise<messages.RunOutcome> => {
        const onProgress = (event: ProgressEvent): void =>
          void connection.sendNotification(messages.Progress, { ...event, root });
        const controls = { signal, onProgress, checkpoint: checkpointOf(token) };
        if (message === undefined) {
          await gate.check({ ...controls, run: true, rerun, witnesses: false });
          return {};
        }
        const { commit, judgement } = await gate.commit({ ...controls, message });
        return { commit, blockedBy: judgement.report.findings.filter(blocks).map(({ id }) => id) };
      }),
    ),
  );
  connection.onRequest(
    messages.Review,
    at(({ gate }, { answer }, token) => jobs.run(token, (signal) => review(gate, answer, signal))),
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
    at(async ({ gate }) => (await hookStatus(gate)).installed),
  );
  connection.onNotification(messages.Stop, async ({ stopped }) => {
    await jobs.endAll();
    // Last among the exit handlers, so that the compiler's code cache is written first.
    process.once('exit', () => {
      Atomics.store(stopped, 0, 1);
      Atomics.notify(stopped, 0);
    });
    process.exit();
  });
  connection.listen();
}

/** Work that starts the user's commands. */
class Jobs {
  private readonly open = new Map<AbortController, Promise<unknown>>();

  run<T>(token: CancellationToken, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    // A token in shared memory raises no event.
    const poll = setInterval(
      () => token.isCancellationRequested && controller.abort(),
      CANCEL_POLL_MS,
    );
    const result = work(controller.signal).finally(() => {
      clearInterval(poll);
      this.open.delete(controller);
    });
    this.open.set(controller, result);
    return result;
  }

  async endAll(): Promise<void> {
    for (const controller of this.open.keys()) controller.abort();
    await Promise.allSettled(this.open.values());
  }
}

const checkpointOf = (token: CancellationToken) => (): void => {
  if (token.isCancellationRequested) throw new Cancelled();
};

/** Only a `ResponseError` crosses the threads with its message unchanged. */
function refuse(error: unknown): never {
  if (error instanceof Cancelled)
    throw new ResponseError(LSPErrorCodes.RequestCancelled, error.message);
  if (!(error instanceof GateError)) console.error(error);
  throw new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
}
