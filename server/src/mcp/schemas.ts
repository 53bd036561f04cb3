import * as z from 'zod';

const texts = z.array(z.string());
const lines = z.array(z.number());

// Loose, because fields are added to these records and clients validate them.
const finding = z.looseObject({
  id: z.string(),
  code: z.string(),
  severity: z.enum(['block', 'warn', 'info']),
  detail: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
  end_line: z.number().optional(),
  symbol: z.string().optional(),
  witness: z.string().optional(),
  overridden: z.boolean(),
  failures: z.array(z.looseObject({ name: z.string(), message: z.string() })).optional(),
  remedy: z.string(),
});

export const targetInput = z.strictObject({
  target: z
    .enum(['staged', 'worktree'])
    .optional()
    .describe(
      '`staged` (the default) is what a commit would hold. `worktree` is the files on disk, untracked ones too.',
    ),
  base: z
    .string()
    .optional()
    .describe('Measure from the merge base with this ref, in place of HEAD.'),
  strict: z.boolean().optional().describe('Let every warning block.'),
  message: z.string().optional().describe('The commit message to be, which may declare a break.'),
});

export const runInput = targetInput.extend({
  mutate: z
    .boolean()
    .optional()
    .describe('Then see whether the tests notice small wrong versions of the changed lines.'),
});

export const verdictOutput = z.looseObject({
  summary: z.string().describe('The verdict, and what to do next.'),
  state: z.enum(['blocked', 'tests_not_run', 'tests_failed', 'passed', 'could_not_judge']),
  schema_version: z.number(),
  passed: z.boolean().describe('Nothing blocks, and the tests have run on this content.'),
  tests: z.enum(['passed', 'failed', 'not_run', 'none']),
  unstaged_files: texts.describe('Saved work that was left out of a verdict on what is staged.'),
  strict: z.boolean(),
  task_id: z.string().nullable(),
  base: z.string().nullable(),
  tree: z.string().nullable(),
  findings: z.array(finding).describe('Blocking ones first.'),
  coverage: z
    .looseObject({
      percent: z.number().nullable(),
      files: z.array(
        z.looseObject({
          path: z.string(),
          covered: lines,
          partial: lines,
          uncovered: lines,
          unknown: lines,
        }),
      ),
    })
    .nullable(),
  commands: z.array(
    z.looseObject({
      name: z.string(),
      outcome: z.string(),
      output: z.string().optional().describe('The end of it, where the command failed.'),
    }),
  ),
  omitted: z
    .looseObject({ findings: z.number(), coverage_files: z.number(), coverage_lines: z.number() })
    .describe('How much was cut from long lists.'),
});

export const explanationOutput = z.looseObject({
  code: z.string(),
  severity: z.string(),
  explanation: z.string(),
  remedy: z.string(),
});

export const stateOutput = z.looseObject({
  active_task_id: z.string().nullable(),
  touched_files: texts,
  assumptions: texts,
  blockers: texts,
  next_action: z.string().nullable(),
});

export const taskOutput = z.looseObject({
  task: z
    .looseObject({ id: z.string(), goal: z.string(), status: z.string(), acceptance: texts })
    .nullable(),
  contract: z
    .looseObject({
      task_id: z.string(),
      allowed_files: texts,
      forbidden_files: texts,
      acceptance_criteria: texts,
    })
    .nullable(),
  project_scope: z
    .looseObject({ forbidden_files: texts })
    .describe('Holds as well as the contract.'),
  required_commands: texts,
  state: stateOutput,
});

export const noteInput = z.strictObject({
  assumptions: texts.optional().describe('Added to those already noted.'),
  blockers: texts.optional().describe('Added to those already noted.'),
  resolved_blockers: texts
    .optional()
    .describe('Blockers that no longer hold, by their exact text.'),
  touched_files: texts
    .optional()
    .describe('Files changed since the task began are added by themselves.'),
  next_action: z.string().optional().describe('Replaces the noted one.'),
});

const attempts = z.array(z.looseObject({ command: z.string(), exit_code: z.number().nullable() }));

export const handoffOutput = z.looseObject({
  summary: z.string(),
  branch: z.string().nullable(),
  last_good_commit: z.string().nullable(),
  changed_files: texts,
  commands_run: attempts,
  failed_attempts: attempts,
  open_risks: texts,
  next_action: z.string(),
  verdict_pointer: z.looseObject({ passed: z.boolean(), report: z.string() }),
});
