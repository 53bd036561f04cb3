import { globMatcher, type PathMatcher } from '../support/globs';
import type { Policy } from './policy';
import { DEFAULT_SOFT_PATHS, DEFAULT_TIMEOUT_S, type Scope } from './schemas';

/** The project's scope and the task's as one: whatever either forbids is forbidden. */
export interface MergedScope {
  isAllowed: PathMatcher;
  isForbidden: PathMatcher;
  isSoft: PathMatcher;
  /** Undefined where neither limits the network. */
  isHostAllowed?: (host: string) => boolean;
  approvals: string[];
  violationBudget: number;
  timeBudgetMinutes?: number;
}

export interface RequiredCommand {
  name: string;
  run: string;
  timeoutSeconds: number;
  /** It is required only when one of these changed. */
  paths?: string[];
}

export const scopesOf = ({ config, contract }: Policy): Scope[] =>
  contract ? [config.scope, contract] : [config.scope];

export function mergeScopes(scopes: Scope[]): MergedScope {
  const given = <T>(pick: (scope: Scope) => T | null | undefined): T[] =>
    scopes.map(pick).filter((value) => value !== undefined && value !== null);
  const least = (values: number[]): number | undefined =>
    values.length > 0 ? Math.min(...values) : undefined;
  // Each path is put to each list: two different globs can allow the same path.
  const inEvery = (lists: string[][]): PathMatcher => {
    const matchers = lists.map(globMatcher);
    return (path) => matchers.every((matches) => matches(path));
  };
  const forbidden = scopes.map((scope) => globMatcher(scope.forbidden_files));
  const soft = given((scope) => scope.docs_paths_soft);
  const hosts = given((scope) => scope.network_egress);
  return {
    isAllowed: inEvery(given((scope) => scope.allowed_files)),
    isForbidden: (path) => forbidden.some((matches) => matches(path)),
    isSoft: inEvery(soft.length > 0 ? soft : [DEFAULT_SOFT_PATHS]),
    isHostAllowed:
      hosts.length > 0 ? (host) => hosts.every((list) => listsHost(list, host)) : undefined,
    approvals: [...new Set(scopes.flatMap((scope) => scope.approvals_required))],
    violationBudget: least(given((scope) => scope.violation_budget)) ?? 0,
    timeBudgetMinutes: least(given((scope) => scope.time_budget_minutes)),
  };
}

/** The host of an entry that may have been typed as a URL, or with a port. */
export const hostOf = (entry: string): string =>
  entry
    .toLowerCase()
    .replace(/^[a-z][\w+.-]*:\/\//, '')
    .replace(/\/.*$/, '')
    .replace(/:\d+$|\.$/, '');

export const listsHost = (list: readonly string[], host: string): boolean =>
  list
    .map(hostOf)
    .some(
      (entry) =>
        entry === '*' ||
        entry === host ||
        (entry.startsWith('*.') && host.endsWith(entry.slice(1))),
    );

/** The policy's commands and every acceptance criterion, each once. */
export function requiredCommands(policy: Policy): RequiredCommand[] {
  const criteria = scopesOf(policy).flatMap((scope) => scope.acceptance_criteria);
  const all = [
    ...policy.config.commands,
    ...criteria.map((run) => ({
      name: undefined,
      run,
      timeout_s: DEFAULT_TIMEOUT_S,
      paths: undefined,
    })),
  ];
  return all
    .filter(({ run }, index) => all.findIndex((other) => other.run === run) === index)
    .map(({ name, run, timeout_s }) => {
      const lists = all.filter((other) => other.run === run).map(({ paths }) => paths);
      const paths = lists.every((list) => list !== undefined) ? lists.flat() : undefined;
      return { name: name ?? run, run, timeoutSeconds: timeout_s, paths };
    });
}
