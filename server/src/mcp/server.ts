import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { LINE_STATES } from '../findings/report';
import { Gate } from '../gate/gate';
import { failureOf, type Judgement, type ProgressEvent } from '../gate/judgement';
import { requiredCommands } from '../policy/least-privilege';
import { loadPolicy } from '../policy/policy';
import { explain } from '../render/explain';
import { failureOutput, outcomeText } from '../render/summary';
import { GateError } from '../support/errors';
import { VERSION } from '../support/version';
import { handOff, handoffMarkdown } from '../workbench/handoff';
import { noteState, standing } from '../workbench/tasks';
import * as schemas from './schemas';

const MOST_ITEMS = 50;
const PROGRESS_GAP_MS = 500;
const READS = { readOnlyHint: true, openWorldHint: false };

/** No tool signs an override, edits policy or runs a command of the caller's choosing. */
export function startMcpServer(): void {
  // A test run must not outlive the client that asked for it.
  const closing = new AbortController();
  process.stdin.once('end', () => closing.abort());
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => {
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
    input: z.output<typeof schemas.targetInput>,
    context: ServerContext,
    run: boolean,
  ): Promise<CallToolResult> => {
    const signal = AbortSignal.any([context.mcpReq.signal, closing]);
    return answer(
      capped(
        await (
          await gate()
        ).check({
          target: 'staged',
          ...input,
          run,
          keep: true,
          signal,
          onProgress: progressTo(context),
        }),
      ),
    );
  };

  server.registerTool(
    'check_gate',
    {
      ...verdict,
      description:
        'Says whether the change would pass the commit gate, and what blocks it. Use it after edits and before every commit. It is quick and runs nothing. `passed: false` is an answer: fix the findings whose severity is `block`.',
      annotations: READS,
    },
    (input, context) => judge(input, context, false),
  );
  server.registerTool(
    'run_commands',
    {
      ...verdict,
      description:
        "Runs the project's configured commands and the related tests on exactly the target's content, then answers as check_gate does. Use it before a commit, and when check_gate reports acceptance.missing, coverage.stale or coverage.missing. It may take minutes; what already passed is not run again.",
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
    ({ code }) => answer(explain(code)),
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
      const { repository, comparisons } = await gate();
      const policy = loadPolicy(await comparisons.snapshot(await repository.indexTree()));
      if (policy.errors[0]) throw policy.errors[0];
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

/** The report, cut to what a model's context can bear. "Could not judge" is an error; "blocked" is not. */
function capped(judgement: Judgement): object {
  const failure = failureOf(judgement);
  if (failure) throw new GateError(failure.message);
  const { findings, coverage } = judgement.report;
  const beyond = (list: unknown[]): number => Math.max(0, list.length - MOST_ITEMS);
  const files = coverage?.files.slice(0, MOST_ITEMS) ?? [];
  return {
    ...judgement.report,
    findings: findings
      .toSorted((a, b) => Number(a.overridden) - Number(b.overridden))
      .slice(0, MOST_ITEMS),
    coverage: coverage && {
      ...coverage,
      files: files.map((file) => ({
        ...file,
        ...Object.fromEntries(
          LINE_STATES.map((state) => [state, file[state].slice(0, MOST_ITEMS)]),
        ),
      })),
    },
    commands: judgement.commands.map((command) => ({
      name: command.name,
      outcome: outcomeText(command),
      output: failureOutput(command) || undefined,
    })),
    omitted: {
      findings: beyond(findings),
      coverage_files: beyond(coverage?.files ?? []),
      coverage_lines: files
        .flatMap((file) => LINE_STATES.map((state) => beyond(file[state])))
        .reduce((sum, count) => sum + count, 0),
    },
  };
}

function progressTo({ mcpReq }: ServerContext): (event: ProgressEvent) => void {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  let last = 0;
  return (event) => {
    if (
      progressToken === undefined ||
      (event.kind === 'output' && Date.now() - last < PROGRESS_GAP_MS)
    )
      return;
    last = Date.now();
    const message =
      event.kind === 'started'
        ? `Running ${event.name}`
        : `${event.name}: ${event.text.trim().split('\n').at(-1)?.slice(0, 200)}`;
    mcpReq
      .notify({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message },
      })
      .catch(() => undefined);
  };
}
