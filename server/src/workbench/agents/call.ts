import { text } from 'node:stream/consumers';
import { GateError, messageOf } from '../../support/errors';
import { type Agent, AGENT_NAMES, type AgentName, AGENTS, type Moment, MOMENTS } from './agents';

/** What an agent says to a hook, in one spelling. */
export interface Call {
  /** Whose file holds the entry. */
  entry: AgentName;
  /** Who runs it, and so reads the reply. */
  agent: Agent;
  moment: Moment;
  session: string;
  /** Where the agent may be working, the likeliest first. */
  folders: string[];
  prompt?: string;
  command?: string;
  isAborted: boolean;
}

type Fields = Record<string, unknown>;

function fieldsOf(value: unknown): Fields | undefined {
  try {
    const parsed: unknown = typeof value === 'string' ? JSON.parse(value) : value;
    const isObject = typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed);
    return isObject ? (parsed as Fields) : undefined;
  } catch {
    return undefined;
  }
}

const texts = (...values: unknown[]): string[] =>
  values.flat().filter((value): value is string => typeof value === 'string' && value !== '');

async function readCall(name?: string, when?: string): Promise<Call> {
  const entry = AGENT_NAMES.find((known) => known === name);
  const moment = MOMENTS.find((known) => known === when);
  if (!entry || !moment)
    throw new GateError(
      `agent-hook takes an agent (${AGENT_NAMES.join(', ')}) and a moment (${MOMENTS.join(', ')}). \`gatepost init --agent NAME\` writes its calls.`,
    );
  const input = process.stdin.isTTY ? undefined : fieldsOf((await text(process.stdin)).trim());
  if (!input)
    throw new GateError(
      'agent-hook expects the JSON object that a coding agent sends on standard input. To judge your work by hand, run `gatepost check --worktree --run`.',
    );
  const guest = Object.values<Agent>(AGENTS).findLast((other) => other.isCaller?.(input));
  const [tool] = texts(input.tool_name, input.toolName);
  // Not every agent honours a matcher, and a patch arrives as a `command` too.
  const isShell = tool === undefined || /sh(ell)?$|shell|terminal/i.test(tool);
  const { CLAUDE_PROJECT_DIR, GEMINI_PROJECT_DIR } = process.env;
  return {
    entry,
    agent: (entry === 'claude' && guest) || AGENTS[entry],
    moment,
    session: texts(input.conversation_id, input.session_id, input.sessionId)[0] ?? '',
    folders: [
      ...new Set(
        texts(
          input.cwd,
          process.cwd(),
          input.workspace_roots,
          CLAUDE_PROJECT_DIR,
          GEMINI_PROJECT_DIR,
        ),
      ),
    ],
    prompt: texts(input.prompt)[0],
    command: isShell
      ? texts((fieldsOf(input.tool_input ?? input.toolArgs) ?? input).command)[0]
      : undefined,
    isAborted: input.status === 'aborted' || input.status === 'error',
  };
}

/** An agent takes exit code 2 for a refusal, so a failure is 1, and every decision is JSON. */
export async function answerCall(
  [name, moment]: string[],
  decide: (call: Call) => object | undefined | Promise<object | undefined>,
): Promise<void> {
  try {
    const reply = await decide(await readCall(name, moment));
    if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
  } catch (error) {
    process.stderr.write(`gatepost: ${messageOf(error)}\n`);
    process.exitCode = 1;
  }
}
