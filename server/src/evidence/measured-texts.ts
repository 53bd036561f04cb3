import fs from 'node:fs';
import path from 'node:path';
import { textUnchangedSince } from '../git/working-tree';
import { attempt, pruneFolder } from '../support/files';
import { readSealed, writeSealed } from '../support/sealed';
import { digest } from '../support/text';
import type { ReportFile } from '../reports/report-files';

const REPORTS_KEPT = 50;

/** What a file held when a report was written, remembered so that the report outlives later edits. */
export class MeasuredTexts {
  private readonly folder: string;

  constructor(
    private readonly root: string,
    evidenceDir: string,
  ) {
    this.folder = path.join(evidenceDir, 'measured');
  }

  /** Undefined where the file was modified after the report and the gate never saw it before. */
  textOf(report: ReportFile, file: string): string | undefined {
    const place = path.join(this.folderOf(report), digest(file).slice(0, 32));
    const kept = readSealed<string>(place, file);
    if (kept !== undefined) return kept;
    const text = textUnchangedSince(this.root, file, report.modified);
    if (text !== undefined) writeSealed(place, file, text);
    return text;
  }

  /** On first sight of a report, remembers the files that may be staged later. */
  async greet(reports: ReportFile[], editedFiles: () => Promise<string[]>): Promise<void> {
    const unseen = reports.filter((report) => !fs.existsSync(this.folderOf(report)));
    if (unseen.length === 0) return;
    const files = await editedFiles();
    attempt(() => pruneFolder(this.folder, REPORTS_KEPT + reports.length));
    for (const report of unseen) {
      attempt(() => fs.mkdirSync(this.folderOf(report), { recursive: true }));
      for (const file of files) this.textOf(report, file);
    }
  }

  private folderOf({ file, size, modified }: ReportFile): string {
    return path.join(this.folder, digest(`${file} ${size} ${modified}`).slice(0, 32));
  }
}
