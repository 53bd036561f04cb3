/** When an agent calls the gate: as a turn starts, before a shell command, and as it would stop. */
export const MOMENTS = ['start', 'shell', 'stop'] as const;
export type Moment = (typeof MOMENTS)[number];

export const STOP_SECONDS = 900;

export interface Agent {
  title: string;
  /** The project's settings, from the root. */
  file: string;
  /** What a file must hold beside `hooks`. */
  required?: Record<string, unknown>;
  events: Record<Moment, string>;
  /** One item of an event's list. */
  entry(command: string, seconds: number, moment: Moment): object;
  /** Knows this agent by its input, where it also runs the hooks in Claude Code's file. */
  isCaller?(input: object): boolean;
  refuse(reason: string): object;
  deny(reason: string): object;
  /** Lets the agent stop, with a word for the person. */
  tell(message: string): object;
}

const grouped =
  (shellTool: string, unitsPerSecond = 1): Agent['entry'] =>
  (command, seconds, moment) => ({
    ...(moment === 'shell' && { matcher: shellTool }),
    hooks: [{ type: 'command', command, timeout: seconds * unitsPerSecond }],
  });
const block = (reason: string): object => ({ decision: 'block', reason });
const denial = (reason: string): object => ({
  permissionDecision: 'deny',
  permissionDecisionReason: reason,
});
const nested = (hookEventName: string, fields: object): object => ({
  hookSpecificOutput: { hookEventName, ...fields },
});

const claude: Agent = {
  title: 'Claude Code',
  file: '.claude/settings.json',
  events: { start: 'UserPromptSubmit', shell: 'PreToolUse', stop: 'Stop' },
  entry: grouped('Bash|PowerShell'),
  refuse: block,
  deny: (reason) => nested('PreToolUse', denial(reason)),
  tell: (systemMessage) => ({ systemMessage }),
};

export const AGENTS = {
  claude,
  codex: { ...claude, title: 'Codex', file: '.codex/hooks.json', entry: grouped('Bash') },
  gemini: {
    ...claude,
    title: 'Gemini CLI',
    file: '.gemini/settings.json',
    events: { start: 'BeforeAgent', shell: 'BeforeTool', stop: 'AfterAgent' },
    entry: grouped('run_shell_command', 1000),
    deny: (reason) => ({ decision: 'deny', reason }),
  },
  // The CLI and VS Code read one file. Each has its own name for the time-out, and place for a decision.
  copilot: {
    ...claude,
    title: 'Copilot',
    file: '.github/hooks/gatepost.json',
    required: { version: 1 },
    entry: (command, timeout) => ({ type: 'command', command, timeout, timeoutSec: timeout }),
    isCaller: (input) => 'timestamp' in input,
    refuse: (reason) => ({ ...block(reason), ...nested('Stop', block(reason)) }),
    deny: (reason) => ({ ...denial(reason), ...claude.deny(reason) }),
  },
  cursor: {
    title: 'Cursor',
    file: '.cursor/hooks.json',
    required: { version: 1 },
    events: { start: 'beforeSubmitPrompt', shell: 'beforeShellExecution', stop: 'stop' },
    entry: (command, timeout) => ({ command, timeout }),
    isCaller: (input) => 'cursor_version' in input,
    refuse: (followup_message) => ({ followup_message }),
    deny: (reason) => ({ permission: 'deny', agent_message: reason, user_message: reason }),
    tell: (user_message) => ({ user_message }),
  },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];
