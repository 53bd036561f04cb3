import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { allowedSigners } from '../checks/overrides';
import { type OverrideRow, payloadOf } from '../evidence/override-log';
import {
  createKey,
  isSshKey,
  NAMESPACE,
  ownKeyFile,
  publicKeyOf,
  sign,
} from '../evidence/signatures';
import { problemWith } from '../evidence/verify-override';
import type { Finding } from '../findings/finding';
import type { Repository } from '../git/repository';
import { MERGE_ATTRIBUTES, POLICY_FILES } from '../policy/schemas';
import { GateError } from '../support/errors';
import { readText, withLock, writeAtomically } from '../support/files';
import { withLines } from '../support/text';
import type { CheckOptions, Judgement } from './judgement';

export interface OverrideOptions extends Pick<
  CheckOptions,
  'base' | 'amend' | 'coverage' | 'baseCoverage' | 'assumeFresh'
> {
  findingId: string;
  reason: string;
  /** A private key file, or a public one whose agent signs. By default git's `user.signingkey`. */
  key?: string;
  /** Asked where there is no key. On true, one is created in `file`. */
  mayCreateKey?: (file: string) => Promise<boolean>;
}

export interface OverrideOutcome {
  finding: Finding;
  signer: string;
  /** No signers were listed, so this key now is. */
  enrolled: boolean;
}

/** Signs a row for the finding, and stages it. Nothing is written unless the row verifies. */
export async function signOverride(
  repository: Repository,
  { change, facts }: Judgement,
  finding: Finding,
  options: OverrideOptions,
): Promise<OverrideOutcome> {
  const key = await chooseKey(repository, options);
  const publicKey = await publicKeyOf(key);
  const email =
    (await repository.config('user.email'))?.replace(/[\s",*?!]/g, '_') ??
    os.userInfo().username.replace(/\s/g, '_');
  const listed = allowedSigners(change);
  const enrolment =
    listed.length === 0 ? `${email} namespaces="${NAMESPACE}" ${publicKey}` : undefined;
  const refusal = new GateError(
    `This key is not an allowed signer. Ask one to override, or to commit this line to ${POLICY_FILES.signers} first: ${email} ${publicKey}`,
  );

  const unsigned = {
    schema_version: 1 as const,
    finding_id: finding.id,
    code: finding.code,
    path: finding.path,
    symbol: finding.symbol,
    lines: facts.get(finding.id)?.lines?.digests,
    reason: options.reason.trim(),
    signer: principalFor(listed, publicKey, email),
    time: new Date().toISOString(),
    base: change.baseCommit?.id ?? null,
  };
  const row: OverrideRow = { ...unsigned, signature: await sign(payloadOf(unsigned), key) };
  if (await problemWith(row, enrolment ? [enrolment] : listed)) throw refusal;

  const lines = new Map<string, string[]>([
    [POLICY_FILES.overrides, [JSON.stringify(row)]],
    [POLICY_FILES.attributes, MERGE_ATTRIBUTES],
  ]);
  if (enrolment) lines.set(POLICY_FILES.signers, [enrolment]);
  await withLock(repository.evidenceDir, 'files', async () => {
    for (const [file, added] of lines) {
      const place = path.join(repository.root, file);
      const text = readText(place) ?? change.target.read(file) ?? '';
      writeAtomically(place, withLines(text, added));
    }
    await repository.stage([...lines.keys()]);
  });
  return { finding, signer: row.signer, enrolled: enrolment !== undefined };
}

async function chooseKey(
  repository: Repository,
  { key, mayCreateKey }: OverrideOptions,
): Promise<string> {
  if (key !== undefined) {
    if (!fs.statSync(key, { throwIfNoEntry: false })?.isFile())
      throw new GateError(`There is no key at ${key}. Check the path given to --key.`);
    return key;
  }
  const configured = (await repository.config('user.signingkey', 'path')) ?? '';
  const usable = [configured, path.resolve(repository.root, configured)].find(
    (candidate) => candidate && isSshKey(candidate),
  );
  if (usable) return usable;

  const own = ownKeyFile();
  if (fs.existsSync(own)) return own;
  if (!(await mayCreateKey?.(own)))
    throw new GateError(
      "There is no SSH key to sign with. Name one with --key or in git's user.signingkey, or add --create-key to make one.",
    );
  await createKey(own);
  return own;
}

/** The name under which the signers file knows this key. */
function principalFor(listed: string[], publicKey: string, email: string): string {
  const names = listed
    .filter((row) => row.includes(publicKey.split(' ')[1]!))
    .flatMap((row) => row.split(/\s/)[0]!.replaceAll('"', '').split(','));
  return names.includes(email) ? email : (names.find((name) => !/[*?!]/.test(name)) ?? email);
}
