import type { Fact } from '../findings/finding';
import { type Change, type ChangedFile, pathsOf, preloadFiles } from '../git/change';
import type { Step } from '../git/steps';
import { whyIdle } from '../policy/idle-rules';
import { type Policy, readPolicyFile } from '../policy/policy';
import type { Rule, RuleCheck } from '../policy/rules';
import { BOOKKEEPING, POLICY_FILES, stateSchema, type WorkState } from '../policy/schemas';
import { GateError } from '../support/errors';
import { globMatcher } from '../support/globs';
import { LIMITS } from '../support/limits';
import { listSome, splitLines } from '../support/text';
import { withinTime } from '../support/time-limit';
import type { CommandEvidence } from './commands';
import { newDependencies } from './dependencies';
import { contentOf } from './whole-change';

export interface RulesInput {
  change: Change;
  /** Its commits, for limits on one commit. */
  steps: Step[];
  /** Identifies the changed content, for findings about all of it. */
  fingerprint: string;
  policy: Policy;
  commands: CommandEvidence[];
  /** YYYY-MM-DD */
  today: string;
}

/** `detail` says what is wrong; without an `identity` it is about the whole change. */
type Violation = Omit<Fact, 'code' | 'identity'> & { identity?: string };

export function checkRules(input: RulesInput): Fact[] {
  return input.policy.rules.flatMap((rule) => {
    const facts = CHECKS[rule.check](rule, input).map((violation): Fact => ({
      ...violation,
      code: 'rule.failed',
      rule: rule.name,
      detail: `Rule "${rule.name}": ${violation.detail}. ${rule.description}`.trimEnd(),
      identity: `${rule.name} ${violation.identity ?? input.fingerprint}`,
    }));
    if (rule.expiresAt && rule.expiresAt < input.today) {
      const detail = `The rule "${rule.name}" expired on ${rule.expiresAt}, and still applies.`;
      facts.push({
        code: 'rule.expired',
        detail,
        identity: detail,
        path: POLICY_FILES.rules,
        line: rule.line,
      });
    }
    return [...facts, ...idleFacts(rule, input)];
  });
}

function idleFacts(rule: Rule, { change, policy }: RulesInput): Fact[] {
  const path = POLICY_FILES.rules;
  const end = policy.rules.find(({ line }) => line > rule.line)?.line ?? Infinity;
  const edited = change.files.find((file) => file.path === path)?.changedLines() ?? [];
  const isEdited = edited.some((line) => line >= rule.line && line < end);
  const detail = isEdited && whyIdle(rule, change.target.list());
  return detail ? [{ code: 'rule.idle', detail, identity: detail, path, line: rule.line }] : [];
}

const when = (fails: boolean, detail: string): Violation[] => (fails ? [{ detail }] : []);
const stateOf = ({ target }: Change): WorkState | undefined =>
  readPolicyFile(target, POLICY_FILES.state, stateSchema);
const changedIn = ({ files }: Step, globs: string[] = ['**']): ChangedFile[] => {
  const matches = globMatcher(globs);
  return files.filter((file) => !BOOKKEEPING.includes(file.path) && pathsOf(file).some(matches));
};

const CHECKS: Record<RuleCheck, (rule: Rule, input: RulesInput) => Violation[]> = {
  forbid_paths: (rule, { change }) =>
    changedIn(change, rule.paths).map(({ path, fingerprint }) => ({
      path,
      identity: fingerprint,
      detail: `${path} must not change`,
    })),

  forbid_added(rule, { change }) {
    const isCovered = globMatcher(rule.paths ?? ['**']);
    // The rules hold their own patterns.
    const files = changedIn(change).filter(
      ({ path }) => isCovered(path) && path !== POLICY_FILES.rules,
    );
    preloadFiles(change, files);
    return files.flatMap((file) => {
      const lines = splitLines(change.target.read(file.path) ?? '');
      const changed = file.changedLines();
      const matches = withinTime(LIMITS.patternSeconds, () =>
        changed.map((line) => rule.pattern?.exec(lines[line - 1] ?? '')),
      );
      if (!matches)
        throw new GateError(
          `${POLICY_FILES.rules}:${rule.line}: the pattern of the rule "${rule.name}" takes over ${LIMITS.patternSeconds} s on ${file.path}. Take out a repetition inside a repetition, as in (a+)+, or leave the file out with \`paths\`.`,
          { path: POLICY_FILES.rules, line: rule.line },
        );
      return changed.flatMap((line, index) => {
        const match = matches[index];
        if (!match) return [];
        const place = {
          path: file.path,
          line,
          column: match.index + 1,
          end_column: match.index + match[0].length + 1,
        };
        return [
          {
            ...place,
            identity: match.input.trim(),
            detail: `this line matches \`${rule.pattern?.source}\``,
          },
        ];
      });
    });
  },

  changed_together(rule, { change }) {
    const changed = changedIn(change, rule.paths).map(({ path }) => path);
    const isCompanion = globMatcher(rule.with ?? []);
    const isAlone = changed.length > 0 && !change.files.flatMap(pathsOf).some(isCompanion);
    return when(
      isAlone,
      `${listSome(changed)} changed, and nothing in ${rule.with?.join(', ')} did`,
    );
  },

  max_changed_files: (rule, { steps, fingerprint }) =>
    steps.flatMap((step) => {
      const count = changedIn(step).length;
      const where = step.commit ? ` in commit ${step.commit.slice(0, 8)}` : '';
      const detail = `${count} files changed${where}, and the limit is ${rule.limit}`;
      const formerIdentity = `${rule.name} ${fingerprint}`;
      return count > rule.limit! ? [{ detail, identity: contentOf(step), formerIdentity }] : [];
    }),

  tests_pass(_, { commands }) {
    const failing = commands.filter(
      ({ isRequired, record }) => isRequired && record?.exit_code !== 0,
    );
    return when(
      failing.length > 0,
      `there is no passing record of ${listSome(failing.map(({ name }) => name))}`,
    );
  },

  new_dependency_approved: (_, { change }) =>
    newDependencies(change).map(({ name, ...place }) => ({
      ...place,
      identity: name,
      detail: `the new dependency ${name} needs approval`,
    })),

  state_file_fresh(_, { change, policy: { contract } }) {
    const state = stateOf(change);
    if (!state) return [{ detail: `${POLICY_FILES.state} is missing` }];
    const isStale = contract !== undefined && state.active_task_id !== contract.task_id;
    return when(
      isStale,
      `${POLICY_FILES.state} is about ${state.active_task_id ?? 'no task'}, and the contract about ${contract?.task_id}`,
    );
  },

  no_open_blockers(_, { change }) {
    const blockers = stateOf(change)?.blockers ?? [];
    return when(
      blockers.length > 0,
      `${POLICY_FILES.state} lists as blocking: ${listSome(blockers)}`,
    );
  },
};
