import { getNodeValue } from 'jsonc-parser';
import { JsonFile, lineEndOf } from './json-edits';
import { AGENTS_BLOCK, BLOCK_END, BLOCK_START } from './templates';

/** A file that is the user's, of which Gatepost adds one part. Each edit leaves the rest as it is. */
export interface SharedFile {
  path: string;
  add(text: string): string;
  remove(text: string): string;
}

export const agentsBlockIn = (text: string): string | undefined =>
  new RegExp(`${BLOCK_START}[^]*?${BLOCK_END}`).exec(text)?.[0];

export const AGENTS_FILE: SharedFile = {
  path: 'AGENTS.md',
  add: (text) =>
    text.includes(BLOCK_START)
      ? text
      : text + `${text ? '\n' : ''}${AGENTS_BLOCK}`.replaceAll('\n', lineEndOf(text)),
  remove(text) {
    const block = new RegExp(`(\\r?\\n)?${BLOCK_START}[^]*?${BLOCK_END}(\\r?\\n)?`).exec(text);
    if (!block) return text;
    const [before, after] = [text.slice(0, block.index), text.slice(block.index + block[0].length)];
    // Text that follows the block must not join the line before it.
    return before + (after && /[^\n]$/.test(before) ? lineEndOf(text) : '') + after;
  },
};

const MCP_PATH = '.mcp.json';
const MCP_KEY = ['mcpServers', 'gatepost'];

/** The ways to start Gatepost: as a dependency, from the PATH, or by the alias in git-alias.ts. */
const LAUNCHES = {
  dependency: ['npx', '--no-install', 'gatepost'],
  path: ['gatepost'],
  alias: ['git', 'gatepost'],
};
export type Launch = keyof typeof LAUNCHES;

export function mcpFile(launch: Launch): SharedFile {
  const [command, ...args] = LAUNCHES[launch];
  const entry = { command, args: [...args, 'mcp'] };
  // An entry that needs `gatepost` on the PATH, where there is none.
  const isStale = (present: unknown): boolean =>
    launch !== 'path' && JSON.stringify(present) === '{"command":"gatepost","args":["mcp"]}';
  return {
    path: MCP_PATH,
    add(text) {
      const json = new JsonFile(MCP_PATH, text);
      const present = json.at(MCP_KEY);
      if (present && !isStale(getNodeValue(present))) return text;
      if (present) json.remove(MCP_KEY);
      json.add(MCP_KEY, entry);
      return json.text;
    },
    remove(text) {
      const json = new JsonFile(MCP_PATH, text);
      if (!json.at(MCP_KEY)) return text;
      json.remove(MCP_KEY);
      return json.text;
    },
  };
}
