import fs from 'node:fs';
import path from 'node:path';
import { readBytes, remove, writeAtomically } from '../../support/files';
import type { Half } from './script';
import { type HookSetting, isExecutable, LAUNCHERS } from './status';

// A hook outside the git directory is also a team's, or another repository's. It gains one line,
// which names no path of this machine and does nothing where the gate was not installed.

const LINE_MARK = '# added by gatepost';
const SHEBANG = '#!/bin/sh\n';
const FLAGS: Record<Half, string> = {
  'pre-commit': '--message-later',
  'commit-msg': '--message-file "$1"',
};

const isHusky = ({ folder, written }: HookSetting): boolean => folder !== written;

export function callFor(setting: HookSetting, half: Half): string {
  // Husky puts node_modules/.bin on the PATH, so there the line gates the whole team.
  if (isHusky(setting) && fs.existsSync(path.join(setting.root, 'node_modules/.bin/gatepost')))
    return `gatepost check --run ${FLAGS[half]}`;
  return `{ gate="$(git rev-parse --git-common-dir)/${LAUNCHERS}/${half}"; [ ! -x "$gate" ] || "$gate" "$@"; }`;
}

// Read and written byte for byte, whatever the encoding.
const read = (file: string): string | undefined => readBytes(file)?.toString('latin1');
const write = (file: string, text: string, mode?: number): void =>
  writeAtomically(file, Buffer.from(text, 'latin1'), mode);
const withoutLine = (text: string): string =>
  text.replace(new RegExp(`^.* ${LINE_MARK}\r?\n?`, 'm'), '');

/** False where the hook is no shell script of its own, or cannot be written. */
export function addLine(setting: HookSetting, half: Half): boolean {
  const file = path.join(setting.written, half);
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  const text = withoutLine(read(file) ?? (isHusky(setting) ? '' : SHEBANG));
  const shebang = /^#!.*\n/.exec(text)?.[0] ?? '';
  const runsInShell =
    isHusky(setting) || (/\b(ba|da|k|z)?sh\b/.test(shebang) && (!stat || isExecutable(file)));
  if (!runsInShell || stat?.isSymbolicLink()) return false;

  const call = callFor(setting, half);
  // Last is best, after any fixes, and `(exit $?)` keeps the hook's own refusal. But one half
  // must be reached whatever the script does.
  const edited =
    half === 'commit-msg' && /\b(exit|exec)\b/.test(text)
      ? `${shebang}${call} || exit ${LINE_MARK}\n${text.slice(shebang.length)}`
      : `${text}${/[^\n]$/.test(text) ? '\n' : ''}(exit $?) && ${call} ${LINE_MARK}\n`;
  try {
    write(file, edited, stat ? undefined : 0o755);
    return true;
  } catch {
    return false;
  }
}

/** Whether there was one. */
export function removeLine(file: string): boolean {
  const text = read(file) ?? '';
  const rest = withoutLine(text);
  if (rest === text) return false;
  if (rest === '' || rest === SHEBANG) remove(file);
  else write(file, rest);
  return true;
}
