import type { ReportFile } from './report-files';
import type { ChangedFile } from '../git/change';
import { LineMap } from '../git/line-map';
import type { Snapshot } from '../git/snapshot';
import { remember } from '../support/maps';
import type { Executable } from '../languages/executable-lines';
import { type Evidence, LineEvidence, type LineVerdict, mergeEvidence } from './line-evidence';
import { kindOf, topFolderOf } from './measurable';
import type { Source } from './report-set';

export interface ChangedCode {
  file: ChangedFile;
  executable: Executable;
  /** Changed and executable, ascending. */
  lines: number[];
}

export type FileVerdict = Map<number, LineVerdict>;

/** Puts the changed lines of a file against every report that has something to say about it. */
export class FileMeasurer {
  private readonly areas = new Map<Source, Set<string>>();

  constructor(
    private readonly target: Snapshot,
    private readonly sources: Source[],
    private readonly measuredText: (report: ReportFile, path: string) => string | undefined,
  ) {}

  /** Undefined where no report measures such a file in its part of the repository. */
  measure(code: ChangedCode): FileVerdict | undefined {
    const richest = this.listed(
      code,
      this.sources.filter((source) => !source.isTwin),
    );
    if (richest && !hasUnknown(richest)) return richest;
    return this.listed(code, this.sources) ?? this.omitted(code);
  }

  /** Whether any report measures files of this kind. */
  knowsKind(path: string): boolean {
    return this.sources.some((source) =>
      [...this.areasOf(source)].some((area) => area.startsWith(`${kindOf(path)}\0`)),
    );
  }

  private listed(
    { file, executable, lines }: ChangedCode,
    sources: Source[],
  ): FileVerdict | undefined {
    const answers = sources.flatMap((source) => {
      const entries =
        source.entriesOf(file.path) ??
        (file.status === 'renamed' ? source.entriesOf(file.oldPath) : undefined);
      if (!entries) return [];
      const text = this.textFor(source, file);
      const map = this.mapFrom(text, file);
      return entries
        .map((entry) => new LineEvidence(entry.measure(), text ?? '', map))
        .map((evidence) => lines.map((line) => evidence.about(line, executable.get(line)!)))
        .filter((answer) => !source.isForgotten || answer.every(({ kind }) => kind !== 'unknown'));
    });
    return verdictOf(lines, answers);
  }

  /** No test loaded the file, though its neighbours were measured. */
  private omitted({ file, lines }: ChangedCode): FileVerdict | undefined {
    const area = this.areaOf(file.path);
    const answers = this.sources
      .filter((source) => !source.isForgotten && this.areasOf(source).has(area))
      .map((source) => this.mapFrom(this.textFor(source, file), file))
      .map((map) =>
        lines.map((line): Evidence => ({ kind: map.backward(line) ? 'missed' : 'unknown' })),
      );
    return verdictOf(lines, answers);
  }

  private textFor({ report }: Source, file: ChangedFile): string | undefined {
    return (
      this.measuredText(report, file.path) ??
      (file.status === 'renamed' ? this.measuredText(report, file.oldPath) : undefined)
    );
  }

  private mapFrom(text: string | undefined, file: ChangedFile): Pick<LineMap, 'backward'> {
    const targetText = this.target.read(file.path) ?? '';
    return text === targetText ? { backward: (line) => line } : new LineMap(text ?? '', targetText);
  }

  private areaOf(path: string): string {
    const { home, top } = topFolderOf(this.target, path);
    return [kindOf(path), home, top].join('\0');
  }

  private areasOf(source: Source): Set<string> {
    return remember(
      this.areas,
      source,
      () => new Set([...source.files().keys()].map((path) => this.areaOf(path))),
    );
  }
}

const hasUnknown = (verdict: FileVerdict): boolean =>
  [...verdict.values()].some(({ state }) => state === 'unknown');

function verdictOf(lines: number[], answers: Evidence[][]): FileVerdict | undefined {
  if (answers.length === 0) return undefined;
  return new Map(
    lines.map((line, index) => [line, mergeEvidence(answers.map((answer) => answer[index]!))]),
  );
}
