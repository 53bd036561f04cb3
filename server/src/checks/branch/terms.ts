import { isDeepStrictEqual } from 'node:util';
import type { Fact } from '../../findings/finding';
import type { Change } from '../../git/change';
import type { Step } from '../../git/steps';
import { scopesOf } from '../../policy/least-privilege';
import { loadPolicy, type Policy } from '../../policy/policy';
import { type Contract, POLICY_FILES, type Scope } from '../../policy/schemas';

/** A change of several commits, and the policy that stood at each. */
export interface Branch {
  change: Change;
  /** Oldest first. */
  steps: Step[];
  /** The branch's own commits, without those that it merged in. Oldest first. */
  own: Step[];
  /** For each other commit, the one of `own` that merged it in. */
  merges: Map<Step, Step>;
  basePolicy: Policy;
  policies: Map<Step, Policy>;
}

/** The branch's own commits past `after` are a task's work, so `contract` binds those that hold none. */
export interface Binding {
  contract: Contract;
  after?: string | null;
}

/** A given `policy` stands in for the one that each commit holds. */
export function branchOf(
  change: Change,
  steps: Step[],
  { binding, policy: given }: { binding?: Binding; policy?: Policy },
): Branch {
  const byCommit = new Map(steps.map((step) => [step.commit, step]));
  const parentOf = ({ firstParent }: Step): Step | undefined =>
    firstParent === undefined ? undefined : byCommit.get(firstParent);
  const own: Step[] = [];
  for (let step = steps.at(-1); step; step = parentOf(step)) own.unshift(step);
  const bound = own.slice(own.findIndex(({ commit }) => !!commit && commit === binding?.after) + 1);

  const merges = new Map<Step, Step>();
  const seen = new Set(own);
  for (const merge of own) {
    const pending = [...(merge.merged ?? [])];
    for (const commit of pending) {
      const step = byCommit.get(commit);
      if (!step || seen.has(step)) continue;
      seen.add(step);
      merges.set(step, merge);
      pending.push(...(step.firstParent ? [step.firstParent] : []), ...step.merged!);
    }
  }

  const basePolicy = given ?? loadPolicy(change.base);
  const policies = new Map<Step, Policy>();
  for (const step of steps) {
    let policy = given ?? loadPolicy(step.target);
    // Breaking a policy file must not lift its limits.
    if (policy.errors.some(({ place }) => place?.path !== POLICY_FILES.rules))
      policy = policies.get(parentOf(step)!) ?? basePolicy;
    policies.set(
      step,
      bound.includes(step) ? { ...policy, contract: policy.contract ?? binding?.contract } : policy,
    );
  }
  return { change, steps, own, merges, basePolicy, policies };
}

/** A side branch may not bring in what is forbidden before and after its merge, unless it is another task's. */
function forbiddenByMerge({ own, merges, basePolicy, policies }: Branch, step: Step): Scope[] {
  const merge = merges.get(step)!;
  const before = policies.get(own[own.indexOf(merge) - 1]!) ?? basePolicy;
  const after = policies.get(merge)!;
  const task = policies.get(step)!.contract?.task_id ?? after.contract?.task_id;
  const inBoth = (pick: (policy: Policy) => Scope | undefined): Scope => ({
    forbidden_files: (pick(after)?.forbidden_files ?? []).filter(
      (glob) => glob.startsWith('!') || pick(before)?.forbidden_files.includes(glob),
    ),
    acceptance_criteria: [],
    approvals_required: [],
  });
  return [
    inBoth(({ config }) => config.scope),
    inBoth(({ contract }) => (contract?.task_id === task ? contract : undefined)),
  ];
}

/** A limit that was lifted for this step and later put back held all along. */
export function scopesAt(branch: Branch, step: Step): Scope[] {
  const { own, basePolicy, policies } = branch;
  const policy = policies.get(step)!;
  if (!own.includes(step)) return [...scopesOf(policy), ...forbiddenByMerge(branch, step)];
  const line = [basePolicy, ...own.map((other) => policies.get(other)!)];
  const at = own.indexOf(step) + 1;
  const [earlier, later] = [line.slice(0, at), line.slice(at + 1)];
  const restored = (pick: (policy: Policy) => Scope | undefined): Scope[] => {
    const last = later.map(pick).findLast(Boolean);
    return last && earlier.some((other) => isDeepStrictEqual(pick(other), last)) ? [last] : [];
  };
  const task = [...earlier, policy].findLast(({ contract }) => contract)?.contract?.task_id;
  return [
    ...scopesOf(policy),
    ...restored(({ config }) => config.scope),
    ...restored(({ contract }) => (contract?.task_id === task ? contract : undefined)),
  ];
}

export const inCommit = (fact: Fact, { commit }: Step): Fact =>
  commit ? { ...fact, commit, detail: `${fact.detail} (Commit ${commit.slice(0, 8)}.)` } : fact;
