import { diffArrays } from 'diff';
import { splitLines } from '../support/text';

// Past this many edits among lines that both texts hold, the rest counts as rewritten.
const MOST_EDITS = 5000;

/** Carries 1-based line numbers between two texts. A line that was edited has no counterpart. */
export class LineMap {
  protected readonly toNew: Int32Array;
  protected readonly toOld: Int32Array;

  constructor(oldText: string, newText: string) {
    const oldLines = splitLines(oldText);
    const newLines = splitLines(newText);
    const [oldKept, newKept] = commonLines(oldLines, newLines);
    joinEdits(oldLines, oldKept);
    joinEdits(newLines, newKept);

    this.toNew = new Int32Array(oldLines.length);
    this.toOld = new Int32Array(newLines.length);
    let to = 0;
    oldKept.forEach((kept, from) => {
      if (!kept) return;
      to = newKept.indexOf(true, to) + 1;
      this.toNew[from] = to;
      this.toOld[to - 1] = from + 1;
    });
  }

  forward(oldLine: number): number | undefined {
    return this.toNew[oldLine - 1] || undefined;
  }

  backward(newLine: number): number | undefined {
    return this.toOld[newLine - 1] || undefined;
  }

  /** The counterpart, or else the line that stands where the old one stood. */
  nearest(oldLine: number): number {
    let above = Math.min(oldLine, this.toNew.length);
    while (above > 0 && !this.forward(above)) above--;
    const line = (this.forward(above) ?? 0) + (above === oldLine ? 0 : 1);
    return Math.max(1, Math.min(line, this.toOld.length));
  }

  /** Lines of the new text that were added or modified. */
  added(): number[] {
    const lines: number[] = [];
    this.toOld.forEach((from, index) => from || lines.push(index + 1));
    return lines;
  }
}

function commonLines(oldLines: string[], newLines: string[]): [boolean[], boolean[]] {
  // A line that only one side holds cannot match. Leaving those out keeps a rewrite linear.
  const shared = (lines: string[], other: Set<string>): number[] =>
    lines.flatMap((line, index) => (other.has(line) ? [index] : []));
  const olds = shared(oldLines, new Set(newLines));
  const news = shared(newLines, new Set(oldLines));
  const same = (from: number, to: number): boolean => oldLines[from] === newLines[to];

  const oldKept = oldLines.map(() => false);
  const newKept = newLines.map(() => false);
  const parts = diffArrays(olds, news, { comparator: same, maxEditLength: MOST_EDITS }) ?? [
    { added: false, removed: false, count: olds.findIndex((at, i) => !same(at, news[i] ?? -1)) },
  ];
  let from = 0;
  let to = 0;
  for (const { added, removed, count } of parts) {
    for (let step = 0; step < count; step++) {
      if (!added && !removed) oldKept[olds[from]!] = newKept[news[to]!] = true;
      if (!added) from++;
      if (!removed) to++;
    }
  }
  return [oldKept, newKept];
}

/** Slides each run of edits up, then down, as git does, so that runs which can touch become one. */
function joinEdits(lines: string[], kept: boolean[]): void {
  for (let start = kept.indexOf(false); start >= 0;) {
    let end = start;
    let size;
    const grow = (): void => {
      while (kept[start - 1] === false) start--;
      while (kept[end] === false) end++;
    };
    do {
      grow();
      size = end - start;
      for (; start > 0 && lines[start - 1] === lines[end - 1]; grow()) {
        kept[--start] = false;
        kept[--end] = true;
      }
      for (; end < lines.length && lines[start] === lines[end]; grow()) {
        kept[start++] = true;
        kept[end++] = false;
      }
    } while (size !== end - start);
    start = kept.indexOf(false, end);
  }
}
