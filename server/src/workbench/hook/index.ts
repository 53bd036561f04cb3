import fs from 'node:fs';
import path from 'node:path';
import type { Gate } from '../../gate/gate';
import { GateError } from '../../support/errors';
import { readText, relativeInside, remove, writeAtomically } from '../../support/files';
import { hasAlias, setAlias } from '../git-alias';
import { addLine, callFor, removeLine } from './lines';
import { SIMPLE_GIT_HOOKS } from './managers';
import { HALVES, hookScript, type Programs, programsIn } from './script';
import { callIn, type HookSetting, hookSetting, hookStatus, scriptPlaces } from './status';
import { unwrap, wrap } from './wrap';

export { hookStatus };

const nameOf = ({ root }: HookSetting, file: string): string => relativeInside(root, file) ?? file;

/** `bin` is the script that the hook is to run. Returns what was done, for the user. */
export async function installHook(gate: Gate, bin: string): Promise<string> {
  const setting = await hookSetting(gate);
  if (fs.statSync(setting.folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new GateError(
      `Hooks are switched off: core.hooksPath is ${setting.folder}. Unset it, and install again.`,
    );
  const call = callIn(setting, 'commit-msg');
  if (call && !programsIn(call)) return 'The hooks of this repository already run Gatepost.';

  const programs = { bin, node: process.execPath };
  const { manager } = setting;
  if (manager?.owns.includes('commit-msg'))
    return `${manager.name} manages this repository's hooks, so nothing was changed. To run the gate, ${manager.advice}`;
  const done =
    setting.kind === 'private'
      ? installScripts(setting, programs)
      : installLines(setting, programs);
  return manager ? `${done}\n\nTo share the gate through ${manager.name}, ${manager.advice}` : done;
}

const freeHalves = ({ manager }: HookSetting): (typeof HALVES)[number][] =>
  HALVES.filter((half) => !manager?.owns.includes(half));

function installScripts(setting: HookSetting, programs: Programs): string {
  const halves = freeHalves(setting);
  const earlier = halves.flatMap((half) => wrap(setting.folder, half, programs) ?? []);
  return [
    `Installed the gate as ${halves.join(' and ')} in ${nameOf(setting, setting.folder)}.`,
    earlier.length > 0 ? ' What was there still runs, first.' : '',
    earlier.some((text) => SIMPLE_GIT_HOOKS.signature.test(text))
      ? `\n\n${SIMPLE_GIT_HOOKS.advice}`
      : '',
  ].join('');
}

function installLines(setting: HookSetting, programs: Programs): string {
  // A whole script of the gate's in this folder would silence husky, or gate other repositories.
  unwrap(setting.folder);
  for (const half of HALVES)
    writeAtomically(path.join(setting.launchers, half), hookScript(half, programs), 0o755);
  const halves = freeHalves(setting).filter((half) => addLine(setting, half));
  const name = nameOf(setting, setting.written);
  if (!halves.includes('commit-msg'))
    return `${name}/commit-msg is not a shell script that Gatepost can add to. Make it run this, and stop if it fails:\n\n${callFor(setting, 'commit-msg')}`;
  const reach =
    setting.kind === 'shared'
      ? 'Other repositories share that folder, and the line does nothing in them.'
      : 'Commit it with your next change.';
  return `Added a line that runs the gate to ${halves.join(' and ')} in ${name}. ${reach}`;
}

/** Mends scripts that an earlier release wrote, or whose programs have moved. Installs nothing. */
export async function refreshHook(gate: Gate, bin: string): Promise<void> {
  if (await hasAlias(gate)) await setAlias(gate, bin);
  const setting = await hookSetting(gate);
  for (const half of HALVES)
    for (const file of scriptPlaces(setting, half)) {
      const text = readText(file) ?? '';
      const named = programsIn(text);
      if (!named) continue;
      const programs = {
        bin: fs.existsSync(named.bin) ? named.bin : bin,
        node: fs.existsSync(named.node) ? named.node : process.execPath,
      };
      if (text === hookScript(half, programs)) continue;
      if (setting.kind === 'private' && path.dirname(file) === setting.folder)
        installScripts(setting, programs);
      else wrap(path.dirname(file), half, programs);
    }
}

/** Undefined where there was nothing of Gatepost's to remove. */
export async function uninstallHook(gate: Gate): Promise<string | undefined> {
  const setting = await hookSetting(gate);
  const lines = unwrap(setting.folder).map(
    ({ file, isRestored }) =>
      `${isRestored ? 'Restored the earlier hook' : 'Removed the hook'} ${nameOf(setting, file)}.`,
  );
  if (setting.kind === 'project')
    for (const file of HALVES.map((half) => path.join(setting.written, half)))
      if (removeLine(file)) lines.push(`Removed Gatepost from ${nameOf(setting, file)}.`);
  if (setting.kind === 'shared' && fs.existsSync(setting.launchers))
    lines.push(
      `The gate no longer runs here. Its lines in ${setting.written} stay, for the other repositories that use it.`,
    );
  remove(setting.launchers);
  if ((await hookStatus(gate)).installed)
    lines.push('A hook calls Gatepost in a line that was added by hand. Remove it there.');
  return lines.join('\n') || undefined;
}
