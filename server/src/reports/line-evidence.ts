import type { LineState } from '../findings/report';
import type { LineMap } from '../git/line-map';
import { append } from '../support/maps';
import { splitLines } from '../support/text';
import type { Owner } from '../languages/executable-lines';
import type { Branch, Measurement, Span, Statement } from './formats/model';

/** What one measurement says of a line of the target. */
export type Evidence =
  | { kind: 'ran'; arms: Omit<Branch, 'line'>[]; knowsBranches: boolean }
  /** `unlisted`: the tool does not count the line as a statement. */
  | { kind: 'missed' | 'unknown' | 'unlisted' };

/** Answers for lines of the target from a measurement of a text that may differ from it. */
export class LineEvidence {
  private readonly starting: Map<number, Statement[]>;
  private readonly branches: Map<number, Branch[]>;
  private textLines?: string[];

  constructor(
    private readonly measurement: Measurement,
    private readonly measuredText: string,
    /** From the measured text to the target. */
    private readonly map: Pick<LineMap, 'backward'>,
  ) {
    this.starting = byLine(measurement.statements);
    this.branches = byLine(measurement.branches);
  }

  about(targetLine: number, owner: Owner): Evidence {
    const line = this.map.backward(targetLine);
    if (line === undefined) return { kind: 'unknown' };
    const own = this.listedOn(line);
    const verdicts = own.length > 0 ? own : this.inherited(line, owner);
    if (verdicts.length === 0) return { kind: owner.isAlwaysListed ? 'unknown' : 'unlisted' };
    // V8 counts a function's first line as run when the function is merely defined.
    const isUncalled = this.measurement.calls.get(line) === false;
    if (!verdicts.some(({ ran }) => ran) || (isUncalled && owner.functionLine === targetLine))
      return { kind: 'missed' };

    // In `if (x) return 0;` the statement that did not run is a branch that was not taken.
    const statements = own.flatMap(({ ran, span }) =>
      span ? [{ key: `at ${span.column}`, taken: ran, span }] : [],
    );
    const call = owner.inlineFunctions?.includes(targetLine)
      ? [{ key: 'call', taken: !isUncalled }]
      : [];
    const arms = [...(this.branches.get(line) ?? []), ...statements, ...call];
    return { kind: 'ran', arms, knowsBranches: this.branches.size > 0 || statements.length > 0 };
  }

  private listedOn(line: number): { ran: boolean; span?: Span }[] {
    const ran = this.measurement.lines.get(line);
    if (ran !== undefined) return [{ ran }];
    const statements =
      this.starting.get(line) ??
      this.measurement.blocks.filter((block) => this.holdsCode(block, line));
    return statements.map((statement) => ({ ran: statement.ran, span: statement }));
  }

  /** A Go block that only touches a line with its brace says nothing about that line. */
  private holdsCode(block: Statement, line: number): boolean {
    if (line < block.line || line > block.endLine) return false;
    const bytes = Buffer.from((this.textLines ??= splitLines(this.measuredText))[line - 1] ?? '');
    const part = bytes.subarray(
      line === block.line ? block.column : 0,
      line === block.endLine ? block.endColumn : undefined,
    );
    return /[^\s{}]/.test(part.toString().replace(/\/\/.*|\belse\b/g, ''));
  }

  /** A further line of a statement shares its state, and the innermost statement decides. */
  private inherited(line: number, owner: Owner): { ran: boolean }[] {
    const ownLines = owner.lines.flatMap((target) => this.map.backward(target) ?? []);
    const innermost = this.measurement.statements.reduce<Statement | undefined>(
      (best, statement) => {
        const isAround = statement.line < line && line <= statement.endLine;
        const isInner = !best || (statement.line - best.line || statement.column - best.column) > 0;
        return isAround && isInner ? statement : best;
      },
      undefined,
    );
    // That an outer statement ran proves nothing for one inside it; that it did not run does.
    const isOwn =
      innermost &&
      (innermost.line >= (ownLines[0] ?? line) ||
        (owner.lines.length === 1 && !owner.isAlwaysListed));
    if (innermost && (isOwn || !innermost.ran)) return [innermost];
    const listed = ownLines.find((other) => this.listedOn(other).length > 0);
    return listed === undefined ? [] : this.listedOn(listed);
  }
}

function byLine<T extends { line: number }>(items: T[]): Map<number, T[]> {
  const groups = new Map<number, T[]>();
  for (const item of items) append(groups, item.line, item);
  return groups;
}

export interface LineVerdict {
  /** Undefined where the line cannot execute. */
  state?: LineState;
  /** The part that did not run, in the measured text; columns hold for the target too. */
  untaken?: Span;
}

/** A line, or a branch, that ran in any measurement has run. */
export function mergeEvidence(all: Evidence[]): LineVerdict {
  const runs = all.filter((evidence) => evidence.kind === 'ran');
  if (runs.length === 0) {
    const has = (kind: Evidence['kind']): boolean => all.some((evidence) => evidence.kind === kind);
    return { state: has('missed') ? 'uncovered' : has('unlisted') ? undefined : 'unknown' };
  }
  // V8 lists a block only where its count differs, so a run with no untaken arm took them all.
  if (runs.some(({ arms, knowsBranches }) => knowsBranches && arms.every(({ taken }) => taken)))
    return { state: 'covered' };
  const arms = runs.flatMap((run) => run.arms);
  const taken = new Set(arms.filter((arm) => arm.taken).map((arm) => arm.key));
  const untaken = arms.filter((arm) => !taken.has(arm.key));
  return untaken.length === 0
    ? { state: 'covered' }
    : { state: 'partial', untaken: untaken.find((arm) => arm.span)?.span };
}
