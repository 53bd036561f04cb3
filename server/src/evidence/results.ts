import fs from 'node:fs';
import path from 'node:path';
import { discard, pruneFolder, readBytes } from '../support/files';
import { readSealed, writeSealed } from '../support/sealed';
import { digest } from '../support/text';
import { VERSION } from '../support/version';
import { type FeedbackRecord, outputOf } from './feedback-log';
import type { FailedRun } from './test-runs';

interface Entry {
  value: unknown;
  /** By each report that it names: a digest of that. */
  files: Map<string, string>;
}

interface Stored {
  /** The stamp of what lay outside git. */
  surroundings: string;
  entries: Map<string, Entry>;
}

const CONTENTS_KEPT = 30;

const folderIn = (evidenceDir: string): string => path.join(evidenceDir, 'results');
const digestOf = (file: string): string => digest(readBytes(file) ?? '');
const isWhole = ({ files }: Entry): boolean =>
  [...files].every(([file, known]) => digestOf(file) === known);

/** The results of all trials on one content. What was damaged, or had other surroundings, is no evidence. */
export class Results {
  private readonly folder: string;
  private stored?: Stored;

  constructor(evidenceDir: string, contentId: string) {
    this.folder = path.join(folderIn(evidenceDir), contentId);
  }

  static existIn = (evidenceDir: string): boolean => fs.existsSync(folderIn(evidenceDir));

  /** Call once, before `get`. The stamp is asked for only where there is something to hold it against. */
  async load(surroundings: () => Promise<string>): Promise<this> {
    const stored = this.read();
    if (stored && stored.surroundings === (await surroundings())) this.stored = stored;
    return this;
  }

  get<Value>(key: string): Value | undefined {
    const entry = this.stored?.entries.get(key);
    return entry && isWhole(entry) ? (entry.value as Value) : undefined;
  }

  /** The results whose keys start like this, in whatever surroundings. */
  everLike<Value>(start: string): Value[] {
    return [...(this.read()?.entries ?? [])].flatMap(([key, entry]) =>
      key.startsWith(start) && isWhole(entry) ? (entry.value as Value) : [],
    );
  }

  /**
   * `surroundings` are those after the run. What the run itself wrote there, such as a log, voids no
   * result of those that were loaded.
   */
  put(key: string, value: unknown, surroundings: string, files: string[] = []): void {
    const other = this.read();
    const entries = new Map([
      ...(this.stored?.entries ?? []),
      // Another gate may have run meanwhile.
      ...(other?.surroundings === surroundings ? other.entries : []),
    ]);
    entries.set(key, { value, files: new Map(files.map((file) => [file, digestOf(file)])) });
    this.stored = { surroundings, entries };
    writeSealed(path.join(this.folder, 'results'), VERSION + this.folder, this.stored);
    // An open editor watches the time of the folder above.
    fs.utimesSync(path.dirname(this.folder), new Date(), new Date());
    pruneFolder(path.dirname(this.folder), CONTENTS_KEPT);
  }

  /** An empty folder of its own for one command's reports, so that two gates cannot collide. */
  newReportFolder(): string {
    fs.mkdirSync(this.folder, { recursive: true });
    return fs.mkdtempSync(path.join(this.folder, 'report-'));
  }

  private read(): Stored | undefined {
    return readSealed(path.join(this.folder, 'results'), VERSION + this.folder);
  }
}

const failureFile = (evidenceDir: string): string =>
  path.join(folderIn(evidenceDir), 'last-failure');

export const lastFailure = (evidenceDir: string): FailedRun | undefined =>
  readSealed(failureFile(evidenceDir), VERSION);

export function noteOutcome(evidenceDir: string, name: string, record: FeedbackRecord): void {
  const run: FailedRun = { name, output: outputOf(record), failures: record.failures ?? [] };
  if (record.exit_code !== 0) writeSealed(failureFile(evidenceDir), VERSION, run);
  else if (lastFailure(evidenceDir)?.name === name) discard(failureFile(evidenceDir));
}
