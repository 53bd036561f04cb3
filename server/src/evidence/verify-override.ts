import { type OverrideRow, payloadOf } from './override-log';
import { isSignedBy, MissingKeygen } from './signatures';

/** Why a row lifts nothing. Undefined where one of the `allowed` signed it. */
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
