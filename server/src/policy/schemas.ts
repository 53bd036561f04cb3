import * as z from 'zod/mini';
import { CODES } from '../findings/catalogue';

export const POLICY_FILES = {
  config: '.gatepost/config.json',
  contract: '.gatepost/scope.json',
  rules: '.gatepost/rules.md',
  overrides: '.gatepost/overrides.jsonl',
  signers: '.gatepost/allowed_signers',
  tasks: '.gatepost/tasks.json',
  state: '.gatepost/state.json',
  installed: '.gatepost/installed.json',
  attributes: '.gatepost/.gitattributes',
} as const;

/** Files about the work, not of it: writing them voids no test run and changes no finding's id. */
export const BOOKKEEPING: readonly string[] = [
  POLICY_FILES.overrides,
  POLICY_FILES.signers,
  POLICY_FILES.attributes,
  POLICY_FILES.tasks,
  POLICY_FILES.state,
];

/** Has git keep both sides' lines. Written together, so that the attributes merge as well. */
export const MERGE_ATTRIBUTES = ['overrides.jsonl merge=union', 'tasks.json merge=union'];

export const DEFAULT_TIMEOUT_S = 600;
export const DEFAULT_SOFT_PATHS = ['docs/**', '**/*.md'];

const about = <Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema => {
  z.globalRegistry.add(schema, { description });
  return schema;
};
const optional = <Schema extends z.ZodMiniType>(
  description: string,
  schema: Schema,
): z.ZodMiniOptional<Schema> => about(description, z.optional(schema));
const preset = <Schema extends z.ZodMiniType>(
  description: string,
  schema: Schema,
  value: z.input<Schema>,
): z.ZodMiniPrefault<Schema> => about(description, z.prefault(schema, value as never));

const text = z.string().check(z.trim(), z.minLength(1));
const texts = z.array(text);
const percent = z.number().check(z.gte(0), z.lte(100));
const seconds = z.number().check(z.positive(), z.lte(1_000_000));

/** One of these words, in any letter case. Editors complete from `examples`. */
const word = <const Words extends readonly string[]>(
  words: Words,
): z.ZodMiniType<Words[number], string> => {
  const typed = z.string().check(z.toLowerCase());
  z.globalRegistry.add(typed, { examples: [...words] });
  return z.pipe(typed, z.enum(words));
};

const header = {
  $schema: z.optional(z.string()),
  schema_version: optional('The version of this format.', z.literal(1)),
};

const limits = {
  approvals_required: preset(
    'What needs a signed override: `new_dependency`, or a glob of paths.',
    texts,
    [],
  ),
  violation_budget: optional(
    'How many off-scope paths only warn. The default is 0.',
    z.int().check(z.gte(0)),
  ),
  docs_paths_soft: optional(
    'Off-scope paths that only inform. The default is `docs/**` and `**/*.md`.',
    texts,
  ),
  time_budget_minutes: optional(
    "How long the task's command records may span.",
    z.nullable(z.number().check(z.positive())),
  ),
  network_egress: optional(
    'Hosts that source and commands may name; `*.example.com` covers subdomains. An empty list denies all.',
    z.nullable(texts),
  ),
};

const scope = z.strictObject({
  allowed_files: optional('Globs of the paths that may change. Absent allows all.', texts),
  forbidden_files: preset('Globs of the paths that must not change.', texts, []),
  acceptance_criteria: preset(
    'Shell commands that must pass on the content being committed.',
    texts,
    [],
  ),
  ...limits,
});

const fence = z.strictObject({
  files: about('Globs of the source files whose exports this entry covers.', texts),
  symbols: preset('Globs of export names.', texts, ['*']),
  level: preset(
    '`compatible` makes them public, `frozen` allows no change, `off` reports nothing.',
    word(['compatible', 'frozen', 'off']),
    'compatible',
  ),
});

const coverage = z.strictObject({
  command: optional(
    "A shell command that runs all tests and writes a report. By default each package's own runner is found and run.",
    z.nullable(text),
  ),
  timeout_s: preset('How long the test run may take, in seconds.', seconds, DEFAULT_TIMEOUT_S),
  reports: preset(
    'Paths or globs of reports. By default `coverage/` in the root and in each package.',
    texts,
    [],
  ),
  exclude: preset('Globs of files that are not measured.', texts, []),
  patch_floor: preset('The least share of changed lines that must have run.', percent, 80),
  total_floor: preset(
    'The least total line coverage. Needs a full run.',
    z.nullable(percent),
    null,
  ),
  max_drop: preset('How many points total coverage may fall from the base.', percent, 1),
});

const mutation = z.strictObject({
  enabled: preset('Test the tests in every run of the gate.', z.boolean(), false),
  max_mutants: preset('How many wrong versions are tried at most.', z.int().check(z.gte(1)), 50),
  floor: preset('The least share of them that the tests must notice.', z.nullable(percent), null),
});

const tests = z.strictObject({
  scripts: preset(
    "The scripts that run a package's tests. All run, and count for coverage.",
    texts.check(z.minLength(1)),
    ['test'],
  ),
});

const command = z.strictObject({
  name: optional('What to call it in reports.', text),
  run: about('The shell command, run in the repository root.', text),
  paths: optional('Globs. With them, it is required only when a matching path changed.', texts),
  timeout_s: preset('How long it may take, in seconds.', seconds, DEFAULT_TIMEOUT_S),
});

export const configSchema = z.strictObject({
  ...header,
  fences: preset(
    'Exports to put in or take out of the public API. The last matching entry wins.',
    z.array(fence),
    [],
  ),
  coverage: preset('Coverage of changed lines.', coverage, {}),
  mutation: preset('Whether the tests would notice a wrong changed line.', mutation, {}),
  commands: preset('Commands that must pass on the content being committed.', z.array(command), []),
  tests: preset('Which tests the gate runs.', tests, {}),
  carry: preset(
    'Git-ignored paths that a copy must have, even if they are caches or very large.',
    texts,
    [],
  ),
  scope: preset(
    "Limits for every task, merged with the task's contract by least privilege.",
    scope,
    {},
  ),
  severity: preset(
    'A severity for any finding code.',
    z.partialRecord(z.enum(CODES), word(['block', 'warn', 'info', 'off'])),
    {},
  ),
  strict_branches: preset('Globs of branches on which every warning blocks.', texts, []),
  review: optional(
    'How `gatepost review` gets its scores. Never part of the verdict.',
    z.strictObject({
      command: about(
        'A shell command that reads the packet on stdin and prints JSON scores.',
        text,
      ),
      timeout_s: preset('How long it may take, in seconds.', seconds, DEFAULT_TIMEOUT_S),
    }),
  ),
});

export const contractSchema = z.strictObject({
  ...header,
  task_id: about('The task that this contract is for.', text),
  goal: about('What the task is to achieve.', text),
  ...scope.shape,
  allowed_files: about('Globs of the paths that may change.', texts),
  rollback_plan: preset('How to undo the work.', z.string(), ''),
});

const TASK_STATUSES = ['todo', 'in_progress', 'done', 'blocked'] as const;

const notes = {
  touched_files: z.prefault(texts, []),
  assumptions: z.prefault(texts, []),
  blockers: z.prefault(texts, []),
  next_action: z.prefault(z.nullable(z.string()), null),
};

const task = z.strictObject({
  id: text,
  goal: text,
  owner: z.optional(z.nullable(z.string())),
  acceptance: preset('Shell commands that must pass before the task is done.', texts, []),
  status: z.prefault(z.enum(TASK_STATUSES), 'todo'),
  allowed_files: optional("Globs for the task's contract. Absent allows all.", texts),
  forbidden_files: optional("Globs for the task's contract.", texts),
  rollback_plan: z.optional(z.string()),
  start_commit: optional(
    'HEAD when the task was first started; null before the first commit.',
    z.nullable(text),
  ),
  done_commit: optional(
    'HEAD when `gatepost task done` saw the gate pass; null before the first commit.',
    z.nullable(text),
  ),
  done_seal: optional('Shows that `gatepost task done` ended the task.', text),
  blocked_reason: z.optional(z.string()),
  notes: optional(
    'What the state held when the task was done, or another was started.',
    z.strictObject(notes),
  ),
});

export const boardSchema = z.strictObject({ ...header, tasks: z.prefault(z.array(task), []) });

export const stateSchema = z.strictObject({
  ...header,
  active_task_id: z.prefault(z.nullable(text), null),
  ...notes,
});

export type Config = z.output<typeof configSchema>;
export type FenceEntry = z.output<typeof fence>;
export type Scope = z.output<typeof scope>;
export type Contract = z.output<typeof contractSchema>;
export type Task = z.output<typeof task>;
export type Board = z.output<typeof boardSchema>;
export type WorkState = z.output<typeof stateSchema>;
