import type { Judgement } from '../gate/judgement';
import type { Lines } from './carry';

/** Staging one more file voids a test run, but not the marks of the files that stay as they were. */
export class LastCoverage {
  private readonly byPath = new Map<string, { fingerprint: string; lines: Lines }>();

  /** By path, in the staged text. */
  linesFor(staged: Judgement | undefined): Map<string, Lines> {
    if (!staged) return new Map();
    const { coverage, tests } = staged.report;
    const shown = new Map<string, Lines>(coverage?.files.map((file) => [file.path, file]));
    const earlier = new Map(this.byPath);
    this.byPath.clear();
    for (const { path, fingerprint } of staged.change.files) {
      const last = earlier.get(path);
      const isKept = tests === 'not_run' && last?.fingerprint === fingerprint;
      if (isKept) shown.set(path, last.lines);
      const lines = shown.get(path);
      if (lines && (isKept || tests === 'passed' || tests === 'failed'))
        this.byPath.set(path, { fingerprint, lines });
    }
    return shown;
  }
}
