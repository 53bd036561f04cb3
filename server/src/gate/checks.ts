import { checkBranchScope } from '../checks/branch/scope';
import { type Branch, branchOf } from '../checks/branch/terms';
import { checkCommands } from '../checks/commands';
import { declarationsAmong } from '../checks/fences/declarations';
import { checkLeftOut } from '../checks/left-out';
import { checkProof, isSettledBy } from '../checks/proof';
import { checkTypeErrors } from '../checks/types';
import { checkMutation } from '../checks/mutation';
import { checkRules } from '../checks/rules';
import { checkBudget, checkRecords, checkScope } from '../checks/scope';
import { checkTests } from '../checks/tests';
import { againstEveryParent, contentOf } from '../checks/whole-change';
import type { OverrideRow } from '../evidence/override-log';
import type { CheckName } from '../findings/catalogue';
import type { Fact } from '../findings/finding';
import type { Report } from '../findings/report';
import { branchTouches, stepsOf } from '../git/steps';
import { mergeScopes, scopesOf } from '../policy/least-privilege';
import { isCode } from '../support/file-kinds';
import { once } from '../support/once';
import type { Case } from './case';
import { judgeCoverage } from './coverage';
import { judgeFences } from './fences';
import { keptResult } from './kept-results';
import { mutationRun } from './mutation';
import { judgePolicy } from './policy';

/** Without `facts` where the check has nothing to judge by. */
export interface CheckResult extends Partial<
  Pick<Report, 'coverage' | 'bumps' | 'mutation' | 'proof'>
> {
  facts?: Fact[];
  signed?: OverrideRow[];
  /** Whether a fact of another check would only repeat what this one found. */
  settles?: (fact: Fact) => boolean;
}

/** Hands each check what it needs of a case. */
export function checksFor(
  subject: Case,
  checkpoint: () => void,
): Record<CheckName, () => Promise<CheckResult>> {
  const { repository, comparisons, change, policy, evidence, options } = subject;
  const { config, contract, rules } = policy;
  const fingerprint = contentOf(change);
  const hasScope =
    contract !== undefined ||
    Object.values(config.scope).some((value) => !Array.isArray(value) || value.length > 0);
  const hasRule = (name: string): boolean => rules.some(({ check }) => check === name);

  /** Undefined for a single commit, and where no policy would tell its commits apart. */
  const branch = once(async (): Promise<Branch | undefined> => {
    if (!change.branchTip) return undefined;
    // History is replayed commit by commit, and only a merge stands for a branch.
    if (options.policy && (await repository.commit(change.branchTip))!.parents.length < 2)
      return undefined;
    const isWorthIt =
      hasScope ||
      hasRule('max_changed_files') ||
      change.files.some(({ oldPath }) => oldPath.startsWith('.gatepost/')) ||
      (await branchTouches(repository, change, '.gatepost'));
    return isWorthIt
      ? branchOf(change, await stepsOf(repository, comparisons, change), options)
      : undefined;
  });

  let measured: Report['coverage'] = null;
  let fenced: Fact[] = [];

  return {
    async fences() {
      const result = await judgeFences(subject, checkpoint);
      fenced = result.facts;
      return result;
    },
    async types() {
      const { types = [] } = (await evidence.gateRun()) ?? {};
      return types[0] ? { facts: checkTypeErrors(types, change.target, fenced, fingerprint) } : {};
    },
    async proof() {
      const { proof } = (await evidence.gateRun()) ?? {};
      if (!proof) return {};
      const isDeclared =
        fenced.some(({ code, isAnnounced }) => code === 'fence.breaking' && isAnnounced) ||
        (await declarationsAmong(change.messages, () => Promise.resolve([]))).length > 0;
      return {
        facts: checkProof(proof, change.messages, isDeclared),
        proof: { tests: proof.tests },
        settles: (fact) => isSettledBy(proof, fact),
      };
    },
    async coverage() {
      const result = await judgeCoverage(subject, checkpoint);
      measured = result.coverage;
      return result.coverage || result.facts.length > 0 ? result : {};
    },
    async commands() {
      const commands = await evidence.commands();
      const isOwnRun = !config.coverage.command && (await evidence.gateRun()) !== undefined;
      const leftOut = isOwnRun ? checkLeftOut(change, config.tests.scripts) : [];
      const facts = [...checkCommands(commands, fingerprint), ...leftOut];
      return commands.length + facts.length > 0 ? { facts } : {};
    },
    async mutation() {
      const run = await mutationRun(subject, measured);
      return run ? checkMutation(run, config.mutation.floor) : {};
    },
    async tests() {
      const facts = await keptResult(
        subject,
        'tests',
        () => [],
        () => againstEveryParent(change, checkTests),
      );
      return facts.length > 0 || change.files.some(({ path }) => isCode(path)) ? { facts } : {};
    },
    async scope() {
      const scope = mergeScopes(scopesOf(policy));
      const commits = await branch();
      const facts = await (commits ? checkBranchScope(commits) : checkScope(change, scope));
      if (!commits) facts.push(...checkBudget(facts, change, scope));
      const records = once(async () => (options.policy ? [] : evidence.taskRecords()));
      facts.push(...(await checkRecords(change, scope, records)));
      return hasScope || facts.length > 0 ? { facts } : {};
    },
    async rules() {
      if (rules.length === 0) return {};
      const facts = checkRules({
        change,
        steps: (await branch())?.steps ?? [change],
        fingerprint,
        policy,
        // Finding the records of a working tree means hashing it, on every save.
        commands: hasRule('tests_pass') ? await evidence.commands() : [],
        today: new Date().toISOString().slice(0, 10),
      });
      return { facts };
    },
    async policy() {
      if (policy.errors[0]) throw policy.errors[0];
      return judgePolicy(subject, await branch());
    },
  };
}
