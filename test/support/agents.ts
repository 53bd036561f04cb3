import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';

const snake = (cwd, hook_event_name) => ({ session_id: 's1', cwd, hook_event_name });
const claude = {
  file: '.claude/settings.json',
  events: ['UserPromptSubmit', 'PreToolUse', 'Stop'],
  input: snake,
  shell: (command) => ({ tool_name: 'Bash', tool_input: { command } }),
  refusal: (reply) => reply?.decision === 'block' && reply.reason,
  denial: (reply) => reply?.hookSpecificOutput?.permissionDecision === 'deny',
};

/** What each agent sends and reads, by its own manual. */
export const DIALECTS = {
  claude,
  codex: { ...claude, file: '.codex/hooks.json' },
  gemini: {
    ...claude,
    file: '.gemini/settings.json',
    events: ['BeforeAgent', 'BeforeTool', 'AfterAgent'],
    input: (cwd, event) => ({ ...snake(cwd, event), timestamp: '2026-01-01T00:00:00Z' }),
    shell: (command) => ({ tool_name: 'run_shell_command', tool_input: { command } }),
    denial: (reply) => reply?.decision === 'deny',
  },
  copilot: {
    ...claude,
    file: '.github/hooks/gatepost.json',
    input: (cwd, event) => ({ ...snake(cwd, event), timestamp: '2026-01-01T00:00:00Z' }),
    shell: (command) => ({ toolName: 'bash', toolArgs: JSON.stringify({ command }) }),
    denial: (reply) => reply?.permissionDecision === 'deny',
  },
  'copilot in VS Code': {
    ...claude,
    file: '.github/hooks/gatepost.json',
    input: (cwd, hookEventName) => ({ sessionId: 's1', cwd, hookEventName, timestamp: 'now' }),
    shell: (command) => ({ tool_name: 'run_in_terminal', tool_input: { command } }),
    refusal: (reply) => claude.refusal(reply?.hookSpecificOutput),
  },
  cursor: {
    file: '.cursor/hooks.json',
    events: ['beforeSubmitPrompt', 'beforeShellExecution', 'stop'],
    input: (root, hook_event_name) => ({
      conversation_id: 's1',
      cursor_version: '2.0.0',
      workspace_roots: [root],
      hook_event_name,
    }),
    shell: (command) => ({ command }),
    refusal: (reply) => reply?.followup_message,
    denial: (reply) => reply?.permission === 'deny',
  },
};

/** Runs the entries of a settings file as the agent would. `reads` is whose file that is. */
export function agentIn(root, name, { reads = name, env = process.env } = {}) {
  const dialect = DIALECTS[name];
  const fire = (moment, more = {}) => {
    const { file, events } = DIALECTS[reads];
    const entry = parse(fs.readFileSync(path.join(root, file), 'utf8')).hooks[events[moment]].at(
      -1,
    );
    const input = { ...dialect.input(root, dialect.events[moment]), ...more };
    return new Promise((resolve, reject) => {
      const child = exec(
        (entry.hooks?.[0] ?? entry).command,
        { cwd: root, env },
        (error, stdout) =>
          error ? reject(error) : resolve(stdout ? JSON.parse(stdout) : undefined),
      );
      child.stdin.on('error', () => {}).end(JSON.stringify(input));
    });
  };
  return {
    start: (prompt = 'Do it') => fire(0, { prompt }),
    shell: (command) => fire(1, dialect.shell(command)),
    stop: (more?) => fire(2, more),
    refusal: async () => dialect.refusal(await fire(2)),
  };
}
