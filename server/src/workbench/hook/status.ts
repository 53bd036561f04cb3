import fs from 'node:fs';
import path from 'node:path';
import type { Gate } from '../../gate/gate';
import { readText, relativeInside } from '../../support/files';
import { findManager, type Manager } from './managers';
import { type Half, HALVES, HOOK_MARK, programsIn } from './script';

/** Under the git directory: the scripts that a line in somebody else's hook calls. */
export const LAUNCHERS = 'gatepost-hooks';

export interface HookSetting {
  root: string;
  /** Where git looks for hooks. */
  folder: string;
  /** Where people write them: husky keeps only its own stubs in `folder`. */
  written: string;
  /** `private`: in the git directory. `project`: in the working tree. `shared`: elsewhere. */
  kind: 'private' | 'project' | 'shared';
  launchers: string;
  manager?: Manager;
}

export interface HookStatus {
  /** Whether a plain `git commit` runs the gate. */
  installed: boolean;
  /** Whether the gate then gets to see the message. */
  readsMessage: boolean;
  /** Programs that the scripts name and that are no longer there. */
  gone: string[];
}

export async function hookSetting({ repository }: Gate): Promise<HookSetting> {
  const { git, root, commonDir } = repository;
  // Git answers with `core.hooksPath` where that is set, and resolves links.
  const answer = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
  const folder = path.resolve(answer.trimEnd());
  const isIn = (place: string): boolean => relativeInside(place, folder) !== undefined;
  return {
    root,
    folder,
    written: path.basename(folder) === '_' ? path.dirname(folder) : folder,
    kind: isIn(commonDir) ? 'private' : isIn(root) ? 'project' : 'shared',
    launchers: path.join(commonDir, LAUNCHERS),
    manager: findManager(root, folder),
  };
}

export const isExecutable = (file: string): boolean => {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  return !!stat && (process.platform === 'win32' || (stat.mode & 0o100) !== 0);
};

/** The files that may hold a script of Gatepost's for this half. */
export const scriptPlaces = ({ folder, launchers }: HookSetting, half: Half): string[] =>
  [folder, launchers].map((place) => path.join(place, half));

/** The text that calls the gate in this hook: Gatepost's own script, or one line. */
export function callIn(setting: HookSetting, half: Half): string | undefined {
  const { folder, written, launchers, manager } = setting;
  if (!isExecutable(path.join(folder, half))) return undefined;
  const hook = readText(path.join(folder, half)) ?? '';
  if (hook.includes(HOOK_MARK)) return hook;
  const calls = (text = ''): string[] => text.match(/^[^#\n]*gatepost(\.js['"]?)? check.*/gm) ?? [];
  if (manager?.owns.includes(half))
    return calls(manager.config).find(
      (line) => line.includes('--message-file') === (half === 'commit-msg'),
    );
  const text = readText(path.join(written, half));
  return (
    calls(text)[0] ?? (text?.includes(LAUNCHERS) ? readText(path.join(launchers, half)) : undefined)
  );
}

export async function hookStatus(gate: Gate): Promise<HookStatus> {
  const setting = await hookSetting(gate);
  const calls = HALVES.map((half) => callIn(setting, half));
  const programs = calls.flatMap((call) => Object.values<string>({ ...programsIn(call ?? '') }));
  return {
    installed: calls.some(Boolean),
    readsMessage: /--message-file|GATEPOST_MESSAGE_FILE/.test(calls[1] ?? ''),
    gone: [...new Set(programs)].filter((program) => !fs.existsSync(program)),
  };
}
