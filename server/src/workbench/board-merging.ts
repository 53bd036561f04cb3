import fs from 'node:fs';
import path from 'node:path';
import type { Gate } from '../gate/gate';
import { boardText, mergeBoards, readBoard } from '../policy/board';
import { type Board, POLICY_FILES } from '../policy/schemas';
import { readText, writeAtomically } from '../support/files';
import { withLines } from '../support/text';
import { launchLine } from './git-alias';

// The committed attribute makes git keep the lines of both boards, which needs no Gatepost but
// cannot place a comma. A clone that has Gatepost overrules it with a driver that merges by task.

const DRIVER = 'gatepost-tasks';
const KEY = `merge.${DRIVER}.driver`;
const ATTRIBUTE = `/${POLICY_FILES.tasks} merge=${DRIVER}`;

const attributesFile = ({ repository }: Gate): string =>
  path.join(repository.commonDir, 'info/attributes');

/** Has git call `bin` to merge the board in this clone. If `bin` has gone, both sides' lines stay. */
export async function installBoardMerging(gate: Gate, bin: string): Promise<void> {
  const program = launchLine(bin).replaceAll('%', '%%');
  const command = `${program} task merge %O %A %B 2>/dev/null || git merge-file --union %A %O %B`;
  if ((await gate.repository.config(KEY)) !== command)
    await gate.repository.git.run(['config', '--local', KEY, command]);
  const attributes = readText(attributesFile(gate)) ?? '';
  if (!attributes.includes(ATTRIBUTE))
    writeAtomically(attributesFile(gate), withLines(attributes, [ATTRIBUTE]));
}

export const hasBoardMerging = async ({ repository }: Gate): Promise<boolean> =>
  !!(await repository.config(KEY));

export async function uninstallBoardMerging(gate: Gate): Promise<void> {
  const attributes = readText(attributesFile(gate));
  if (attributes?.includes(ATTRIBUTE))
    writeAtomically(attributesFile(gate), attributes.replace(`${ATTRIBUTE}\n`, ''));
  await gate.repository.git.run(['config', '--local', '--remove-section', `merge.${DRIVER}`]);
}

/** What git asks of a merge driver: the result takes the place of `ours`. */
export function mergeBoardFiles(base: string, ours: string, theirs: string): void {
  const read = (file: string): Board => readBoard(readText(file) ?? '');
  fs.writeFileSync(ours, boardText(mergeBoards(read(base), read(ours), read(theirs))));
}
