import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { MOST_FAILURES, type TestFailure } from '../findings/finding';
import type { TreeContent } from '../git/working-tree';
import { patiently, readBytes, withLock } from '../support/files';
import { MEGABYTE } from '../support/limits';
import type { Execution, Outcome } from '../sandbox/execute';
import { redact } from '../support/redact';
import { commandKey, commandText } from '../support/shell-words';

/** One line of the log. Fields may be added, never renamed or removed. */
export interface FeedbackRecord {
  command_id: string;
  /** The attempt that this one retries. */
  parent_command_id: string | null;
  command: string;
  /** Equal for the same words, however they were quoted. */
  command_key: string;
  /** From the repository root. */
  cwd: string;
  /** Null where the content changed while the command ran: such a record counts for nothing. */
  tree: string | null;
  /** The tree without the bookkeeping files. */
  content_id: string | null;
  task_id: string | null;
  branch?: string;
  started_at: string;
  duration_ms: number;
  exit_code: number | null;
  error?: string;
  stdout_tail: string;
  stderr_tail: string;
  agent_note: string | null;
  /** For a failure outside the working tree: the ignored paths that were not there. */
  absent_paths?: string[];
  /** The failing tests, where the gate ran a runner that names them. */
  failures?: TestFailure[];
}

export interface Circumstances {
  command: Execution['command'];
  cwd: string;
  content: TreeContent | undefined;
  taskId: string | undefined;
  branch?: string;
  note?: string;
  absentPaths?: string[];
  failures?: TestFailure[];
}

const FILES = ['feedback.jsonl', ...[1, 2, 3, 4].map((age) => `feedback.${age}.jsonl`)];

/** What ran, on which content, and how it ended. Nothing reaches the disk unredacted. */
export class FeedbackLog {
  private readonly files: string[];

  constructor(private readonly folder: string) {
    this.files = FILES.map((name) => path.join(folder, name));
  }

  /** Oldest first. `containing` spares parsing the lines that cannot match. */
  read(containing = ''): FeedbackRecord[] {
    return this.files.toReversed().flatMap((file) =>
      (readBytes(file)?.toString() ?? '')
        .split('\n')
        .filter((line) => line !== '' && line.includes(containing))
        .flatMap(parseRecord),
    );
  }

  about(contentId: string): FeedbackRecord[] {
    return this.read(contentId).filter((record) => record.content_id === contentId);
  }

  append(outcome: Outcome, about: Circumstances): Promise<FeedbackRecord> {
    return withLock(this.folder, 'feedback', () => {
      const key = commandKey(about.command);
      const earlier = this.read(key).findLast(
        (record) => record.command_key === key && record.cwd === about.cwd,
      );
      const isRetry =
        earlier &&
        (earlier.exit_code !== 0 ||
          earlier.tree === null ||
          earlier.content_id === about.content?.contentId);
      const record: FeedbackRecord = {
        command_id: randomUUID(),
        parent_command_id: isRetry ? earlier.command_id : null,
        command: redact(commandText(about.command)),
        command_key: key,
        cwd: about.cwd,
        tree: about.content?.tree ?? null,
        content_id: about.content?.contentId ?? null,
        task_id: about.taskId ?? null,
        branch: about.branch,
        started_at: outcome.startedAt.toISOString(),
        duration_ms: outcome.durationMs,
        exit_code: outcome.exitCode,
        error: outcome.error,
        stdout_tail: outcome.stdout,
        stderr_tail: outcome.stderr,
        agent_note: about.note === undefined ? null : redact(about.note),
        absent_paths: about.absentPaths,
        failures: about.failures?.length ? about.failures.slice(0, MOST_FAILURES) : undefined,
      };
      this.write(`${JSON.stringify(record)}\n`);
      return record;
    });
  }

  private write(line: string): void {
    const current = this.files[0]!;
    const bytes = readBytes(current) ?? Buffer.alloc(0);
    if (bytes.length + Buffer.byteLength(line) >= MEGABYTE) {
      for (let age = this.files.length - 1; age > 0; age--)
        if (fs.existsSync(this.files[age - 1]!))
          patiently(() => fs.renameSync(this.files[age - 1]!, this.files[age]!));
    } else if (bytes.length > 0 && bytes.at(-1) !== 0x0a) {
      // A killed writer left half a line, which must not swallow this one.
      line = `\n${line}`;
    }
    fs.appendFileSync(current, line, { mode: 0o600 });
  }
}

function parseRecord(line: string): FeedbackRecord[] {
  try {
    const record = JSON.parse(line) as FeedbackRecord;
    const texts = [
      record.command_id,
      record.command,
      record.started_at,
      record.stdout_tail,
      record.stderr_tail,
    ];
    return texts.every((text) => typeof text === 'string') ? [record] : [];
  } catch {
    return [];
  }
}

export const outputOf = (record: FeedbackRecord): string =>
  [record.stdout_tail, record.stderr_tail]
    .map((text) => text.trimEnd())
    .filter(Boolean)
    .join('\n');
