import { pathToFileURL } from 'node:url';
import { parentPort } from 'node:worker_threads';
import {
  CodeActionKind,
  CompletionRequest,
  createConnection,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  type Range,
  type ServerCapabilities,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { isBreak } from '../findings/report';
import type { InitializationOptions, Settings } from '../protocol';
import { codeActionsOn, SERVER_COMMANDS } from './code-actions';
import { AS_YOU_TYPE, completionsAt } from './completion';
import { Editor } from './editor';
import { serveEngine } from './thread/worker';
import { hoverAt } from './hover';
import { answerRequests } from './requests';

const OUTSIDE_EDIT_DELAY_MS = 500;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  executeCommandProvider: { commands: Object.values(SERVER_COMMANDS) },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** Speaks LSP on stdin and stdout. */
export function startLanguageServer(): void {
  // The server starts this same command again, in a thread, to hold the gates.
  if (parentPort) return serveEngine(parentPort);

  const connection = createConnection(process.stdin, process.stdout);
  const editor = new Editor(connection);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

  connection.onInitialize((params) => {
    const options = params.initializationOptions as InitializationOptions | null | undefined;
    editor.hasPanel = options?.panel === true;
    editor.runTests = options?.runTests;
    editor.bases = options?.bases ?? {};
    const { workspace, textDocument } = params.capabilities;
    editor.hasVersionedEdits = workspace?.workspaceEdit?.documentChanges === true;
    const isScoped = textDocument?.completion?.dynamicRegistration;
    connection.onInitialized(() => {
      watchWorkspace(editor, params);
      if (isScoped)
        connection.client.register(CompletionRequest.type, AS_YOU_TYPE).catch(() => undefined);
    });
    const completionProvider = isScoped ? undefined : { triggerCharacters: [' '] };
    return {
      capabilities: { ...CAPABILITIES, completionProvider },
      serverInfo: { name: 'gatepost' },
    };
  });
  connection.onDidChangeConfiguration(({ settings }) => {
    const { runTests } = (settings as { gatepost?: Settings } | null)?.gatepost ?? {};
    if (!runTests || runTests === editor.runTests) return;
    editor.runTests = runTests;
    for (const { live } of editor.workspace.sessions) live.cancel();
  });
  // An open hover or menu is never redrawn, so one on a break waits for its witness and its fixes.
  const findFinished = async (uri: string, range: Range): Promise<ReturnType<Editor['find']>> => {
    const early = editor.find(uri);
    if (early?.view.squigglesOn(early.name, range).some(({ finding }) => isBreak(finding)))
      await early.session.finished();
    return editor.find(uri);
  };
  connection.onHover(async ({ textDocument, position }) => {
    const found = await findFinished(textDocument.uri, { start: position, end: position });
    return found ? hoverAt(found.view, found.name, position, editor.hasPanel) : null;
  });
  connection.onCodeAction(async ({ textDocument, range }) => {
    const found = await findFinished(textDocument.uri, range);
    return found ? codeActionsOn(found.view, found.name, range, editor) : [];
  });
  connection.onCompletion(({ textDocument, position }) => {
    const document = editor.buffers.ofUri(textDocument.uri);
    return document && completionsAt(document, position, editor.hasPanel);
  });
  answerRequests(editor);
  connection.listen();
}

function watchWorkspace(editor: Editor, params: InitializeParams): void {
  const { connection, workspace } = editor;
  const { workspaceFolders, rootUri, rootPath, capabilities } = params;
  const urisOf = (folders: { uri: string }[]): string[] => folders.map(({ uri }) => uri);
  const root = rootUri ?? (rootPath && pathToFileURL(rootPath).href);
  workspace.start(workspaceFolders?.length ? urisOf(workspaceFolders) : root ? [root] : []);
  if (capabilities.workspace?.workspaceFolders)
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
      workspace.changeFolders(urisOf(added), urisOf(removed)),
    );

  // Polling covers git, reports and open files. This adds what an agent does to the other files.
  if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration)
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
      .catch(() => undefined);
  const touched = new Set<string>();
  const passOn = (): void => {
    const files = [...touched].flatMap((uri) => editor.uris.fileOf(uri) ?? []);
    touched.clear();
    for (const session of workspace.sessions) {
      const own = files.filter((file) => workspace.holding(file) === session);
      if (own.length > 0) void session.touched(own);
    }
  };
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const uri of urisOf(changes).filter((uri) => !/\/(\.git|node_modules)(\/|$)/.test(uri))) {
      if (touched.size === 0) setTimeout(passOn, OUTSIDE_EDIT_DELAY_MS);
      touched.add(uri);
    }
  });
}
