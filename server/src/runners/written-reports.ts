import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../git/snapshot';
import { findReports, type ReportFile } from '../reports/report-files';
import { packageFolders } from '../workspace/manifests';

/** Call before a command. What it returns copies the reports that the command wrote into a folder. */
export async function watchReports(
  target: Snapshot,
  root: string,
  configured: string[],
): Promise<(folder: string) => Promise<ReportFile[]>> {
  const find = (): Promise<ReportFile[]> => findReports(root, packageFolders(target), configured);
  // An older report that lies there, or is committed, is not this run's.
  const before = new Map((await find()).map(({ file, modified }) => [file, modified]));
  return async (folder) =>
    (await find())
      .filter(({ file, modified }) => modified !== before.get(file))
      .map((report) => {
        const file = path.join(
          fs.mkdtempSync(path.join(folder, 'run-')),
          path.basename(report.file),
        );
        fs.copyFileSync(report.file, file);
        return { ...report, file };
      });
}
