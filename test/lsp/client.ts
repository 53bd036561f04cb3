import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { createMessageConnection } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { BIN } from '../support/repo';

export const eventually = (assertion) => vi.waitFor(assertion, { timeout: 60_000, interval: 20 });
export const uriOf = (file) => pathToFileURL(file).href;

/** A plain LSP client of the built bin: no file watchers, and no custom message unless asked. */
export class Client {
  published = new Map();
  publishCounts = new Map();
  /** Every other notification, as `{ method, params }`. */
  notifications = [];
  versions = new Map();

  /** `folders[0]` is what relative paths start from. */
  static async start(folders, { capabilities = {}, env = {}, ...options } = {}) {
    const client = new Client([folders].flat(), env);
    await client.connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri: uriOf(client.folders[0]),
      workspaceFolders: client.folders.map((folder) => ({ uri: uriOf(folder), name: folder })),
      capabilities,
      initializationOptions: Object.keys(options).length > 0 ? options : undefined,
    });
    await client.connection.sendNotification('initialized', {});
    return client;
  }

  constructor(
    public folders,
    env,
  ) {
    this.process = spawn(process.execPath, [BIN, 'lsp', '--stdio'], {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.exited = once(this.process, 'exit');
    this.connection = createMessageConnection(this.process.stdout, this.process.stdin);
    this.connection.onRequest(() => null);
    this.connection.onNotification((method, params) => {
      if (method !== 'textDocument/publishDiagnostics')
        return void this.notifications.push({ method, params });
      this.published.set(params.uri, params.diagnostics);
      this.publishCounts.set(params.uri, (this.publishCounts.get(params.uri) ?? 0) + 1);
    });
    this.connection.listen();
    onTestFinished(async () => {
      this.process.stdin.end();
      await this.exited;
      this.connection.dispose();
    });
  }

  path(file) {
    return path.resolve(this.folders[0], file);
  }

  uri(file) {
    return uriOf(this.path(file));
  }

  diagnostics(file, prefix = '') {
    return (this.published.get(this.uri(file)) ?? []).filter(({ code }) => code.startsWith(prefix));
  }

  /** `code:line staging` for each squiggle, with 1-based lines. */
  summary(file, prefix = '') {
    return this.diagnostics(file, prefix).map(({ code, range, data }) =>
      `${code}:${range.start.line + 1} ${data?.staging ?? ''}`.trim(),
    );
  }

  received(method) {
    return this.notifications.filter((sent) => sent.method === method).map(({ params }) => params);
  }

  get state() {
    return this.received('gatepost/state').at(-1);
  }

  /** Resolves once the file has been judged. */
  open(file, text = fs.readFileSync(this.path(file), 'utf8')) {
    this.versions.set(file, 1);
    return this.judged(file, 'textDocument/didOpen', { languageId: 'any', version: 1, text });
  }

  type(file, text) {
    this.versions.set(file, this.versions.get(file) + 1);
    return this.connection.sendNotification('textDocument/didChange', {
      textDocument: { uri: this.uri(file), version: this.versions.get(file) },
      contentChanges: [{ text }],
    });
  }

  /** Resolves once the file has been judged. */
  save(file, text) {
    fs.writeFileSync(this.path(file), text);
    if (this.versions.has(file)) void this.type(file, text);
    return this.judged(file, 'textDocument/didSave');
  }

  request(method, params = {}, ...token) {
    return this.connection.sendRequest(method, { root: this.uri('.'), ...params }, ...token);
  }

  hover(file, position) {
    return this.request('textDocument/hover', { textDocument: { uri: this.uri(file) }, position });
  }

  actions(file, diagnostic) {
    return this.request('textDocument/codeAction', {
      textDocument: { uri: this.uri(file) },
      range: diagnostic.range,
      context: { diagnostics: [diagnostic] },
    });
  }

  /** Does what an editor does with a chosen code action, and saves. */
  async apply({ edit, command }) {
    for (const [uri, edits] of Object.entries(edit?.changes ?? {})) {
      const file = path.relative(this.folders[0], fileURLToPath(uri)).replaceAll(path.sep, '/');
      const document = TextDocument.create(uri, '', 0, fs.readFileSync(this.path(file), 'utf8'));
      await this.save(file, TextDocument.applyEdits(document, edits));
    }
    if (command) await this.request('workspace/executeCommand', command);
  }

  async judged(file, method, document = {}) {
    const uri = this.uri(file);
    const before = this.publishCounts.get(uri);
    await this.connection.sendNotification(method, { textDocument: { uri, ...document } });
    await eventually(() => {
      if (this.publishCounts.get(uri) === before) throw new Error(`${file} was not judged`);
    });
  }
}
