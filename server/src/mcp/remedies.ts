import { CATALOGUE, type Code } from '../findings/catalogue';

const RUN = 'Call run_commands.';
const ASK = 'record a blocker with note_state and ask a person: only they can sign an override.';
const askIf = (what: string): string => `${what} If the task needs it, ${ASK}`;

/** Where a person's remedy names a command, a button, or something that an agent may not do. */
const FOR_AGENTS: Partial<Record<Code, string>> = {
  'fence.breaking':
    'Keep the old signature working. If the task asks for this break, declare it with `!:` in the commit message, and pass that message as `message`.',
  'fence.frozen': askIf('Restore the type and add a new symbol beside it.'),
  'fence.entry_unmapped':
    'Tell a person that this entry point needs a `fences` entry in the policy.',
  'coverage.stale': RUN,
  'coverage.missing': `${RUN} If that measures nothing, tell a person what the finding says.`,
  'coverage.patch_below_floor':
    'Add tests that run the lines under `coverage.files[].uncovered`, stage them, and call run_commands.',
  'acceptance.missing': RUN,
  'acceptance.failed':
    "Fix what `failures` or the command's `output` reports, stage the fix, and call run_commands.",
  'feedback.null_exit': `Find what hangs or cannot start, stage the fix, and call run_commands. If it only needs longer, ${ASK}`,
  'tests.not_run': "Install the project's dependencies, and call run_commands.",
  'tests.left_out': 'Nothing. A person decides which suites the gate runs.',
  'tests.already_failing': 'Nothing, unless the task is to fix them. Tell a person that they fail.',
  'mutation.survived':
    'Add an assertion that holds for `mutant.original` and fails for `mutant.replacement`; `mutant.covered_by` names the tests that run the line. Stage it, and call run_commands with `mutate`.',
  'mutation.unjudged': 'Mend the cause if it is in your change. Otherwise tell a person.',
  'scope.forbidden': askIf('Unstage the path and restore it.'),
  'scope.off_scope': askIf('Unstage the path; get_task lists the allowed ones.'),
  'scope.over_budget': askIf('Unstage the off-scope paths; get_task lists the allowed ones.'),
  'time.over_budget': 'Stop: note the next action with note_state, and call hand_off.',
  'network.unallowed_host': askIf('Use a host that get_task lists under `network_egress`.'),
  'approval.required': askIf('Take that out of the change.'),
  'rule.failed': askIf('Follow the rule.'),
  'rule.expired': 'Nothing. A person renews or removes the rule.',
  'policy.weakened': askIf('Undo your edit under .gatepost/.'),
  'override.invalid': askIf('Remove the row.'),
};

export const agentRemedy = (code: Code): string => FOR_AGENTS[code] ?? CATALOGUE[code].remedy;

/** A finding's sentence may name the command that a person would type. */
export const inToolTerms = (detail: string): string =>
  detail.replace(/Run `gatepost check --run`(, or "[^"]+" in the editor)?\./g, RUN);
