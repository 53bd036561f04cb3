import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Gate } from '../gate/gate';
import { selectChange } from '../git/select-change';
import { readJson } from '../policy/read-json';
import { POLICY_FILES } from '../policy/schemas';
import { GateError } from '../support/errors';
import { foldersAbove, listFolder, readBytes, readText, remove } from '../support/files';
import { digest } from '../support/text';
import { manifestIn } from '../workspace/manifests';
import { allDependencies } from '../workspace/packages';
import { AGENT_NAMES, type AgentName } from './agents/agents';
import { agentFile } from './agents/settings';
import { hasBoardMerging, installBoardMerging, uninstallBoardMerging } from './board-merging';
import { hasAlias, isOnPath, setAlias } from './git-alias';
import { hookStatus, installHook, uninstallHook } from './hook';
import { AGENTS_FILE, mcpFile } from './shared-files';
import { suiteOffers, withSuites } from './suites';
import {
  CI_NEEDS_DEPENDENCY,
  SKILL,
  SKILL_FILE,
  STARTER_RULES,
  starterConfig,
  workflow,
  WORKFLOW_FILE,
} from './templates';
import { exclusively, undoUnfinishedEdit, writeTogether } from './write-together';

export interface InitOptions {
  hook?: boolean;
  mcp?: boolean;
  ci?: boolean;
  agent?: AgentName[];
  /** Scripts to add to `tests.scripts`. With any, nothing else is set up. */
  suite?: string[];
  dryRun?: boolean;
  /** The script that the hook is to run. */
  bin: string;
}

/** What `init` added, so that `uninstall` can tell it from the user's own in any clone. */
const installedSchema = z.object({
  schema_version: z.optional(z.literal(1)),
  /** Whole files, with a digest of what was written. */
  created: z.prefault(z.record(z.string(), z.string()), {}),
  /** The user's files that gained a part. */
  extended: z.prefault(z.array(z.string()), []),
});

const WHOLE_FILES: string[] = [POLICY_FILES.config, POLICY_FILES.rules, SKILL_FILE, WORKFLOW_FILE];
const EMPTY = /^[\s{}]*("version": 1)?[\s{}]*$/;
const digestOf = (text: string): string => digest(text.replaceAll('\r\n', '\n')).slice(0, 16);

/** The new content of each file; null deletes it. */
type Edits = Map<string, string | null>;

/** Returns what was done, a line each. */
export async function init(gate: Gate, options: InitOptions): Promise<string[]> {
  const { repository } = gate;
  if (!options.dryRun) await undoUnfinishedEdit(gate);
  const { target } = await selectChange(repository, gate.comparisons, { target: 'worktree' });
  if (options.suite) {
    const before = readExactly(repository.root, POLICY_FILES.config);
    const after = withSuites(before ?? '', options.suite, target);
    return after === before
      ? ['Already included; nothing changed.']
      : apply(gate, new Map([[POLICY_FILES.config, after]]), options.dryRun);
  }
  const installed = readInstalled(repository.root);
  const edits: Edits = new Map();

  const whole = {
    [POLICY_FILES.config]: starterConfig(target),
    [POLICY_FILES.rules]: STARTER_RULES,
    [SKILL_FILE]: SKILL,
    ...(options.ci && { [WORKFLOW_FILE]: workflow(target) }),
  };
  for (const [file, text] of Object.entries(whole)) {
    if (fs.existsSync(path.join(repository.root, file)) || target.blobId(file)) continue;
    edits.set(file, text);
    installed.created[file] = digestOf(text);
  }
  const isDependency = allDependencies(manifestIn(target, '')).includes('gatepost');
  const launch = isDependency ? 'dependency' : (await isOnPath()) ? 'path' : 'alias';
  const agents = (options.agent ?? []).map(agentFile);
  for (const shared of [AGENTS_FILE, ...(options.mcp ? [mcpFile(launch)] : []), ...agents]) {
    const before = readExactly(repository.root, shared.path);
    const after = shared.add(before ?? '');
    if (after === before) continue;
    edits.set(shared.path, after);
    if (before === undefined) installed.created[shared.path] = digestOf(after);
    installed.extended = [...new Set([...installed.extended, shared.path])];
  }
  if (edits.size > 0)
    edits.set(
      POLICY_FILES.installed,
      `${JSON.stringify({ schema_version: 1, ...installed }, null, 2)}\n`,
    );

  const lines = await apply(gate, edits, options.dryRun);
  if (options.hook && !(await hookStatus(gate)).readsMessage)
    lines.push(
      options.dryRun ? 'Would install the pre-commit hook.' : await installHook(gate, options.bin),
    );
  if (launch === 'alias' && !options.dryRun) {
    if (!(await hasAlias(gate)))
      lines.push('No `gatepost` is on the PATH, so `git gatepost` now runs it in this clone.');
    await setAlias(gate, options.bin);
  }
  if (!options.dryRun) await installBoardMerging(gate, options.bin);
  if (options.ci && !isDependency) lines.push(CI_NEEDS_DEPENDENCY);
  return [
    ...(lines.length > 0 ? lines : ['Already set up; nothing changed.']),
    ...suiteOffers(target),
  ];
}

/** Tasks, state, overrides, signers and any file that was edited since `init` stay. */
export async function uninstall(gate: Gate, dryRun?: boolean): Promise<string[]> {
  const { repository } = gate;
  if (!dryRun) await undoUnfinishedEdit(gate);
  const { created, extended } = readInstalled(repository.root);
  const edits: Edits = new Map();
  const lines: string[] = [];
  const shared = [AGENTS_FILE, mcpFile('path'), ...AGENT_NAMES.map(agentFile)].filter((file) =>
    extended.includes(file.path),
  );
  // Only paths that `init` can write: the record is the repository's, and could name any.
  for (const file of [
    ...WHOLE_FILES.filter((name) => name in created),
    ...shared.map((part) => part.path),
  ]) {
    const text = readExactly(repository.root, file);
    if (text === undefined) continue;
    const rest = shared.find((part) => part.path === file)?.remove(text);
    if (digestOf(text) === created[file] || (file in created && EMPTY.test(rest ?? text)))
      edits.set(file, null);
    else if (rest === undefined) lines.push(`Kept ${file}, which was edited since.`);
    else if (rest !== text) edits.set(file, rest);
  }
  if (fs.existsSync(path.join(repository.root, POLICY_FILES.installed)))
    edits.set(POLICY_FILES.installed, null);

  lines.push(...(await apply(gate, edits, dryRun)));
  const hook = dryRun
    ? (await hookStatus(gate)).installed && 'Would remove the pre-commit hook.'
    : await uninstallHook(gate);
  if (hook) lines.push(hook);
  if (await hasBoardMerging(gate)) {
    if (!dryRun) await uninstallBoardMerging(gate);
    lines.push(`${dryRun ? 'Would remove' : 'Removed'} the task board's merge driver.`);
  }
  if (!dryRun && (await hasAlias(gate))) await setAlias(gate);
  return lines.length > 0 ? lines : ['Nothing of Gatepost is installed here.'];
}

export const readInstalled = (root: string): z.output<typeof installedSchema> =>
  readJson(
    installedSchema,
    readText(path.join(root, POLICY_FILES.installed)) ?? '',
    POLICY_FILES.installed,
  );

/** With its line ends and byte-order mark, so that writing it back changes nothing else. */
function readExactly(root: string, file: string): string | undefined {
  const bytes = readBytes(path.join(root, file));
  const text = bytes?.toString();
  if (bytes && (bytes.includes(0) || !bytes.equals(Buffer.from(text!))))
    throw new GateError(`${file} is not UTF-8, so nothing was changed. Save it as UTF-8 first.`);
  return text;
}

async function apply(gate: Gate, edits: Edits, dryRun?: boolean): Promise<string[]> {
  const { repository } = gate;
  if (edits.size === 0) return [];
  const tree = await repository.indexTree();
  const { base: index, files } = await gate.comparisons.withWorktree(tree);
  const ignored = await repository.ignored([...edits.keys()]);
  const unstaged = new Set(files.map((file) => file.path));

  const plan = [...edits].map(([file, text]) => {
    const place = path.join(repository.root, file);
    const verb = text === null ? 'remove' : fs.existsSync(place) ? 'edit' : 'create';
    // Staging a file would stage the user's own unstaged edits with it.
    const isStaged =
      !ignored.has(file) &&
      (text === null ? index.blobId(file) !== undefined : !unstaged.has(file));
    return { file, text, verb, isStaged };
  });
  if (dryRun) return plan.map(({ verb, file }) => `Would ${verb} ${file}.`);

  await exclusively(gate, () => writeTogether(gate, plan));
  for (const { file } of plan.filter(({ text }) => text === null))
    for (const above of foldersAbove(file).slice(0, -1)) {
      const folder = path.join(repository.root, above);
      if (listFolder(folder).length === 0) remove(folder);
    }
  const past = { create: 'Created', edit: 'Edited', remove: 'Removed' } as Record<string, string>;
  return plan.map(
    ({ verb, file, isStaged }) =>
      `${past[verb]} ${file}${isStaged ? ' (staged)' : verb === 'remove' ? '' : ' (not staged: it is ignored, or has unstaged edits)'}.`,
  );
}
