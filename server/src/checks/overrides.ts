import { type OverrideRow, parseRow, payloadOf } from '../evidence/override-log';
import { isSignedBy, MissingKeygen } from '../evidence/signatures';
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

/** Verifies the rows that this change adds. Older rows lift nothing. */
export async function checkOverrides(
  change: Change,
): Promise<{ facts: Fact[]; signed: OverrideRow[] }> {
  const facts: Fact[] = [];
  const signed: OverrideRow[] = [];
  if (!change.files.some(({ path }) => path === overrides)) return { facts, signed };

  // By what was signed, so that an old row cannot be made new by spelling it differently.
  const keyOf = (line: string): string => {
    const row = parseRow(line);
    return row ? payloadOf(row) : line;
  };
  const old = new Set(change.parents.flatMap(({ base }) => rowsOf(base, overrides)).map(keyOf));
  for (const [index, text] of splitLines(change.target.read(overrides) ?? '').entries()) {
    const line = text.trim();
    if (line === '' || old.has(keyOf(line))) continue;
    const row = parseRow(line);
    const problem = row
      ? await problemWith(row, allowedSigners(change))
      : 'it is not an override record that this Gatepost reads';
    if (row && !problem) signed.push(row);
    else
      facts.push({
        code: 'override.invalid',
        detail: `This override lifts nothing: ${problem}.`,
        identity: line,
        path: overrides,
        line: index + 1,
      });
  }
  return { facts, signed };
}

export async function problemWith(
  row: OverrideRow,
  allowed: string[],
): Promise<string | undefined> {
  try {
    const isValid = await isSignedBy(
      payloadOf(row),
      row.signature,
      row.signer,
      `${allowed.join('\n')}\n`,
    );
    return isValid
      ? undefined
      : `its signature is not that of an allowed signer named ${row.signer}`;
  } catch (error) {
    if (error instanceof MissingKeygen)
      return 'ssh-keygen is needed to verify it and was not found. Install OpenSSH';
    throw error;
  }
}
