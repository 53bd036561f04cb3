import type { CommandEvidence } from '../checks/commands';
import { outputOf } from '../evidence/feedback-log';
import { CATALOGUE, CHECK_TITLES, type CheckName } from '../findings/catalogue';
import type { Finding } from '../findings/finding';
import { blocks } from '../findings/report';
import type { Repository } from '../git/repository';
import { Cancelled, GateError } from '../support/errors';
import { globMatcher } from '../support/globs';
import type { Case } from './case';
import { type CheckResult, checksFor } from './checks';
import type { CheckStatus, CommandStatus, Judgement } from './judgement';
import { verifyWithOverrides } from './policy';

const NAMES = Object.keys(CHECK_TITLES) as CheckName[];
// These two parse code and need no evidence, so they are done while the tests run.
const WORK_ORDER = new Set<CheckName>(['fences', 'tests', ...NAMES]);

/** Runs every check on a change. One that cannot judge leaves the others' results standing. */
export async function judge(subject: Case): Promise<Judgement> {
  const { repository, change, policy, evidence, options } = subject;
  const { config, contract, rules } = policy;
  const checkpoint = (): void => {
    if (options.signal?.aborted) throw new Cancelled();
    options.checkpoint?.();
  };
  const checks = checksFor(subject, checkpoint);
  const isWanted = (name: CheckName): boolean => options.only?.includes(name) ?? true;

  const results: Partial<Record<CheckName, CheckResult>> = {};
  const statuses: CheckStatus[] = [];
  for (const name of WORK_ORDER) {
    checkpoint();
    try {
      // A policy that cannot be read is reported even where there is nothing to judge.
      const isDue = name === 'policy' && policy.errors.length > 0;
      if (isDue || (isWanted(name) && !change.isEmpty)) results[name] = await checks[name]();
      statuses.push({ name, state: results[name]?.facts ? 'passed' : 'not_run' });
    } catch (error) {
      statuses.push({ name, state: 'could_not_judge', error: expected(error) });
    }
  }
  statuses.sort((a, b) => NAMES.indexOf(a.name) - NAMES.indexOf(b.name));

  const strict =
    options.strict === true || (await isStrictBranch(repository, config.strict_branches));
  const tests =
    isWanted('commands') && policy.errors.length === 0 ? await evidence.testsState() : 'not_run';
  const { findings, facts, overrides, passed, state } = verifyWithOverrides(
    subject,
    NAMES.flatMap((name) => results[name]?.facts ?? []).filter(
      (fact) => !results.proof?.settles?.(fact),
    ),
    {
      severity: config.severity,
      rules,
      strict,
      isUnseen: options.isUnseen,
      signed: results.policy?.signed ?? [],
    },
    { tests, isWhole: !statuses.some(({ error }) => error), hasMutated: !!results.mutation?.facts },
  );
  return {
    report: {
      schema_version: 1,
      passed,
      strict,
      task_id: contract?.task_id ?? null,
      base: change.baseCommit?.id ?? null,
      tree: change.tree ?? null,
      tests,
      test_files: results.commands?.facts ? await evidence.testFiles() : null,
      findings,
      coverage: results.coverage?.coverage ?? null,
      mutation: results.mutation?.mutation ?? null,
      proof: results.proof?.proof ?? null,
      bumps: results.fences?.bumps ?? [],
    },
    state,
    checks: statuses.map((status) => withFindings(status, findings)),
    commands: results.commands?.facts ? (await evidence.commands()).map(toStatus) : [],
    lastFailure: tests === 'not_run' ? evidence.lastFailure() : undefined,
    facts,
    overrides,
    fixes: new Map([...facts].flatMap(([id, { fixes }]) => (fixes?.length ? [[id, fixes]] : []))),
    task: contract && { id: contract.task_id, goal: contract.goal },
    change,
  };
}

function expected(error: unknown): CheckStatus['error'] {
  if (error instanceof GateError) return { message: error.message, place: error.place };
  if (error instanceof RangeError && /call stack/.test(error.message))
    return {
      message:
        'A changed file is nested too deeply for the compiler to read. Split the expression, or keep generated code out of git.',
    };
  throw error;
}

async function isStrictBranch(repository: Repository, globs: string[]): Promise<boolean> {
  const branch = globs.length > 0 ? await repository.branch() : undefined;
  return branch !== undefined && globMatcher(globs)(branch);
}

function withFindings(status: CheckStatus, findings: Finding[]): CheckStatus {
  const own = findings.filter(({ code }) => CATALOGUE[code].check === status.name);
  if (status.state !== 'passed') return status;
  if (own.some(blocks)) return { ...status, state: 'blocked' };
  return own.some(({ severity }) => severity !== 'info') ? { ...status, state: 'warned' } : status;
}

const toStatus = ({ name, command, record }: CommandEvidence): CommandStatus => ({
  name,
  command,
  result: record && {
    exitCode: record.exit_code,
    error: record.error,
    durationMs: record.duration_ms,
    output: outputOf(record),
    failures: record.failures,
  },
});
