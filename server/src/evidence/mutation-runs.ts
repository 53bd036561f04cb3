import path from 'node:path';
import type { MutantResult } from '../findings/report';
import { attempt, listFolder, pruneFolder } from '../support/files';
import { type SealedFile, sealedFile } from './sealed';

export interface MutationRun {
  mutants: MutantResult[];
  /** The changed source that could not be judged, and why. */
  obstacles: { path: string; line: number; problem: string }[];
}

const RUNS_KEPT = 30;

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
    return this.file(key).read();
  }

  save(key: string, run: MutationRun): void {
    attempt(() => {
      this.file(key).write(run);
      pruneFolder(this.folder, RUNS_KEPT);
    });
  }

  private file(key: string): SealedFile<MutationRun> {
    return sealedFile(path.join(this.folder, key), ({ mutants, obstacles }) => [
      JSON.stringify([key, mutants, obstacles]),
    ]);
  }
}
