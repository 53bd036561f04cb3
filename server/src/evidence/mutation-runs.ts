import path from 'node:path';
import type { MutantResult } from '../findings/report';
import { attempt, listFolder, pruneFolder, readOwnJson, writeAtomically } from '../support/files';
import { digest } from '../support/text';

export interface MutationRun {
  mutants: MutantResult[];
  /** The changed source that could not be judged, and why. */
  obstacles: { path: string; line: number; problem: string }[];
}

const RUNS_KEPT = 30;

const sealOf = (key: string, { mutants, obstacles }: MutationRun): string =>
  digest(JSON.stringify([key, mutants, obstacles]));

/** What mutation found, by the content and the change that it ran on. A damaged run is no evidence. */
export class MutationRuns {
  private readonly folder: string;

  constructor(evidenceDir: string) {
    this.folder = path.join(evidenceDir, 'mutations');
  }

  isEmpty(): boolean {
    return listFolder(this.folder).length === 0;
  }

  load(key: string): MutationRun | undefined {
    return readOwnJson<MutationRun & { seal: string }>(
      path.join(this.folder, key),
      (run) => run.seal === sealOf(key, run),
    );
  }

  save(key: string, run: MutationRun): void {
    attempt(() => {
      const text = JSON.stringify({ ...run, seal: sealOf(key, run) });
      writeAtomically(path.join(this.folder, key), text);
      pruneFolder(this.folder, RUNS_KEPT);
    });
  }
}
