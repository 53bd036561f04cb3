import path from 'node:path';
import type { TestFailure } from '../findings/finding';
import { attempt, discard, readOwnJson, writeAtomically } from '../support/files';
import { type FeedbackRecord, outputOf } from './feedback-log';

export interface FailedRun {
  name: string;
  output: string;
  failures: TestFailure[];
}

/** The newest run that failed, kept until the same command passes. */
export class LastFailure {
  private readonly file: string;

  constructor(evidenceDir: string) {
    this.file = path.join(evidenceDir, 'last-failure.json');
  }

  read(): FailedRun | undefined {
    return readOwnJson<FailedRun>(
      this.file,
      ({ name, output, failures }) =>
        typeof name === 'string' && typeof output === 'string' && Array.isArray(failures),
    );
  }

  note(name: string, record: FeedbackRecord): void {
    if (record.exit_code !== 0) {
      const run: FailedRun = { name, output: outputOf(record), failures: record.failures ?? [] };
      attempt(() => writeAtomically(this.file, JSON.stringify(run)));
    } else if (this.read()?.name === name) discard(this.file);
  }
}
