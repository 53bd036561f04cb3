import fs from 'node:fs';
import path from 'node:path';
import type { ReportFile } from '../reports/report-files';
import { listFolder, pruneFolder } from '../support/files';
import type { FeedbackRecord } from './feedback-log';
import { type SealedFile, sealedFile } from './sealed';

/**
 * By test file, then by measured file that it loaded: the names of the functions that it called.
 * Nothing is known of a test file that is missing here.
 */
export type Calls = Record<string, Record<string, string[]>>;

/** One command of the gate's own test run. Paths are from the repository root. */
export interface TestRunPart {
  name: string;
  /** Changes with what the command is asked to run and measure. */
  key: string;
  /** Absent where the runner is not installed. */
  record?: FeedbackRecord;
  reports: ReportFile[];
  /** The test files that ran, where the runner names them. */
  testFiles?: string[];
  calls?: Calls;
  /** They ran two at a time, where the runner would have run one. */
  usedSpareCore?: boolean;
  /** The files it answers for. Absent for `coverage.command`, the only run that gives totals. */
  measures?: string[];
  /** Of those, the ones that the runner's own settings leave out. */
  excluded?: string[];
  /** Of those, the ones that a test may have run although the reports omit them. */
  unseen?: string[];
  /** Why it measured nothing, and the remedy. */
  problem?: string;
  /** The remedy as a shell line. */
  install?: { command: string; folder: string };
}

/** What ran on one content. */
export interface TestRun {
  parts: TestRunPart[];
  /** For each change that led to this content, the keys of the parts that it needs. */
  plans: Record<string, string[]>;
}

const RUNS_KEPT = 30;

/** The gate's own test runs and their reports, by the content they ran on. */
export class TestRuns {
  private readonly folder: string;

  constructor(evidenceDir: string) {
    this.folder = path.join(evidenceDir, 'runs');
  }

  isEmpty(): boolean {
    return listFolder(this.folder).length === 0;
  }

  /** A run that was damaged, or whose reports were, is no evidence and runs again. */
  load(contentId: string): TestRun {
    const stored = this.file(contentId).read();
    return { parts: stored?.parts ?? [], plans: stored?.plans ?? {} };
  }

  save(contentId: string, run: TestRun): void {
    this.file(contentId).write(run);
    pruneFolder(this.folder, RUNS_KEPT);
  }

  /** An empty folder of its own for one command's reports, so that two gates cannot collide. */
  newReportFolder(contentId: string): string {
    fs.mkdirSync(path.join(this.folder, contentId), { recursive: true });
    return fs.mkdtempSync(path.join(this.folder, contentId, 'report-'));
  }

  private file(contentId: string): SealedFile<TestRun> {
    return sealedFile(path.join(this.folder, contentId, 'run.json'), ({ parts, plans }) => [
      JSON.stringify([contentId, parts, plans]),
      ...parts.flatMap(({ reports }) => reports.map(({ file }) => fs.readFileSync(file))),
    ]);
  }
}
