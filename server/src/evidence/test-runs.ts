import fs from 'node:fs';
import path from 'node:path';
import type { ReportFile } from '../reports/report-files';
import type { Calls } from '../runners/calls';
import { listFolder, pruneFolder, readOwnJson, writeAtomically } from '../support/files';
import { digest } from '../support/text';
import type { FeedbackRecord } from './feedback-log';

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
    const stored = readOwnJson<TestRun & { seal: string }>(
      path.join(this.folder, contentId, 'run.json'),
      (run) => run.seal === sealOf(contentId, run),
    );
    return { parts: stored?.parts ?? [], plans: stored?.plans ?? {} };
  }

  save(contentId: string, run: TestRun): void {
    const text = JSON.stringify({ ...run, seal: sealOf(contentId, run) });
    writeAtomically(path.join(this.folder, contentId, 'run.json'), text);
    pruneFolder(this.folder, RUNS_KEPT);
  }

  /** An empty folder of its own for one command's reports, so that two gates cannot collide. */
  newReportFolder(contentId: string): string {
    fs.mkdirSync(path.join(this.folder, contentId), { recursive: true });
    return fs.mkdtempSync(path.join(this.folder, contentId, 'report-'));
  }
}

const sealOf = (contentId: string, { parts, plans }: TestRun): string =>
  digest(
    JSON.stringify([contentId, parts, plans]),
    ...parts.flatMap(({ reports }) => reports.map(({ file }) => fs.readFileSync(file))),
  );
