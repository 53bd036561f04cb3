import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser';
import { GateError } from '../support/errors';
import { AGENTS_BLOCK, BLOCK_END, BLOCK_START } from './templates';

/** A file that is the user's, of which Gatepost adds one part. Each edit leaves the rest as it is. */
export interface SharedFile {
  path: string;
  add(text: string): string;
  remove(text: string): string;
}

const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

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
export const LAUNCHES = {
  dependency: ['npx', '--no-install', 'gatepost'],
  path: ['gatepost'],
  alias: ['git', 'gatepost'],
};
export type Launch = keyof typeof LAUNCHES;

export function mcpFile(launch: Launch): SharedFile {
  const [command, ...args] = LAUNCHES[launch];
  const entry = { command, args: [...args, 'mcp'] };
  // What version 0.1 wrote, whether or not there was such a command.
  const isStale = (present: unknown): boolean =>
    launch !== 'path' && JSON.stringify(present) === '{"command":"gatepost","args":["mcp"]}';
  const servers = (text: string): Record<string, unknown> => {
    const errors: ParseError[] = [];
    const value = parse(text.replace(/^\ufeff/, ''), errors, {
      allowTrailingComma: true,
      allowEmptyContent: true,
    }) as { mcpServers?: object } | undefined;
    if (errors.length > 0)
      throw new GateError(`${MCP_PATH} is not valid JSON, so it was left alone. Correct it first.`);
    return { ...value?.mcpServers };
  };
  const set = (text: string, key: string[], value: unknown): string => {
    const body = text.replace(/^\ufeff/, '');
    const formattingOptions = {
      insertSpaces: !/^\t/m.test(body),
      tabSize: 2,
      eol: lineEndOf(body),
    };
    return (
      text.slice(0, text.length - body.length) +
      applyEdits(body, modify(body, key, value, { formattingOptions }))
    );
  };
  return {
    path: MCP_PATH,
    add(text) {
      const { gatepost } = servers(text);
      return gatepost && !isStale(gatepost) ? text : set(text || '{}\n', MCP_KEY, entry);
    },
    remove(text) {
      const { gatepost, ...others } = servers(text);
      return gatepost
        ? set(text, Object.keys(others).length > 0 ? MCP_KEY : ['mcpServers'], undefined)
        : text;
    },
  };
}
