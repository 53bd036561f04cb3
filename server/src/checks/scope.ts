import type { FeedbackRecord } from '../evidence/feedback-log';
import type { Fact } from '../findings/finding';
import { type Change, type ChangedFile, pathsOf } from '../git/change';
import type { MergedScope } from '../policy/least-privilege';
import { POLICY_FILES } from '../policy/schemas';
import { globMatcher } from '../support/globs';
import { plural } from '../support/text';
import { newDependencies } from './dependencies';
import { checkNetwork } from './network';

export interface ScopeInput {
  change: Change;
  /** Identifies the changed content, for findings about all of it. */
  fingerprint: string;
  scope: MergedScope;
  /** The task's command records; without a task, those of the target. */
  records: () => Promise<FeedbackRecord[]>;
}

const OWN_FILES: string[] = Object.values(POLICY_FILES);
// Were these forbidden, or in need of approval, no override could ever be committed.
const OVERRIDE_FILES: string[] = [POLICY_FILES.overrides, POLICY_FILES.attributes];

export async function checkScope({
  change,
  fingerprint,
  scope,
  records,
}: ScopeInput): Promise<Fact[]> {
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

  const offScope = facts.filter(({ code }) => code === 'scope.off_scope').length;
  if (offScope > scope.violationBudget)
    facts.push({
      code: 'scope.over_budget',
      identity: fingerprint,
      detail: `The change has ${plural(offScope, 'off-scope path')}, and the budget is ${scope.violationBudget}.`,
    });

  if (scope.approvals.includes('new_dependency'))
    for (const { name, ...place } of newDependencies(change))
      facts.push({
        code: 'approval.required',
        identity: name,
        detail: `The new dependency ${name} needs approval.`,
        ...place,
      });

  if (scope.timeBudgetMinutes !== undefined) {
    const minutes = spanInMinutes(await records());
    if (minutes > scope.timeBudgetMinutes)
      facts.push({
        code: 'time.over_budget',
        identity: fingerprint,
        detail: `The task's commands span ${plural(Math.ceil(minutes), 'minute')}, and the budget is ${scope.timeBudgetMinutes}.`,
      });
  }
  if (scope.isHostAllowed)
    facts.push(...(await checkNetwork(change, await records(), scope.isHostAllowed)));
  return facts;
}

const verb = ({ status }: ChangedFile): string => (status === 'modified' ? 'changed' : status);

function spanInMinutes(records: FeedbackRecord[]): number {
  const starts = records.map((record) => Date.parse(record.started_at));
  const ends = records.map((record, index) => starts[index]! + record.duration_ms);
  return (Math.max(...ends) - Math.min(...starts)) / 60_000;
}
