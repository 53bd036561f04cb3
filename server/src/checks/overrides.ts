import { type OverrideRow, parseRow, payloadOf } from '../evidence/override-log';
import { CATALOGUE, type Code } from '../findings/catalogue';
import type { Fact } from '../findings/finding';
import type { Change } from '../git/change';
import { POLICY_FILES } from '../policy/schemas';
import { splitLines } from '../support/text';
import { rowsOf } from './weakened';

const { overrides, signers } = POLICY_FILES;

/** The base's signers where it lists any, so that a change cannot admit its own signer. */
export function allowedSigners({ base, target }: Change): string[] {
  const established = rowsOf(base, signers);
  return established.length > 0 ? established : rowsOf(target, signers);
}

/** A line of the log. `row` is absent where it cannot be read. */
export interface LogEntry {
  line: number;
  text: string;
  row?: OverrideRow;
}

/** The rows that this change adds. Older rows lift nothing. */
export function newRows(change: Change): LogEntry[] {
  if (!change.files.some(({ path }) => path === overrides)) return [];
  // By what was signed, so that an old row cannot be made new by spelling it differently.
  const keyOf = (text: string): string => {
    const row = parseRow(text);
    return row ? payloadOf(row) : text;
  };
  const old = new Set(change.parents.flatMap(({ base }) => rowsOf(base, overrides)).map(keyOf));
  return splitLines(change.target.read(overrides) ?? '')
    .map((text, index) => ({ line: index + 1, text: text.trim() }))
    .filter(({ text }) => text !== '' && !old.has(keyOf(text)))
    .map((entry) => ({ ...entry, row: parseRow(entry.text) }));
}

export const invalidOverride = (
  { line, text }: LogEntry,
  problem = 'it is not an override record that this Gatepost reads',
): Fact => ({
  code: 'override.invalid',
  detail: `This override lifts nothing: ${problem}.`,
  identity: text,
  path: overrides,
  line,
});

// The findings that a check which runs nothing would have made.
const NEEDS_NO_RUN =
  /^(fence|scope|approval|network|rule|policy|suppression)\.|^tests\.(focused|skipped|removed)$/;

export interface OverrideUse {
  signed: readonly OverrideRow[];
  /** Those that lift a finding. */
  used: readonly OverrideRow[];
  haveTestsRun: boolean;
  haveMutantsRun: boolean;
}

/** Rows about to be committed whose finding is gone. Once committed, they stay for ever. */
export function unusedOverrides(change: Change, use: OverrideUse): Fact[] {
  if (change.kind !== 'staged' || change.branchTip) return [];
  const isJudged = (code: string): boolean =>
    CATALOGUE[code as Code]?.check === 'mutation'
      ? use.haveMutantsRun
      : use.haveTestsRun || NEEDS_NO_RUN.test(code);
  const unused = new Set(
    use.signed
      // A row with another base was signed for a finding of the whole branch.
      .filter((row) => row.base === (change.baseCommit?.id ?? null))
      .filter((row) => !use.used.includes(row) && isJudged(row.code))
      .map(payloadOf),
  );
  return newRows(change).flatMap(({ line, text, row }): Fact[] => {
    if (!row || !unused.has(payloadOf(row))) return [];
    const detail = `This override of ${row.code} is no longer needed: the change has no finding ${row.finding_id}. Remove the row before you commit.`;
    return [{ code: 'override.unused', detail, identity: text, path: overrides, line }];
  });
}
