import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { GateError } from '../support/errors';
import { discard, readText } from '../support/files';

// Keeps a signature made for git, or for anything else, from passing as an override.
export const NAMESPACE = 'gatepost-override';

export class MissingKeygen extends GateError {
  constructor() {
    super(
      'ssh-keygen was not found, and overrides are signed and verified with it. Install OpenSSH 8.1 or later.',
    );
  }
}

/** `interactive` leaves it the terminal, to ask for a passphrase or a touch. */
async function keygen(
  args: string[],
  options: { input?: string; interactive?: boolean } = {},
): Promise<{ ok: boolean; output: string; said: string }> {
  const [{ execa }, { default: which }] = await Promise.all([import('execa'), import('which')]);
  const program = await which('ssh-keygen', { nothrow: true });
  if (!program) throw new MissingKeygen();
  const { interactive, input = '' } = options;
  const result = await execa(program, args, {
    reject: false,
    ...(interactive
      ? { stdin: 'inherit', stderr: process.stderr.isTTY ? ['pipe', 'inherit'] : 'pipe' }
      : { input }),
  });
  return {
    ok: result.exitCode === 0,
    output: String(result.stdout),
    said: String(result.stderr).trim().split('\n').at(-1) ?? '',
  };
}

async function withFiles<T>(
  files: Record<string, string>,
  use: (place: (name: string) => string) => Promise<T>,
): Promise<T> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-sign-'));
  try {
    for (const [name, text] of Object.entries(files))
      fs.writeFileSync(path.join(folder, name), text, { mode: 0o600 });
    return await use((name) => path.join(folder, name));
  } finally {
    discard(folder);
  }
}

const PUBLIC_KEY = /^(?:key::)?((?:ssh|ecdsa|sk)-\S+ AAAA\S+)/;

/** Whether git's `user.signingkey` is an SSH key: a file, or a public key whose agent signs. */
export const isSshKey = (key: string): boolean =>
  PUBLIC_KEY.test(key) ||
  (fs.statSync(key, { throwIfNoEntry: false })?.isFile() === true &&
    /PRIVATE KEY-----|^(ssh|ecdsa|sk)-/.test(readText(key) ?? ''));

/** "type base64" */
export async function publicKeyOf(key: string): Promise<string> {
  const written =
    PUBLIC_KEY.exec(key) ?? PUBLIC_KEY.exec(readText(`${key}.pub`) ?? readText(key) ?? '');
  if (written) return written[1]!;
  const { output, said } = await keygen(['-y', '-f', key], { interactive: true });
  const derived = PUBLIC_KEY.exec(output)?.[1];
  if (!derived)
    throw new GateError(`${key} is not a usable SSH key (${said}). Name one with --key.`);
  return derived;
}

export function sign(payload: string, key: string): Promise<string> {
  const literal = PUBLIC_KEY.exec(key)?.[1];
  // Signing a file leaves the terminal free for the passphrase.
  return withFiles({ payload, 'key.pub': `${literal}\n` }, async (place) => {
    const args = [
      '-Y',
      'sign',
      '-n',
      NAMESPACE,
      '-f',
      literal ? place('key.pub') : key,
      place('payload'),
    ];
    const { ok, said } = await keygen(args, { interactive: true });
    if (!ok)
      throw new GateError(
        `ssh-keygen could not sign (${said}). Check the key and its passphrase, or add it to ssh-agent.`,
      );
    return readText(place('payload.sig'))!;
  });
}

export function isSignedBy(
  payload: string,
  signature: string,
  signer: string,
  allowedSigners: string,
): Promise<boolean> {
  return withFiles({ signature, signers: allowedSigners }, async (place) => {
    const args = [
      '-Y',
      'verify',
      '-n',
      NAMESPACE,
      '-f',
      place('signers'),
      '-I',
      signer,
      '-s',
      place('signature'),
    ];
    return (await keygen(args, { input: payload })).ok;
  });
}

/** The key that Gatepost makes on request, for those whose git signs with none. */
export const ownKeyFile = (): string => path.join(os.homedir(), '.ssh', 'gatepost_ed25519');

/** On a terminal, ssh-keygen asks for a passphrase. */
export async function createKey(file: string): Promise<void> {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const passphrase = process.stdin.isTTY ? [] : ['-N', ''];
  const { ok, said } = await keygen(
    ['-q', '-t', 'ed25519', '-C', 'gatepost', '-f', file, ...passphrase],
    { interactive: true },
  );
  if (!ok)
    throw new GateError(`ssh-keygen could not create ${file} (${said}). Name a key with --key.`);
}
