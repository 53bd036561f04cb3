import { checkCommands, type CommandEvidence } from '../checks/commands';
import { checkCoverage } from '../checks/coverage';
import { checkFences } from '../checks/fences';
import { analyseApi } from '../languages/analyse-api';
import { checkOverrides } from '../checks/overrides';
import { checkRules } from '../checks/rules';
import { checkScope } from '../checks/scope';
import { checkTests } from '../checks/tests';
import { checkWeakening } from '../checks/weakened';
import { outputOf } from '../evidence/feedback-log';
import { CATALOGUE, CHECK_TITLES, type CheckName } from '../findings/catalogue';
import type { Fact, Finding } from '../findings/finding';
import { blocks, type Report } from '../findings/report';
import { type Change, type Comparison, fingerprintOf } from '../git/change';
import type { Repository } from '../git/repository';
import { mergeScopes, scopesOf } from '../policy/least-privilege';
import { loadPolicy, type Policy } from '../policy/policy';
import { BOOKKEEPING } from '../policy/schemas';
import { Cancelled, GateError } from '../support/errors';
import { isCode } from '../support/file-kinds';
import { globMatcher } from '../support/globs';
import { once } from '../support/once';
import type { Evidence } from './evidence';
import type { CheckOptions, CheckStatus, CommandStatus, Judgement } from './judgement';
import { verify } from './verify';

/** Runs every check on a change. One that cannot judge leaves the others' results standing. */
export async function judge(
  repository: Repository,
  change: Change,
  policy: Policy,
  evidence: Evidence,
  options: CheckOptions,
): Promise<Judgement> {
  const { config, contract } = policy;
  const fingerprint = fingerprintOf(
    change.parents[0]!.files.filter(({ path }) => !BOOKKEEPING.includes(path)),
  );
  const checkpoint = (): void => {
    if (options.signal?.aborted) throw new Cancelled();
    options.checkpoint?.();
  };
  const commands = once(() => evidence.commands());
  const extras: Pick<Report, 'coverage' | 'bumps'> = { coverage: null, bumps: [] };
  let lifted = new Set<string>();

  /** Each gives undefined where it has nothing to judge by. */
  const checks: Record<CheckName, () => Promise<Fact[] | undefined>> = {
    fences: () =>
      againstEveryParent(change, async (comparison) => {
        const entries = { base: loadPolicy(comparison.base).config.fences, target: config.fences };
        const analysis = await analyseApi({
          comparison,
          entries,
          witnesses: options.witnesses ?? true,
          fixes: options.fixes ?? false,
          callers: options.callers,
          ignored: (paths) => repository.ignored(paths),
          checkpoint,
        });
        const { messages } = change;
        const { facts, bumps } = checkFences({ comparison, entries, analysis, messages });
        if (comparison === change.parents[0]) extras.bumps = bumps;
        return facts;
      }),
    async coverage() {
      const { facts, coverage } = await checkCoverage({
        change,
        fingerprint,
        policy: config.coverage,
        evidence: await evidence.coverage(),
        checkpoint,
      });
      extras.coverage = coverage;
      return coverage || facts.length > 0 ? facts : undefined;
    },
    commands: async () =>
      (await commands()).length > 0 ? checkCommands(await commands(), fingerprint) : undefined,
    tests: async () =>
      change.files.some(({ path }) => isCode(path))
        ? againstEveryParent(change, checkTests)
        : undefined,
    async scope() {
      const isSet =
        contract ??
        Object.values(config.scope).some((value) => !Array.isArray(value) || value.length > 0);
      const scope = mergeScopes(scopesOf(policy));
      const facts = await checkScope({
        change,
        fingerprint,
        scope,
        records: once(() => evidence.taskRecords()),
      });
      return isSet || facts.length > 0 ? facts : undefined;
    },
    async rules() {
      if (policy.rules.length === 0) return undefined;
      return checkRules({
        change,
        fingerprint,
        policy,
        // Finding the records of a working tree means hashing it, on every save.
        commands: policy.rules.some(({ check }) => check === 'tests_pass') ? await commands() : [],
        today: new Date().toISOString().slice(0, 10),
      });
    },
    async policy() {
      const overrides = await checkOverrides(change);
      lifted = overrides.lifted;
      return [
        ...overrides.facts,
        ...(await againstEveryParent(change, (parent) =>
          checkWeakening(parent, policy, change.baseCommit?.id),
        )),
      ];
    },
  };

  const facts: Fact[] = [];
  const statuses: CheckStatus[] = [];
  for (const name of Object.keys(CHECK_TITLES) as CheckName[]) {
    checkpoint();
    try {
      if (name === 'policy' && policy.errors[0]) throw policy.errors[0];
      const found =
        change.isEmpty || options.only?.includes(name) === false ? undefined : await checks[name]();
      for (const fact of found ?? []) facts.push(fact);
      statuses.push({ name, state: found ? 'passed' : 'not_run' });
    } catch (error) {
      statuses.push({ name, state: 'could_not_judge', error: expected(error) });
    }
  }

  const strict =
    options.strict === true || (await isStrictBranch(repository, config.strict_branches));
  const { findings, fixes } = verify(facts, {
    severity: config.severity,
    rules: policy.rules,
    strict,
    lifted,
  });
  const isJudged = options.only?.includes('commands') !== false && policy.errors.length === 0;
  const tests = isJudged ? await evidence.testsState() : 'not_run';
  return {
    report: {
      schema_version: 1,
      passed: !findings.some(blocks) && !statuses.some(({ error }) => error),
      strict,
      task_id: contract?.task_id ?? null,
      base: change.baseCommit?.id ?? null,
      tree: change.tree ?? null,
      tests,
      findings,
      ...extras,
    },
    checks: statuses.map((status) => withFindings(status, findings)),
    commands: statuses.some(({ name, state }) => name === 'commands' && state === 'passed')
      ? (await commands()).map(toStatus)
      : [],
    lastFailure: tests === 'not_run' ? evidence.lastFailure() : undefined,
    fixes,
    task: contract && { id: contract.task_id, goal: contract.goal },
    change,
  };
}

/** What another branch brings into a merge is not this change's finding. */
async function againstEveryParent(
  change: Change,
  check: (parent: Comparison) => Fact[] | Promise<Fact[]>,
): Promise<Fact[]> {
  const keyOf = ({ code, path, symbol, line }: Fact): string =>
    JSON.stringify([code, path, symbol ?? line]);
  const [first, ...others] = change.parents as [Comparison, ...Comparison[]];
  let facts = await check(first);
  for (const parent of others) {
    const theirs = new Set((await check(parent)).map(keyOf));
    facts = facts.filter((fact) => theirs.has(keyOf(fact)));
  }
  return facts;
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
