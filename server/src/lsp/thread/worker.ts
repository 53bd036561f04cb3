import type { MessagePort } from 'node:worker_threads';
import { type CancellationToken, LSPErrorCodes, ResponseError } from 'vscode-languageserver/node';
import { Analyst } from '../../analysis/analyst';
import {
  changesIn,
  defaultBase,
  headOf,
  ignoredAmong,
  pathsOf,
  positionOf,
  textAt,
  verify,
} from '../../analysis/git-state';
import { summaryOf } from '../../analysis/summary';
import { blocks } from '../../findings/report';
import { Gate } from '../../gate/gate';
import type { CheckOptions } from '../../gate/judgement';
import { Cancelled, GateError, messageOf } from '../../support/errors';
import { audit, type AuditOptions } from '../../workbench/audit';
import { auditMarkdown, historyOf, tablesOf } from '../../workbench/audit-page';
import { draftRule } from '../../workbench/draft-rule';
import { hookStatus } from '../../workbench/hook';
import { roleByName } from '../../workspace/roles';
import { collectGarbage } from './garbage';
import * as messages from './messages';
import { lowerPriority } from './priority';
import { review } from './review';

const CANCEL_POLL_MS = 100;

type Controls = Pick<CheckOptions, 'signal' | 'checkpoint' | 'onProgress'>;

/** The far end of `EngineThread`. */
export function serveEngine(port: MessagePort): void {
  const connection = messages.connect(port);
  const analysts = new Map<string, Analyst>();
  const jobs = new Jobs();

  const open = async (folder: string): Promise<Analyst> => {
    const known = analysts.get(folder);
    if (known) return known;
    const gate = await Gate.open(folder);
    const { root } = pathsOf(gate);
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
    at(({ gate }) => Promise.resolve(pathsOf(gate))),
  );
  connection.onNotification(messages.Close, ({ root }) => void analysts.delete(root));
  connection.onRequest(
    messages.Analyse,
    at((analyst, order, token) =>
      analyst.analyse(order, checkpointOf(token)).finally(() => setTimeout(collectGarbage)),
    ),
  );
  connection.onRequest(
    messages.Rehearse,
    at((analyst, { path }, token) => analyst.rehearse(path, checkpointOf(token))),
  );
  const controlsFor = (root: string, signal: AbortSignal, token: CancellationToken): Controls => ({
    signal,
    checkpoint: checkpointOf(token),
    onProgress: (event) => void connection.sendNotification(messages.Progress, { ...event, root }),
  });
  connection.onRequest(
    messages.RunLive,
    at(({ gate }, { root, subject, target }, token) =>
      jobs.run(token, async (signal) => {
        const options = { ...controlsFor(root, signal, token), ...subject, target };
        await gate.check({ ...options, run: true, only: ['commands'], onSpawn: lowerPriority });
      }),
    ),
  );
  connection.onRequest(
    messages.RunGate,
    at(({ gate }, { root, subject, rerun, mutate, commit }, token) =>
      jobs.run(token, async (signal): Promise<messages.RunOutcome> => {
        const controls = controlsFor(root, signal, token);
        if (!commit) {
          const head = await headOf(gate);
          const options = { ...controls, ...subject, rerun, mutate };
          const { tree } = (
            await gate.check({ ...options, run: true, keep: true, witnesses: false })
          ).report;
          const unstagedTests = mutate
            ? (await gate.unstagedFiles()).filter((path) => roleByName(path) === 'test')
            : undefined;
          return { judged: tree === null ? undefined : { tree, head }, unstagedTests };
        }
        const made = await gate.commit({
          ...controls,
          ...commit,
          ...subject,
          message: subject.message ?? '',
        });
        const blockedBy = made.judgement.report.findings.filter(blocks).map(({ id }) => id);
        return { commit: made.commit, blockedBy };
      }),
    ),
  );
  connection.onRequest(
    messages.Verify,
    at(({ gate }, { judged }) => verify(gate, judged)),
  );
  connection.onRequest(
    messages.Position,
    at(({ gate }) => positionOf(gate)),
  );
  connection.onRequest(
    messages.DefaultBase,
    at(({ gate }) => defaultBase(gate)),
  );
  connection.onRequest(
    messages.Summary,
    at(({ gate }, { subject }) => summaryOf(gate, subject)),
  );
  const overHistory = (root: string, token: CancellationToken): AuditOptions => ({
    checkpoint: checkpointOf(token),
    onProgress: (done, total, subject) =>
      void connection.sendNotification(messages.Progress, {
        root,
        kind: 'files',
        name: 'History',
        done,
        total,
        text: `${done + 1} of ${total}, ${subject}`,
      }),
  });
  connection.onRequest(
    messages.Audit,
    at(async ({ gate }, { root, last }, token) => {
      const result = await audit(gate, { last, ...overHistory(root, token) });
      const history = { commits: historyOf(result.commits), tables: tablesOf(result) };
      return { markdown: auditMarkdown(result), history };
    }),
  );
  connection.onRequest(
    messages.Changes,
    at(({ gate }, { commit }) => changesIn(gate, commit)),
  );
  connection.onRequest(
    messages.Text,
    at(({ gate }, { id, path }) => textAt(gate, id, path)),
  );
  connection.onRequest(
    messages.DraftRule,
    at(({ gate }, { root, ...selection }, token) =>
      draftRule(gate, selection, overHistory(root, token)),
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
    at(({ gate }, { paths }) => ignoredAmong(gate, paths)),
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
