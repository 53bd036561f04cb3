import { type Connection, TextDocuments } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Uris } from './uris';

export interface BufferEvents {
  /** Opened or saved. */
  onSettled(uri: string, file: string): void;
  /** Typed in, or closed. */
  onEdited(file: string): void;
}

/** The files that are open in the editor, by real path. */
export class Buffers {
  private readonly documents = new TextDocuments(TextDocument);
  private readonly open = new Map<string, { uri: string; savedVersion?: number }>();

  constructor(connection: Connection, uris: Uris, events: BufferEvents) {
    const settle = ({ uri, version }: { uri: string; version?: number }): void => {
      const file = uris.learn(uri);
      if (!file) return;
      if (version !== undefined) this.open.set(file, { uri, savedVersion: version });
      events.onSettled(uri, file);
    };
    this.documents.onDidOpen(({ document }) => settle(document));
    this.documents.onDidChangeContent(({ document }) => {
      const file = uris.fileOf(document.uri);
      if (file && this.unsavedText(file) !== undefined) events.onEdited(file);
    });
    this.documents.onDidClose(({ document }) => {
      const file = uris.fileOf(document.uri);
      if (file && this.open.delete(file)) events.onEdited(file);
    });
    this.documents.listen(connection);
    // In place of the one that `listen` set, which drops the save of a file that is not open.
    connection.onDidSaveTextDocument(({ textDocument: { uri } }) =>
      settle(this.documents.get(uri) ?? { uri }),
    );
  }

  get files(): string[] {
    return [...this.open.keys()];
  }

  /** The editor's text with LF line ends, if it was edited since it was opened or saved. */
  unsavedText(file: string): string | undefined {
    const entry = this.open.get(file);
    const document = entry && this.documents.get(entry.uri);
    if (!document || document.version === entry.savedVersion) return undefined;
    return document.getText().replaceAll('\r\n', '\n');
  }

  lineEnd(file: string): string {
    const text = this.documents.get(this.open.get(file)?.uri ?? '')?.getText();
    return /\r?\n/.exec(text ?? '')?.[0] ?? '\n';
  }

  document(uri: string): TextDocument | undefined {
    return this.documents.get(uri);
  }
}
