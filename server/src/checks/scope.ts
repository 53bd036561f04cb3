import type { FeedbackRecord } from '../evidence/feedback-log';
import type { Fact } from '../findings/finding';
import { type ChangedFile, pathsOf } from '../git/change';
import type { Step } from '../git/steps';
import type { MergedScope } from '../policy/least-privilege';
import { POLICY_FILES } from '../policy/schemas';
import { globMatcher } from '../support/globs';
import { plural } from '../support/text';
import { newDependencies } from './dependencies';
import { hostsInCommands, hostsInLines } from './network';
import { contentOf } from './whole-change';

const OWN_FILES: string[] = Object.values(POLICY_FILES);
// Were these forbidden, or in need of approval, no override could ever be committed.
const OVERRIDE_FILES: string[] = [POLICY_FILES.overrides, POLICY_FILES.attributes];

/** The paths, dependencies and hosts of one change that its scope does not allow. */
export async function checkScope(change: Step, scope: MergedScope): Promise<Fact[]> {
  const needsApproval = globMatcher(scope.approvals.filter((item) => item !== 'new_dependency'));
  const facts: Fact[] = [];
  for (const file of change.files) {
    for (const path of pathsOf(file).filter((path) => !OVERRIDE_FILES.includes(path))) {
      const report = (code: Fact['code'], why: string): unknown =>
        facts.push({
          code,
          path,
          identity: file.fingerprint,
          detail: `${path} was ${verb(file)}, ${why}.`,
        });
      if (needsApproval(path)) report('approval.required', 'which needs approval');
      if (scope.isForbidden(path)) report('scope.forbidden', 'but it is in `forbidden_files`');
      else if (!scope.isAllowed(path) && !OWN_FILES.includes(path))
        report(
          scope.isSoft(path) ? 'scope.soft_off_scope' : 'scope.off_scope',
          'but it is outside `allowed_files`',
        );
    }
  }

  if (scope.approvals.includes('new_dependency'))
    for (const { name, ...place } of newDependencies(change))
      facts.push({
        code: 'approval.required',
        identity: name,
        detail: `The new dependency ${name} needs approval.`,
        ...place,
      });

  if (scope.isHostAllowed) facts.push(...(await hostsInLines(change, scope.isHostAllowed)));
  return facts;
}

export function checkBudget(facts: Fact[], change: Step, scope: MergedScope): Fact[] {
  const offScope = facts.filter(({ code }) => code === 'scope.off_scope').length;
  if (offScope <= scope.violationBudget) return [];
  const detail = `The change has ${plural(offScope, 'off-scope path')}, and the budget is ${scope.violationBudget}.`;
  return [{ code: 'scope.over_budget', identity: contentOf(change), detail }];
}

/** `records` are the task's; without a task, those of the target. */
export async function checkRecords(
  change: Step,
  scope: MergedScope,
  records: () => Promise<FeedbackRecord[]>,
): Promise<Fact[]> {
  const facts = scope.isHostAllowed ? hostsInCommands(await records(), scope.isHostAllowed) : [];
  if (scope.timeBudgetMinutes === undefined) return facts;
  const minutes = spanInMinutes(await records());
  if (minutes > scope.timeBudgetMinutes)
    facts.push({
      code: 'time.over_budget',
      identity: contentOf(change),
      detail: `The task's commands span ${plural(Math.ceil(minutes), 'minute')}, and the budget is ${scope.timeBudgetMinutes}.`,
    });
  return facts;
}

const verb = ({ status }: ChangedFile): string => (status === 'modified' ? 'changed' : status);

function spanInMinutes(records: FeedbackRecord[]): number {
  const starts = records.map((record) => Date.parse(record.started_at));
  const ends = records.map((record, index) => starts[index]! + record.duration_ms);
  return (Math.max(...ends) - Math.min(...starts)) / 60_000;
}
