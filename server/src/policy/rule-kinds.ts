import type { Severity } from '../findings/catalogue';

export const RULE_CATEGORIES = [
  'startup',
  'forbidden',
  'definition_of_done',
  'uncertainty',
  'approval',
] as const;
export const RULE_SEVERITIES = ['block', 'warn', 'info'] as const;
export const RULE_KEYS = [
  'category',
  'check',
  'severity',
  'expires_at',
  'paths',
  'pattern',
  'with',
  'limit',
  'owner',
  'origin',
  'retire_when',
] as const;
export type RuleKey = (typeof RULE_KEYS)[number];

/** What makes each check fail, and the keys it needs. */
export const RULE_CHECKS = {
  forbid_paths: { needs: ['paths'], fails: 'a changed path matches `paths`' },
  forbid_added: {
    needs: ['pattern'],
    fails: 'a changed line (in `paths`, if given) matches `pattern`',
  },
  changed_together: { needs: ['paths', 'with'], fails: '`paths` changed and `with` did not' },
  max_changed_files: { needs: ['limit'], fails: 'more than `limit` files changed' },
  tests_pass: { needs: [], fails: 'a required command has no passing record' },
  new_dependency_approved: { needs: [], fails: 'a `package.json` gains a runtime dependency' },
  state_file_fresh: {
    needs: [],
    fails: '`state.json` is missing, or names another task than the contract',
  },
  no_open_blockers: { needs: [], fails: '`state.json` lists a blocker' },
} satisfies Record<string, { needs: RuleKey[]; fails: string }>;
export type RuleCheck = keyof typeof RULE_CHECKS;

export interface Rule {
  name: string;
  /** Of its heading. */
  line: number;
  description: string;
  check: RuleCheck;
  severity: Severity;
  /** YYYY-MM-DD */
  expiresAt?: string;
  paths?: string[];
  with?: string[];
  pattern?: RegExp;
  limit?: number;
  owner?: string;
  /** What made the team write it. */
  origin?: string;
  retireWhen?: string;
}
