import fs from 'node:fs';
import path from 'node:path';
import {
  type CancellationToken,
  CancellationTokenSource,
  LSPErrorCodes,
  MessageType,
  ResponseError,
} from 'vscode-languageserver/node';
import { POLICY_FILES } from '../policy/schemas';
import * as protocol from '../protocol';
import { GateError, messageOf } from '../support/errors';
import { plural } from '../support/text';
import { cancelOutsideRun } from '../workbench/outside-run';
import { type FixRef, SERVER_COMMANDS, stagesItsFile } from './code-actions';
import type { Editor } from './editor';
import {
  Audit,
  Changes,
  DefaultBase,
  DraftRule,
  HasHook,
  Review,
  type Run,
  Summary,
  Text,
  Verify,
} from './thread/messages';
import { marksOf } from './panel';
import type { Session } from './session';

const NO_MARKS = { coverage: { covered: [], partial: [], uncovered: [] }, findings: [] };

/** The panel's requests, and the commands that any client can execute. */
export function answerRequests(editor: Editor): void {
  const { connection, workspace } = editor;
  const at =
    <Params extends protocol.RepositoryRef, Result>(
      handle: (session: Session, params: Params, token: CancellationToken) => Promise<Result>,
    ) =>
    (params: Params, token: CancellationToken): Promise<Result> =>
      workspace
        .require(params.root)
        .then((session) => handle(session, params, token))
        .catch((error: unknown) => {
          if (error instanceof ResponseError) throw error;
          throw new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
        });
  const run = async (
    session: Session,
    what: Partial<Run>,
    token: CancellationToken,
  ): Promise<protocol.RunResult> => ({
    ...(await session.run(what, token)),
    state: editor.stateOf(session),
  });

  connection.onRequest(
    protocol.CheckRequest,
    at((session) => session.refresh().then(() => editor.stateOf(session))),
  );
  connection.onRequest(
    protocol.StageRequest,
    at((session, { paths }) => session.stage(paths).then(() => editor.stateOf(session))),
  );
  connection.onRequest(
    protocol.RunRequest,
    at((session, { rerun, mutate, message }, token) => {
      if (message !== undefined) session.setMessage(message);
      return run(session, { rerun, mutate }, token);
    }),
  );
  connection.onRequest(
    protocol.CommitRequest,
    at((session, { message = '', amend, signoff, sign }, token) =>
      run(session, { subject: { message, amend }, commit: { signoff, sign } }, token),
    ),
  );
  connection.onRequest(
    protocol.VerifyRequest,
    at(({ root }, { judged }) => editor.engine.ask(Verify, { root, judged })),
  );
  connection.onRequest(
    protocol.SelectRequest,
    at(async (session, { base, amend }) => {
      const ref =
        base === true ? await editor.engine.ask(DefaultBase, { root: session.root }) : base;
      await session.select(ref === undefined ? { amend } : { base: ref });
      return editor.stateOf(session);
    }),
  );
  connection.onRequest(
    protocol.SummaryRequest,
    at(async ({ root, subject }) => ({
      markdown: await editor.engine.ask(Summary, { root, subject }),
    })),
  );
  connection.onRequest(
    protocol.AuditRequest,
    at(({ root }, { last }, token) => editor.engine.ask(Audit, { root, last }, token)),
  );
  connection.onRequest(
    protocol.ChangesRequest,
    at(async (session, { commit }) => {
      const { id, parent, files } = await editor.engine.ask(Changes, {
        root: session.root,
        commit,
      });
      const view = editor.viewOf(session);
      return files.map(({ status, path, oldPath }) => ({
        path,
        oldPath,
        before: status === 'added' ? undefined : protocol.pastUri(view.uriOf(oldPath), parent),
        after: status === 'deleted' ? undefined : protocol.pastUri(view.uriOf(path), id),
      }));
    }),
  );
  connection.onRequest(
    protocol.TextRequest,
    at(({ root }, { root: file, id }) =>
      editor.engine.ask(Text, { root, id, path: editor.find(file)?.name ?? '' }),
    ),
  );
  connection.onRequest(
    protocol.DraftRuleRequest,
    at(async (session, { root: file, line, text, rules }, token) => {
      const selection = {
        root: session.root,
        path: editor.find(file)?.name ?? '',
        line,
        text,
        rules,
      };
      const draft = await editor.engine.ask(DraftRule, selection, token);
      return { ...draft, uri: editor.viewOf(session).uriOf(POLICY_FILES.rules) };
    }),
  );
  connection.onNotification(protocol.MessageNotification, ({ root, message }) =>
    workspace.require(root).then(
      (session) => session.setMessage(message),
      () => undefined,
    ),
  );
  connection.onNotification(protocol.CancelNotification, ({ root }) =>
    workspace
      .require(root)
      .then(({ live, paths }) => {
        live.cancel();
        cancelOutsideRun(paths.evidenceDir);
      })
      .catch((error: unknown) => connection.console.warn(messageOf(error))),
  );
  connection.onNotification(protocol.RepositoriesNotification, ({ roots }) =>
    workspace.show(roots),
  );
  connection.onRequest(
    protocol.HookRequest,
    at(async ({ root }) => ({ installed: await editor.engine.ask(HasHook, { root }) })),
  );
  connection.onRequest(
    protocol.ReviewRequest,
    at(({ root }, { answer }, token) => editor.engine.ask(Review, { root, answer }, token)),
  );
  connection.onRequest(protocol.MarksRequest, ({ uri, staged, committed }) => {
    const found = editor.find(uri);
    const isJudged = found?.view.isBranch ? committed : staged;
    if (!found || ((staged || committed) && !isJudged)) return NO_MARKS;
    return marksOf(found.view, found.name, !!isJudged);
  });

  connection.onExecuteCommand(({ command, arguments: [argument] = [] }, token) => {
    const ref = {
      root: editor.uris.uriOf(workspace.sessions[0]?.root ?? '.'),
      ...argument,
    } as FixRef;
    if (command === SERVER_COMMANDS.fix)
      return at((session) => applyFix(editor, session, ref))(ref, token);
    if (command === SERVER_COMMANDS.run)
      return at((session) => runWithProgress(editor, session, token))(ref, token);
    throw new ResponseError(LSPErrorCodes.RequestFailed, `There is no command "${command}".`);
  });
}

async function applyFix(
  editor: Editor,
  session: Session,
  { findingId, title }: FixRef,
): Promise<void> {
  const squiggle = [...(session.analysis?.files.values() ?? [])]
    .flatMap((file) => file.squiggles)
    .find(({ finding }) => finding.id === findingId);
  const fix = squiggle?.fixes.find((offered) => offered.title === title);
  if (fix?.kind === 'stage') return session.stage(fix.paths);
  if (fix?.kind !== 'create')
    throw new GateError('The finding has changed. Ask for its fixes again.');
  const file = path.join(session.root, fix.path);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, fix.text, { flag: 'wx' });
  // Its text becomes a release note, so it is opened. A client that cannot do that refuses.
  editor.connection.window
    .showDocument({ uri: editor.uris.uriOf(file), takeFocus: true })
    .catch(() => undefined);
  return stagesItsFile(editor.viewOf(session), squiggle!)
    ? session.stage([fix.path])
    : session.refresh();
}

/** For a client with no panel: standard progress, and the verdict as a message. */
async function runWithProgress(
  editor: Editor,
  session: Session,
  token: CancellationToken,
): Promise<protocol.RepositoryState> {
  const progress = await editor.connection.window.createWorkDoneProgress();
  const either = new CancellationTokenSource();
  for (const cancellable of [token, progress.token])
    cancellable.onCancellationRequested(() => either.cancel());
  progress.begin('Gatepost', undefined, 'Running the gate', true);
  editor.progress.set(session.root, (event) => {
    if (event.kind === 'started') progress.report(event.name);
    if (event.kind === 'files') progress.report(`${event.name}: ${event.text}`);
  });
  try {
    await session.run({}, either.token);
  } finally {
    editor.progress.delete(session.root);
    progress.done();
  }
  const state = editor.stateOf(session);
  const blocking = state.findings.filter((f) => f.severity === 'block' && !f.overridden);
  if (state.error) editor.tell(MessageType.Error, state.error);
  else if (blocking[0]) {
    const count = plural(blocking.length, 'finding');
    editor.tell(MessageType.Warning, `Gatepost: blocked by ${count}. ${blocking[0].detail}`);
  } else editor.tell(MessageType.Info, `Gatepost: ${state.verdict.replaceAll('_', ' ')}.`);
  return state;
}
