import fs from 'node:fs';
import path from 'node:path';
import { listFolder, pruneFolder, readOwnJson, writeAtomically } from '../support/files';
import type { FeedbackRecord } from './feedback-log';
import type { ReportFile } from '../reports/report-files';

/** One command of the gate's own test run. */
export interface TestRunPart {
  name: string;
  /** Changes with what the command is asked to run and measure. */
  key: string;
  /** Absent where the runner is not installed. */
  record?: FeedbackRecord;
  reports: ReportFile[];
  /** The files it was limited to. Absent for a full run, the only kind that gives totals. */
  measures?: string[];
  /** Why it measured nothing, and the remedy. */
  problem?: string;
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

  /** A run whose reports were lost or damaged is no evidence, and runs again. */
  load(contentId: string): TestRunPart[] | undefined {
    const isWhole = (parts: TestRunPart[]): boolean =>
      parts.every(({ reports }) =>
        reports.every(({ file, size }) => fs.statSync(file).size === size),
      );
    return readOwnJson(path.join(this.folder, contentId, 'run.json'), isWhole);
  }

  save(contentId: string, parts: TestRunPart[]): void {
    writeAtomically(path.join(this.folder, contentId, 'run.json'), JSON.stringify(parts));
    pruneFolder(this.folder, RUNS_KEPT);
  }

  /** An empty folder of its own for one command's reports, so that two gates cannot collide. */
  newReportFolder(contentId: string): string {
    fs.mkdirSync(path.join(this.folder, contentId), { recursive: true });
    return fs.mkdtempSync(path.join(this.folder, contentId, 'report-'));
  }
}
