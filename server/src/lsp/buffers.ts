import { type Connection, TextDocuments } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Uris } from './uris';

export interface BufferEvents {
  onSettled(uri: string, file: string, how: 'saved' | 'opened'): void;
  /** Typed in, or closed. */
  onEdited(file: string): void;
}

/**
 * The files that are open in the editor, by real path. No text here is taken for the saved one:
 * an editor that restores its window opens files with their unsaved edits.
 */
export class Buffers {
  private readonly documents = new TextDocuments(TextDocument);
  private readonly open = new Map<string, { uri: string; file: string }>();

  constructor(
    connection: Connection,
    private readonly uris: Uris,
    events: BufferEvents,
  ) {
    const settle = (uri: string, how: 'saved' | 'opened'): void => {
      const file = uris.learn(uri);
      if (!file) return;
      if (this.documents.get(uri)) this.open.set(uris.keyOf(file), { uri, file });
      events.onSettled(uri, file, how);
    };
    this.documents.onDidOpen(({ document }) => settle(document.uri, 'opened'));
    this.documents.onDidChangeContent(({ document }) => {
      const file = uris.fileOf(document.uri);
      if (file) events.onEdited(file);
    });
    this.documents.onDidClose(({ document }) => {
      const file = uris.fileOf(document.uri);
      if (file && this.open.delete(uris.keyOf(file))) events.onEdited(file);
    });
    this.documents.listen(connection);
    // In place of the one that `listen` set, which drops the save of a file that is not open.
    connection.onDidSaveTextDocument(({ textDocument }) => settle(textDocument.uri, 'saved'));
  }

  get files(): string[] {
    return [...this.open.values()].map(({ file }) => file);
  }

  ofFile(file: string): TextDocument | undefined {
    return this.ofUri(this.open.get(this.uris.keyOf(file))?.uri ?? '');
  }

  ofUri(uri: string): TextDocument | undefined {
    return this.documents.get(uri);
  }
}
