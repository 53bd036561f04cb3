import path from 'node:path';
import type * as z from 'zod/mini';
import type { Gate } from '../gate/gate';
import { boardText, readBoard } from '../policy/board';
import { readJson } from '../policy/read-json';
import { type Board, MERGE_ATTRIBUTES, POLICY_FILES } from '../policy/schemas';
import { readText } from '../support/files';
import { withLines } from '../support/text';
import { exclusively, undoUnfinishedEdit, writeTogether } from './write-together';

/** Reads and writes the files under .gatepost/, and stages what it writes: policy is read from the index. */
export class OwnFiles {
  private readonly pending = new Map<string, string | null>();

  private constructor(
    private readonly gate: Gate,
    private readonly staged: (file: string) => string | undefined,
  ) {}

  static open(gate: Gate): Promise<OwnFiles> {
    return undoUnfinishedEdit(gate).then(() => OwnFiles.asTheyAre(gate));
  }

  private static async asTheyAre(gate: Gate): Promise<OwnFiles> {
    const index = await gate.comparisons.snapshot(await gate.repository.indexTree());
    return new OwnFiles(gate, (file) => index.read(file));
  }

  /** One edit at a time across processes. If `edit` throws, nothing is written. */
  static update<T>(gate: Gate, edit: (files: OwnFiles) => T | Promise<T>): Promise<T> {
    return exclusively(gate, async () => {
      const files = await OwnFiles.asTheyAre(gate);
      const result = await edit(files);
      await files.flush();
      return result;
    });
  }

  read<Schema extends z.ZodMiniType>(file: string, schema: Schema): z.output<Schema> | undefined {
    const text = this.text(file);
    return text === undefined ? undefined : readJson(schema, text, file);
  }

  board(): Board {
    return readBoard(this.text(POLICY_FILES.tasks) ?? '');
  }

  writeBoard(board: Board): void {
    const { tasks, attributes } = POLICY_FILES;
    readBoard(boardText(board));
    this.pending.set(tasks, boardText(board));
    this.pending.set(attributes, withLines(this.text(attributes) ?? '', MERGE_ATTRIBUTES));
  }

  write<Schema extends z.ZodMiniType>(
    file: string,
    schema: Schema,
    value: z.input<Schema> & object,
  ): void {
    const text = `${JSON.stringify({ schema_version: 1, ...value }, null, 2)}\n`;
    // What is written must read back.
    readJson(schema, text, file);
    this.pending.set(file, text);
  }

  delete(file: string): void {
    this.pending.set(file, null);
  }

  /** From disk; from the index where a sparse checkout leaves it out. */
  private text(file: string): string | undefined {
    return readText(this.place(file)) ?? this.staged(file);
  }

  private place(file: string): string {
    return path.join(this.gate.repository.root, file);
  }

  private async flush(): Promise<void> {
    // The user may keep the board and the state out of git. A contract counts only in the index.
    const ignored = await this.gate.repository.ignored([...this.pending.keys()]);
    const edits = [...this.pending].map(([file, text]) => ({
      file,
      text,
      isStaged:
        text === null
          ? this.staged(file) !== undefined
          : file === POLICY_FILES.contract || !ignored.has(file),
    }));
    await writeTogether(this.gate, edits);
  }
}
