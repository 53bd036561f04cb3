import type { Change } from '../../git/change';
import type { Snapshot } from '../../git/snapshot';
import { isProgram, kindOf, measurableIn } from '../../reports/measurable';
import type { ChangedCode, FileMeasurer } from '../../reports/measure-file';
import type { Source } from '../../reports/report-set';
import { isModule } from '../../support/file-kinds';
import { remember } from '../../support/maps';
import { folderOf } from '../../workspace/paths';
import { workspaceOf } from '../../workspace/workspace';
import type { Novelty } from './new-code';

/** Tells which uncovered lines were untested before the change, and by no fault of it. */
export class OldDebt {
  private readonly ranByPath = new Map<string, boolean>();
  private readonly loadsByKind = new Map<string, boolean>();
  private readonly target: Snapshot;

  constructor(
    private readonly change: Change,
    private readonly sources: Source[],
    private readonly measurer: FileMeasurer,
    /** The reports may hold only the changed files, and only the tests that reach those. */
    private readonly isPartialRun: boolean,
  ) {
    this.target = change.target;
  }

  among(uncovered: number[], code: ChangedCode, novelties: Map<number, Novelty>): number[] {
    if (uncovered.length === 0) return [];
    const { path } = code.file;
    const isOld = this.change.parents.some(({ files }) =>
      files.some((file) => file.path === path && file.status !== 'added'),
    );
    if (isOld && !this.isLoaded(code) && this.testsLoadSource(path)) return uncovered;

    const entered = new Map<number[], boolean>();
    return uncovered.filter((line) => {
      const { kind, entryLines } = novelties.get(line)!;
      return (
        kind === 'reworded' ||
        (entryLines && !remember(entered, entryLines, () => this.mayHaveRun(code, entryLines)))
      );
    });
  }

  private mayHaveRun(code: ChangedCode, lines: number[]): boolean {
    const executable = lines.filter((line) => code.executable.has(line));
    const verdict = this.measurer.measure({ ...code, lines: executable });
    return [...(verdict?.values() ?? [])].some(({ state }) => state && state !== 'uncovered');
  }

  private isLoaded({ file: { path, oldPath }, executable }: ChangedCode): boolean {
    if (this.hasRun(path) || this.hasRun(oldPath)) return true;
    // Go loads a package whole.
    if (path.endsWith('.go'))
      return this.listed().some(
        (other) => folderOf(other) === folderOf(path) && this.hasRun(other),
      );
    // Loading a file of nothing but functions runs no statement, so a report cannot tell.
    const isSilent = [...executable.values()].every(({ functionLine }) => functionLine);
    const isListed = this.sources.some((source) => source.entriesOf(path));
    if (!isModule(path) || !isSilent || !isListed) return false;
    const workspace = workspaceOf(this.target);
    return [...workspace.imports.dependents([path])].some(
      (importer) => workspace.roleOf(importer) === 'test',
    );
  }

  /** A suite that loads no source at all excuses nothing. */
  private testsLoadSource(path: string): boolean {
    return remember(this.loadsByKind, kindOf(path), () => {
      const isSource = measurableIn(this.target, []);
      if (this.listed().some((other) => isSource(other) && this.hasRun(other))) return true;
      if (!this.isPartialRun) return false;
      const workspace = workspaceOf(this.target);
      const loadsSource = (test: string): boolean =>
        isModule(path)
          ? [...workspace.imports.closureOf([test])].some(
              (file) => isModule(file) && isSource(file),
            )
          : kindOf(test) === kindOf(path);
      return this.target
        .list()
        .some((file) => isProgram(file) && workspace.roleOf(file) === 'test' && loadsSource(file));
    });
  }

  private listed(): string[] {
    return this.sources.flatMap((source) => [...source.files().keys()]);
  }

  private hasRun(path: string): boolean {
    return remember(this.ranByPath, path, () =>
      this.sources
        .flatMap((source) => source.entriesOf(path) ?? [])
        .map((entry) => entry.measure())
        .some(
          ({ lines, statements, blocks, calls }) =>
            [...lines.values(), ...calls.values()].includes(true) ||
            [...statements, ...blocks].some(({ ran }) => ran),
        ),
    );
  }
}
