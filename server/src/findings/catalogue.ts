export type Severity = 'block' | 'warn' | 'info';

export const CHECK_TITLES = {
  fences: 'Signatures',
  types: 'Types',
  coverage: 'Coverage',
  commands: 'Commands',
  proof: 'Proof',
  mutation: 'Mutation',
  tests: 'Test integrity',
  scope: 'Scope',
  rules: 'Rules',
  policy: 'Policy',
} as const;
export type CheckName = keyof typeof CHECK_TITLES;

export interface CodeEntry {
  check: CheckName;
  severity: Severity;
  explanation: string;
  remedy: string;
}

const entry = (
  check: CheckName,
  severity: Severity,
  explanation: string,
  remedy: string,
): CodeEntry => ({ check, severity, explanation, remedy });

/** Every finding code. `explain`, hovers, SARIF rules and docs/codes.md are made from this table. */
export const CATALOGUE = {
  'fence.breaking': entry(
    'fences',
    'block',
    'A public symbol is gone, or ordinary use of it that compiled under `strict` no longer does. It only warns once the break is declared.',
    'Keep the old signature working, or declare the break: a major version bump, a major changeset, or `!:` or `BREAKING CHANGE:` in the commit message. In strict mode a declared break needs an override.',
  ),
  'fence.risky': entry(
    'fences',
    'warn',
    'A public type changed in a way that breaks only less usual use (building a type that the API hands out, matching exhaustively on one it takes in, subclassing) or only what is marked as not promised, a mark was added, or the comparison could not be decided.',
    'Check whether your users rely on that use. If a dependency is missing, install it and check again.',
  ),
  'fence.unreleased': entry(
    'fences',
    'info',
    'This would be breaking or risky, but only for API that was added or changed since the last release.',
    'Nothing: no released version promised it.',
  ),
  'fence.compatible': entry(
    'fences',
    'info',
    'A public symbol was added, or changed so that existing use still compiles.',
    'Release it as a minor version.',
  ),
  'fence.frozen': entry(
    'fences',
    'block',
    'The type of a frozen symbol changed, or its `@frozen` tag was deleted.',
    'Restore the type and add a new symbol beside it, or sign an override.',
  ),
  'fence.internal': entry(
    'fences',
    'info',
    'An export that is not part of a public API changed incompatibly.',
    'Nothing, unless callers were left behind; those are reported as `fence.stale_caller`.',
  ),
  'fence.stale_caller': entry(
    'fences',
    'block',
    'This use of a changed or removed export compiled before the change and no longer does.',
    'Update the use, and stage that edit too.',
  ),
  'fence.entry_unmapped': entry(
    'fences',
    'warn',
    'Source changed in a package with an entry point that cannot be traced to a source file, so part of its API is not fenced.',
    'Name the source files under `fences` in `.gatepost/config.json`.',
  ),
  'source.unparsable': entry(
    'fences',
    'block',
    'A changed source file has syntax errors, so its signatures are unknown.',
    'Fix the syntax error.',
  ),
  'source.missing_import': entry(
    'fences',
    'block',
    'A relative or aliased import leads to no file, in the commit or on disk, and did not before.',
    'Correct the path, or bring the file back. If a build writes the file, have git ignore it.',
  ),
  'source.unstaged_import': entry(
    'fences',
    'block',
    'A changed file imports a file that is on disk but would not be in the commit.',
    'Stage the imported file, or remove the import.',
  ),
  'source.type_error': entry(
    'types',
    'block',
    "The project's own type checker reports this error, and does not on the base.",
    'Fix the error, and stage the fix.',
  ),
  'types.already_failing': entry(
    'types',
    'info',
    'The type checker reports errors that the base has too. They block nothing.',
    'Fix them in a change of their own.',
  ),
  'types.not_run': entry(
    'types',
    'warn',
    "A package's type checker could not start, or its output could not be read, so nothing is known about its types. It blocks in a git hook.",
    'Mend the cause that the finding names, and run the gate again.',
  ),
  'coverage.uncovered': entry(
    'coverage',
    'warn',
    'No test ran these changed lines.',
    'Add a test that runs them, and stage it.',
  ),
  'coverage.partial': entry(
    'coverage',
    'info',
    'This changed line ran, but one of its branches did not.',
    'Add a test that takes the other branch.',
  ),
  'coverage.stale': entry(
    'coverage',
    'warn',
    'The file is measured, but no coverage report describes this text. Such lines count as not covered.',
    'Run `gatepost check --run`, or "Gatepost: Run Gate" in the editor.',
  ),
  'coverage.missing': entry(
    'coverage',
    'warn',
    'Executable lines changed where no coverage report measures anything.',
    'Run `gatepost check --run`, pass a report with `--coverage`, or list the files under `coverage.exclude`.',
  ),
  'coverage.patch_below_floor': entry(
    'coverage',
    'block',
    'The share of changed lines that ran is under `coverage.patch_floor`.',
    'Test the uncovered lines, and refresh the stale ones with `gatepost check --run`.',
  ),
  'coverage.below_floor': entry(
    'coverage',
    'block',
    'Total line coverage is under `coverage.total_floor`.',
    'Add tests until the total reaches the floor.',
  ),
  'coverage.regression': entry(
    'coverage',
    'block',
    'Total line coverage fell by more than `coverage.max_drop` points since the base.',
    'Restore the tests that were lost, or test the new code.',
  ),
  'acceptance.missing': entry(
    'commands',
    'block',
    'A required command has no record for exactly this content.',
    'Run `gatepost check --run`, or "Gatepost: Run Gate" in the editor.',
  ),
  'acceptance.failed': entry(
    'commands',
    'block',
    'The latest run of a command on this content exited with an error.',
    'Fix what it reports, stage the fix and run the gate again.',
  ),
  'feedback.null_exit': entry(
    'commands',
    'block',
    'The latest run of a command on this content has no exit code: it timed out, was killed or could not start.',
    'Run it again. If it needs longer, raise its `timeout_s`.',
  ),
  'tests.not_run': entry(
    'commands',
    'warn',
    "The gate was asked to run a package's tests and could not start them, so nothing is known about them. It blocks in a git hook, whose output nobody sees when it passes.",
    "Install the project's dependencies, or name the command under `coverage.command`, and run the gate again.",
  ),
  'tests.already_failing': entry(
    'commands',
    'warn',
    'These tests fail on the base in the same way, and the change does not touch them. They cover no line, and the tests do not count as passed.',
    'Fix them, in this change or in one of their own.',
  ),
  'tests.flaky': entry(
    'commands',
    'warn',
    'These tests failed and then passed on the same content, and the change does not touch them.',
    'Find what they depend on beside the code: time, order, the network or leftover files.',
  ),
  'tests.left_out': entry(
    'commands',
    'info',
    'A further `test:*` script runs other tests. The gate never runs one unasked, as it may need services.',
    'Add it to `tests.scripts` in `.gatepost/config.json`, or run `gatepost init --suite NAME`.',
  ),
  'tests.silenced': entry(
    'proof',
    'block',
    'An old test fails on the new code, and no new or changed test in its place fails on the old: behaviour changed, and the test that noticed was skipped, loosened or deleted.',
    'Restore the test and fix the code. If the new behaviour is meant, make the test expect it.',
  ),
  'tests.behaviour_changed': entry(
    'proof',
    'warn',
    'An old test fails on the new code, and the test in its place fails on the old: the change alters behaviour that was tested.',
    'Check that the new behaviour is meant.',
  ),
  'tests.prove_nothing': entry(
    'proof',
    'info',
    'The new and changed tests pass on the old code too. It warns where the commit message calls the change a fix.',
    'If the change alters behaviour, add a test that fails without it.',
  ),
  'tests.unproved': entry(
    'proof',
    'info',
    'The tests could not be run crosswise, so it is not known what the edits to them hide or prove.',
    'Mend the cause that the finding names, or read those edits with care.',
  ),
  'mutation.survived': entry(
    'mutation',
    'warn',
    'The tests run this changed line, and still pass when it is wrong in the way shown.',
    'Add an assertion that holds for the real code and fails for the wrong one, and stage it.',
  ),
  'mutation.unjudged': entry(
    'mutation',
    'warn',
    'Mutation was asked for, and could not be done for this changed source.',
    'Mend the cause that the finding names, and run `gatepost check --mutate` again.',
  ),
  'mutation.below_floor': entry(
    'mutation',
    'block',
    'The share of wrong versions that the tests noticed is under `mutation.floor`.',
    'Add the assertions that the `mutation.survived` findings call for.',
  ),
  'tests.focused': entry(
    'tests',
    'block',
    'A test was focused with `.only`, which stops the other tests from running.',
    'Remove `.only`.',
  ),
  'tests.skipped': entry(
    'tests',
    'warn',
    "A test was disabled: skipped, left early, or left out by the `test` script or a runner's settings.",
    'Make the test pass and enable it again.',
  ),
  'tests.removed': entry(
    'tests',
    'warn',
    'A test, or assertions in it, were deleted and not moved elsewhere, made unable to fail, or loosened.',
    'Restore them, unless the behaviour they tested is gone too.',
  ),
  'suppression.added': entry(
    'tests',
    'warn',
    'A comment that silences the compiler, a linter or coverage was added.',
    'Fix what the tool reports and remove the comment.',
  ),
  'scope.forbidden': entry(
    'scope',
    'block',
    'A path that matches `forbidden_files` was added, changed, deleted or renamed.',
    'Take the path out of the change, or sign an override.',
  ),
  'scope.off_scope': entry(
    'scope',
    'warn',
    'A changed path is outside `allowed_files`.',
    'Move the edit to a task of its own, or sign an override.',
  ),
  'scope.soft_off_scope': entry(
    'scope',
    'info',
    'A documentation path (`docs_paths_soft`) outside `allowed_files` changed.',
    'Nothing, if the edit belongs to the task.',
  ),
  'scope.over_budget': entry(
    'scope',
    'block',
    'More paths are off scope than `violation_budget` allows.',
    'Take the off-scope paths out of the change, or sign an override.',
  ),
  'time.over_budget': entry(
    'scope',
    'block',
    "The task's command records span more than `time_budget_minutes`.",
    'Hand the task off, or sign an override.',
  ),
  'network.unallowed_host': entry(
    'scope',
    'block',
    'A changed line of source, or a recorded command, names a URL whose host is outside `network_egress`.',
    'Use an allowed host, or sign an override.',
  ),
  'approval.required': entry(
    'scope',
    'block',
    'The change does something that `approvals_required` lists.',
    'Have an allowed signer approve it with `gatepost override`.',
  ),
  'rule.failed': entry(
    'rules',
    'block',
    "A rule in `.gatepost/rules.md` does not hold. It has the rule's own severity.",
    'Follow the rule, or sign an override.',
  ),
  'rule.idle': entry(
    'rules',
    'warn',
    'The globs of a rule that the change adds or edits match no file, so the rule cannot do its work.',
    'Correct them. They start at the root of the repository: `**/*.ts`, not `*.ts`.',
  ),
  'rule.expired': entry(
    'rules',
    'info',
    'A rule is past its `expires_at`. It still applies.',
    'Review the rule, then renew or remove it.',
  ),
  'policy.weakened': entry(
    'policy',
    'block',
    "The change loosens the base's policy, contract, rules, signers or override log. It only warns where the base has no such file, or the contract moves on to another task. Its severity cannot be configured.",
    'Undo the loosening, or have an allowed signer approve it with `gatepost override`.',
  ),
  'override.invalid': entry(
    'policy',
    'warn',
    "A new override's signature does not verify against the allowed signers, so it lifts nothing.",
    'Remove the row, and sign again with a key listed in `.gatepost/allowed_signers`.',
  ),
  'override.unused': entry(
    'policy',
    'info',
    'A staged override lifts nothing, because its finding is gone. The log is append-only, so once committed the row stays.',
    'Remove the row from `.gatepost/overrides.jsonl`, and stage the file.',
  ),
} satisfies Record<string, CodeEntry>;

export type Code = keyof typeof CATALOGUE;
export const CODES = Object.keys(CATALOGUE) as Code[];
export const isCode = (text: string): text is Code => Object.hasOwn(CATALOGUE, text);
