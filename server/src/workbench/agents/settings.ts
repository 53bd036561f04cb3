import fs from 'node:fs';
import path from 'node:path';
import { getNodePath, type JSONPath, type Node } from 'jsonc-parser';
import { readText } from '../../support/files';
import { listSome } from '../../support/text';
import { hasAlias, isOnPath } from '../git-alias';
import { JsonFile } from '../json-edits';
import { fine, type Outcome, type Setting, trouble } from '../probes';
import type { SharedFile } from '../shared-files';
import {
  type Agent,
  AGENT_NAMES,
  type AgentName,
  AGENTS,
  type Moment,
  MOMENTS,
  STOP_SECONDS,
} from './agents';

const CALL = 'gatepost agent-hook';
const DEPENDENCY = 'node_modules/.bin/gatepost';
const QUICK_SECONDS = 60;

/**
 * Agents start hooks in sh, PowerShell or cmd. Git runs an alias in sh, at the root, everywhere.
 * Codex trusts a hook by the hash of this text, so keep it as it is.
 */
function commandFor(name: AgentName, moment: Moment): string {
  const call = `${CALL} ${name} ${moment}`;
  const script = `if test -f ${DEPENDENCY}; then ${path.posix.dirname(DEPENDENCY)}/${call}; elif command -v gatepost >/dev/null; then ${call}; elif git config alias.gatepost >/dev/null; then git ${call}; fi`;
  // An older Gatepost exits 2, which refuses. Before a command, Copilot takes any failure for a denial.
  return `git -c "alias.gatepost-hook=!${script} || exit ${moment === 'shell' ? 0 : 1}" gatepost-hook`;
}

/** The item that calls the gate. In a group that also holds the user's hooks, only the call. */
function ownEntry(json: JsonFile, list: JSONPath): Node | undefined {
  const items = json.at(list, 'array')?.children ?? [];
  const item = items.find((node) => node.type === 'object' && json.textOf(node).includes(CALL));
  const group = item && [...getNodePath(item), 'hooks'];
  const calls = group && json.at(group, 'array')?.children;
  return calls && calls.length > 1 ? ownEntry(json, group) : item;
}

export function agentFile(name: AgentName): SharedFile {
  const agent: Agent = AGENTS[name];
  return {
    path: agent.file,
    add(text) {
      const json = new JsonFile(agent.file, text);
      for (const [key, value] of Object.entries(agent.required ?? {}))
        if (!json.at([key])) json.add([key], value);
      for (const moment of MOMENTS) {
        const list = ['hooks', agent.events[moment]];
        const seconds = moment === 'stop' ? STOP_SECONDS : QUICK_SECONDS;
        if (!ownEntry(json, list))
          json.add([...list, -1], agent.entry(commandFor(name, moment), seconds, moment));
      }
      return json.text;
    },
    remove(text) {
      if (!text.includes(CALL)) return text;
      const json = new JsonFile(agent.file, text);
      for (const event of Object.values(agent.events)) {
        const entry = ownEntry(json, ['hooks', event]);
        if (entry) json.remove(getNodePath(entry));
      }
      return json.text;
    },
  };
}

export async function probeAgents({ gate, root }: Setting, extended: string[]): Promise<Outcome> {
  const textOf = (name: AgentName): string => readText(path.join(root, AGENTS[name].file)) ?? '';
  const names = AGENT_NAMES.filter(
    (name) => textOf(name).includes(CALL) || extended.includes(AGENTS[name].file),
  );
  if (names.length === 0)
    return fine('No coding agent is set up. `gatepost init --agent NAME` does that.');
  for (const name of names) {
    const { file, title } = AGENTS[name];
    if (agentFile(name).add(textOf(name)) !== textOf(name))
      return trouble(
        'warn',
        `${file} lacks a hook of the gate.`,
        `Run \`gatepost init --agent ${name}\`.`,
      );
    if (new JsonFile(file, textOf(name)).at(['disableAllHooks'])?.value === true)
      return trouble('warn', `${title} runs no hooks.`, `Remove \`disableAllHooks\` from ${file}.`);
  }
  const titles = listSome(
    names.map((name) => AGENTS[name].title),
    AGENT_NAMES.length,
  );
  return fs.existsSync(path.join(root, DEPENDENCY)) || (await isOnPath()) || (await hasAlias(gate))
    ? fine(`The gate judges each turn of ${titles}.`)
    : trouble(
        'warn',
        `The hooks of ${titles} find no Gatepost in this clone, so they do nothing.`,
        'Run `gatepost init` here, or install gatepost as a dev dependency.',
      );
}
