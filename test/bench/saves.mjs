import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-languageserver/node';

/** A running language server with one file open. */
export async function openServer(bin, subject, file, initializationOptions) {
  const server = spawn(process.execPath, [bin, 'lsp', '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const connection = createMessageConnection(server.stdout, server.stdin);
  const uri = pathToFileURL(path.join(subject.root, file)).href;
  let onDiagnostics = () => {};
  connection.onRequest(() => null);
  connection.onNotification(
    'textDocument/publishDiagnostics',
    (params) => params.uri === uri && onDiagnostics(params.diagnostics),
  );
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: pathToFileURL(subject.root).href,
    capabilities: {},
    initializationOptions,
  });
  await connection.sendNotification('initialized', {});
  let version = 1;
  await connection.sendNotification('textDocument/didOpen', {
    textDocument: { uri, version, languageId: 'typescript', text: subject.read(file) },
  });

  return {
    /** Milliseconds from the save to diagnostics that satisfy `isRight`. */
    async save(text, isRight, pause = 0) {
      await connection.sendNotification('textDocument/didChange', {
        textDocument: { uri, version: ++version },
        contentChanges: [{ text }],
      });
      await sleep(pause);
      const start = performance.now();
      await new Promise((resolve, reject) => {
        const timer = setTimeout(reject, 120_000, new Error('The right diagnostics never came.'));
        onDiagnostics = (diagnostics) => isRight(diagnostics) && resolve(clearTimeout(timer));
        subject.write(file, text);
        connection.sendNotification('textDocument/didSave', { textDocument: { uri } });
      });
      return performance.now() - start;
    },
    megabytes: () =>
      process.platform === 'win32'
        ? 0
        : execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)]) / 1024,
    async close() {
      server.stdin.end();
      await once(server, 'exit');
      connection.dispose();
    },
  };
}
