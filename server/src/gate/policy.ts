import { type Branch, branchOf } from '../checks/branch/terms';
import { checkBranchWeakening } from '../checks/branch/weakened';
import { allowedSigners, invalidOverride, newRows, unusedOverrides } from '../checks/overrides';
import { checkWeakening, subjectOf } from '../checks/weakened';
import { againstEveryParent } from '../checks/whole-change';
import type { OverrideRow } from '../evidence/override-log';
import { problemWith } from '../evidence/verify-override';
import type { Fact } from '../findings/finding';
import { stepsOf } from '../git/steps';
import { loadPolicy, type Policy } from '../policy/policy';
import { POLICY_FILES } from '../policy/schemas';
import { configLoosenings, ruleLoosenings } from '../policy/weakening';
import { unique } from '../support/maps';
import type { Case } from './case';
import { type Standards, type Verdict, verify } from './verify';

/** What the change loosens, and the overrides that it adds. */
export async function judgePolicy(
  { change }: Pick<Case, 'change'>,
  branch: Branch | undefined,
): Promise<{ facts: Fact[]; signed: OverrideRow[] }> {
  const facts = await (branch
    ? checkBranchWeakening(branch)
    : againstEveryParent(change, checkWeakening));
  const signed: OverrideRow[] = [];
  for (const entry of newRows(change)) {
    const problem = entry.row && (await problemWith(entry.row, allowedSigners(change)));
    if (entry.row && !problem) signed.push(entry.row);
    else facts.push(invalidOverride(entry, problem));
  }
  return { facts, signed };
}

/** The target's policy, with the base's severities, floors and exclusions where no override lets them go. */
export async function policyInForce(subject: Omit<Case, 'policy' | 'evidence'>): Promise<Policy> {
  const { repository, comparisons, change, options } = subject;
  const { base, target, files } = change;
  const { config, rules } = POLICY_FILES;
  const policy = loadPolicy(target);
  const isEdited = [config, rules].some((path) => base.blobId(path) !== target.blobId(path));
  if (!isEdited || files.length === 0 || policy.errors.length > 0) return policy;

  const before = loadPolicy(base);
  const paths = unique([...base.list(), ...target.list()]);
  const loosenings = [
    ...configLoosenings(before.config, policy.config, paths).map((each) => ({
      ...each,
      path: config,
    })),
    ...ruleLoosenings(before.rules, policy.rules, paths).map((each) => ({ ...each, path: rules })),
  ].filter(({ undo }) => undo);
  if (loosenings.length === 0) return policy;

  const branch = change.branchTip
    ? branchOf(change, await stepsOf(repository, comparisons, change), options)
    : undefined;
  const { facts, signed } = await judgePolicy(subject, branch);
  const verdict = verify(
    facts,
    { severity: {}, rules: [], strict: false, signed },
    { tests: 'none', isWhole: true },
  );
  const standing = new Set(
    [...verdict.facts].flatMap(([id, fact]) => (verdict.overrides.has(id) ? [] : subjectOf(fact))),
  );
  for (const { path, detail, undo } of loosenings)
    if (standing.has(subjectOf({ path, identity: detail }))) undo!(policy);
  return policy;
}

/** `verify`, with a note on each override that turns out to lift nothing. */
export function verifyWithOverrides(
  { change, options }: Case,
  facts: Fact[],
  standards: Standards,
  run: Parameters<typeof verify>[2] & { hasMutated: boolean },
): Verdict {
  const verdict = verify(facts, standards, run);
  // A check that was left out, or could not judge, may yet need it.
  if (!run.isWhole || options.only || options.callers === false) return verdict;
  const unused = unusedOverrides(change, {
    signed: standards.signed,
    used: [...verdict.overrides.values()].flat(),
    haveTestsRun: run.tests === 'passed' || run.tests === 'none',
    haveMutantsRun: run.hasMutated,
  });
  return unused.length > 0 ? verify([...facts, ...unused], standards, run) : verdict;
}
