import type { GateState, PanelFinding, RepositoryState } from '../../server/src/protocol';

// Decisions and wording that need no editor, so that plain tests reach them.

export interface Situation extends GateState {
  phase: 'starting' | 'running' | keyof typeof IDLE_REASONS;
}

export const IDLE_REASONS = {
  untrusted:
    'Gatepost is off in Restricted Mode, because it runs git and the tests of this folder. Trust the folder to turn it on.',
  no_folder: 'Gatepost judges the changes in a git repository. Open a folder that is in one.',
  stopped: 'The Gatepost server kept crashing and was stopped. Its log may say why.',
};

export const VERDICTS = {
  could_not_judge: { label: 'Could not judge', icon: 'question' },
  blocked: { label: 'Blocked', icon: 'error' },
  pending: { label: 'Checking', icon: 'loading~spin' },
  tests_failed: { label: 'Tests failed', icon: 'warning' },
  tests_not_run: { label: 'Tests not run', icon: 'warning' },
  passed: { label: 'Passed', icon: 'pass' },
  nothing_staged: { label: 'Nothing staged', icon: 'circle-large-outline' },
};

const isRunning = ({ running, outsideRun }: RepositoryState): boolean =>
  running || (!!outsideRun && !outsideRun.result);

/** The verdict, unless a newer one is on its way. */
export function lookOf(state: RepositoryState): { label: string; icon: string } {
  const { verdict, checking, branch } = state;
  if (isRunning(state)) return { ...VERDICTS.pending, label: 'Running' };
  if (checking) return VERDICTS.pending;
  const look = VERDICTS[verdict];
  return branch && verdict === 'nothing_staged' ? { ...look, label: 'Nothing changed' } : look;
}

/** What the verdict is about, where that is not the next commit. */
export function subjectOf({ branch, amend }: RepositoryState): string | undefined {
  if (branch) return `branch since ${branch.base}, commits only`;
  return amend ? 'as an amend' : undefined;
}

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

export const blocks = ({ severity, overridden }: PanelFinding): boolean =>
  severity === 'block' && !overridden;

/** "2 blocking, 1 warning" */
export function tally({ findings }: RepositoryState): string {
  const standing = findings.filter(({ overridden }) => !overridden);
  const blocking = standing.filter(blocks).length;
  const warnings = standing.filter(({ severity }) => severity === 'warn').length;
  const lifted = findings.length - standing.length;
  return [
    blocking && `${blocking} blocking`,
    warnings && plural(warnings, 'warning'),
    lifted && `${lifted} overridden`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** The repository that most needs attention. `VERDICTS` is in that order. */
export function worst(repositories: RepositoryState[]): RepositoryState | undefined {
  const rank = (state: RepositoryState): number =>
    isRunning(state) || state.checking ? -1 : Object.keys(VERDICTS).indexOf(state.verdict);
  return repositories.toSorted((a, b) => rank(a) - rank(b))[0];
}

/** The welcome text that stands in for the tree, by its name in the manifest. */
export function welcomeFor({ phase, repositories, problem }: Situation): string | undefined {
  if (phase !== 'running') return phase;
  if (problem?.kind === 'unusable') return undefined;
  const [state, ...others] = repositories;
  if (!state) return 'no_repository';
  if (others.length > 0 || state.task || isRunning(state) || subjectOf(state)) return undefined;
  const { verdict, findings, commands, lastFailure } = state;
  const lacksOnlyARun =
    verdict === 'tests_not_run' &&
    !lastFailure &&
    findings.every(({ clearedByRun, install }) => clearedByRun && !install) &&
    commands.every(({ result }) => !result);
  return verdict === 'nothing_staged' || lacksOnlyARun ? verdict : undefined;
}

/** Notifications turn `[text](target)` into a link, and a link can run a command. */
export const inert = (text: string): string => text.replaceAll('](', ']\u200b(');

/** Findings quote code in back-ticks, which only Markdown makes sense of. */
export const unquoted = (text: string): string => text.replace(/`([^`]+)`/g, '$1');
