import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { Gate } from '../gate/gate';
import { requiredCommands } from '../policy/least-privilege';
import { explain } from '../render/explain';
import { VERSION } from '../support/version';
import { handOff, handoffMarkdown } from '../workbench/handoff';
import { noteState, standing } from '../workbench/tasks';
import { withProgress } from './progress';
import { agentRemedy } from './remedies';
import * as schemas from './schemas';
import { verdictReply } from './verdict';

const READS = { readOnlyHint: true, openWorldHint: false };

/** No tool signs an override, edits policy or runs a command of the caller's choosing. */
export function startMcpServer(): void {
  // A test run must not outlive the client that asked for it.
  const closing = new AbortController();
  process.stdin.once('end', () => closing.abort());
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.on(signal, () => {
      closing.abort();
      process.stdin.destroy();
    });

  let opened: Gate | undefined;
  const gate = async (): Promise<Gate> => (opened ??= await Gate.open(process.cwd()));
  serveStdio(() => {
    const server = new McpServer({ name: 'gatepost', version: VERSION });
    addGateTools(server, gate, closing.signal);
    addTaskTools(server, gate);
    return server;
  });
}

function addGateTools(server: McpServer, gate: () => Promise<Gate>, closing: AbortSignal): void {
  const verdict = { inputSchema: schemas.targetInput, outputSchema: schemas.verdictOutput };
  const judge = async (
    input: z.output<typeof schemas.runInput>,
    context: ServerContext,
    run: boolean,
  ): Promise<CallToolResult> => {
    const signal = AbortSignal.any([context.mcpReq.signal, closing]);
    const opened = await gate();
    const judgement = await withProgress(context, (onProgress) =>
      opened.check({ target: 'staged', ...input, run, keep: true, signal, onProgress }),
    );
    const isStaged = judgement.change.kind === 'staged';
    return answer(verdictReply(judgement, isStaged ? await opened.unstagedFiles() : []));
  };

  server.registerTool(
    'check_gate',
    {
      ...verdict,
      description:
        'Says whether the change would pass the commit gate, and what blocks it. Use it after edits and before every commit. It is quick and runs nothing. Commit only when `state` is `passed`; `summary` says what to do otherwise, and each finding has its `remedy`.',
      annotations: READS,
    },
    (input, context) => judge(input, context, false),
  );
  server.registerTool(
    'run_commands',
    {
      ...verdict,
      inputSchema: schemas.runInput,
      description:
        "Runs the project's configured commands and the related tests on exactly the target's content, then answers as check_gate does. Use it before a commit, and when check_gate reports acceptance.missing, coverage.stale or coverage.missing. After writing tests, pass `mutate` to learn whether they check anything. It may take minutes; what already passed is not run again.",
      annotations: { destructiveHint: false, idempotentHint: true },
    },
    (input, context) => judge(input, context, true),
  );
  server.registerTool(
    'explain_code',
    {
      description: 'Explains a finding code and its remedy. Use it when a finding is unclear.',
      inputSchema: z.strictObject({ code: z.string().describe('Such as fence.breaking.') }),
      outputSchema: schemas.explanationOutput,
      annotations: READS,
    },
    ({ code }) => {
      const entry = explain(code);
      return answer({ ...entry, remedy: agentRemedy(entry.code) });
    },
  );
}

function addTaskTools(server: McpServer, gate: () => Promise<Gate>): void {
  server.registerTool(
    'get_task',
    {
      description:
        'Gives the task in progress, the files it may and may not change, the commands that must pass, and the noted state. Use it before editing anything, and after losing context.',
      inputSchema: z.strictObject({}),
      outputSchema: schemas.taskOutput,
      annotations: READS,
    },
    async () => {
      const policy = await (await gate()).policy();
      const { active, state } = await standing(await gate());
      const required_commands = requiredCommands(policy).map(({ run }) => run);
      return answer({
        task: active ?? null,
        contract: policy.contract ?? null,
        project_scope: policy.config.scope,
        required_commands,
        state,
      });
    },
  );
  server.registerTool(
    'note_state',
    {
      description:
        'Keeps assumptions, blockers and the next action in .gatepost/state.json. Use it whenever one of those changes, and before hand_off.',
      inputSchema: schemas.noteInput,
      outputSchema: schemas.stateOutput,
      annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
    },
    async (note) => answer(await noteState(await gate(), note)),
  );
  server.registerTool(
    'hand_off',
    {
      description:
        'Builds the packet from which the next person or agent carries on; its text suits a pull request. Use it before you stop. It refuses without a next action.',
      inputSchema: z.strictObject({
        next_action: z.string().optional().describe('In place of the noted one.'),
      }),
      outputSchema: schemas.handoffOutput,
      annotations: READS,
    },
    async ({ next_action }) => {
      const handoff = await handOff(await gate(), next_action);
      return answer(handoff, handoffMarkdown(handoff));
    },
  );
}

const answer = (value: object, text = JSON.stringify(value)): CallToolResult => ({
  content: [{ type: 'text', text }],
  structuredContent: JSON.parse(JSON.stringify(value)) as Record<string, unknown>,
});
