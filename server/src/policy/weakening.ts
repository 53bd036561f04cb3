import { CATALOGUE, type Code, CODES } from '../findings/catalogue';
import { isScript } from '../support/file-kinds';
import { globMatcher } from '../support/globs';
import { reachGained, samplesOf } from './glob-reach';
import { hostOf, listsHost } from './least-privilege';
import type { Policy } from './policy';
import type { Rule } from './rules';
import { type Config, DEFAULT_SOFT_PATHS, type FenceEntry, type Scope } from './schemas';

/** One way in which a file asks less than it did. `key` is the word to point at in the new text. */
export interface Loosening {
  key: string;
  detail: string;
  /** Takes it back, where it could otherwise excuse the very change that brings it. */
  undo?: (policy: Policy) => unknown;
}

const STRICTNESS = { off: 0, info: 1, warn: 2, block: 3 };
const FENCE_STRICTNESS = { off: 0, default: 1, compatible: 2, frozen: 3 };

const moved = (
  key: string,
  before: number | string | null | undefined,
  after: number | string | null | undefined,
  undo?: Loosening['undo'],
): Loosening => ({
  key,
  undo,
  detail: `${key} ${before ?? 'unset'} → ${after ?? 'unset'}`,
});
const each = (
  key: string,
  verb: string,
  items: readonly string[],
  undo?: (policy: Policy, item: string) => unknown,
): Loosening[] =>
  items.map((item) => {
    // Adding an exception is what makes a list lose paths.
    const done = item.startsWith('!') === (verb === 'gains') ? 'loses' : 'gains';
    return {
      key,
      detail: `${key} ${done} "${item}"`,
      undo: undo && ((policy) => undo(policy, item)),
    };
  });
const lost = (before: readonly string[], after: readonly string[]): string[] =>
  before.filter((item) => !after.includes(item));
const when = (holds: boolean, loosening: Loosening): Loosening[] => (holds ? [loosening] : []);

export function configLoosenings(
  before: Config,
  after: Config,
  files: readonly string[],
  contract?: Scope,
): Loosening[] {
  const [was, is] = [before.coverage, after.coverage];
  const severityIn = (config: Config, code: Code): keyof typeof STRICTNESS =>
    config.severity[code] ?? CATALOGUE[code].severity;
  const required = (config: Config): string[] => [
    ...config.commands.map(({ run }) => run),
    ...config.scope.acceptance_criteria,
  ];
  const limitMoved = (key: 'patch_floor' | 'total_floor' | 'max_drop'): Loosening =>
    moved(key, was[key], is[key], ({ config }) =>
      Object.assign(config.coverage, { [key]: was[key] }),
    );
  const measureAgain = ({ config: { coverage } }: Policy, glob: string): void => {
    // What the base excluded within the wider glob stays excluded.
    const isWithin = globMatcher([glob]);
    const kept = was.exclude.filter((old) => old === glob || samplesOf(old).some(isWithin));
    coverage.exclude = [...lost(coverage.exclude, [glob]), ...kept];
  };
  return [
    ...when(is.patch_floor < was.patch_floor, limitMoved('patch_floor')),
    ...when((is.total_floor ?? 0) < (was.total_floor ?? 0), limitMoved('total_floor')),
    ...when(is.max_drop > was.max_drop, limitMoved('max_drop')),
    ...when(!!was.command && is.command !== was.command, {
      key: 'command',
      detail: `coverage.command is no longer "${was.command}"`,
    }),
    ...mutationLoosenings(before.mutation, after.mutation),
    ...each('exclude', 'gains', reachGained(was.exclude, is.exclude, files), measureAgain),
    ...each(
      'scripts',
      'loses',
      lost(before.tests.scripts, after.tests.scripts),
      ({ config }, script) => (config.tests = { scripts: [...config.tests.scripts, script] }),
    ),
    ...each('reports', 'loses', reachGained(is.reports, was.reports, [])),
    ...each(
      'commands',
      'loses',
      lost(
        before.commands.map(({ run }) => run),
        required(after),
      ),
    ),
    ...before.commands.flatMap(({ run, paths = ['**'] }) => {
      const now = after.commands.filter((command) => command.run === run);
      const reach = now.flatMap((command) => command.paths ?? ['**']);
      return now.length > 0 ? each('paths', 'loses', reachGained(reach, paths, files)) : [];
    }),
    ...each(
      'strict_branches',
      'loses',
      before.strict_branches.filter(
        (glob) => !globMatcher(after.strict_branches)(samplesOf(glob)[0] ?? glob),
      ),
      ({ config }, glob) => (config.strict_branches = [...config.strict_branches, glob]),
    ),
    ...CODES.filter((code) => code !== 'policy.weakened').flatMap((code) => {
      const [old, now] = [severityIn(before, code), severityIn(after, code)];
      const undo = ({ config }: Policy): unknown =>
        (config.severity = { ...config.severity, [code]: old });
      return when(STRICTNESS[now] < STRICTNESS[old], moved(code, old, now, undo));
    }),
    ...fenceLoosenings(before.fences, after.fences, files),
    ...scopeLoosenings(
      before.scope,
      { ...after.scope, acceptance_criteria: required(after) },
      files,
      contract,
    ),
  ];
}

const mutationLoosenings = (was: Config['mutation'], is: Config['mutation']): Loosening[] => [
  ...when(was.enabled && !is.enabled, { key: 'enabled', detail: 'mutation is switched off' }),
  ...when(
    (is.floor ?? 0) < (was.floor ?? 0),
    moved('floor', was.floor, is.floor, ({ config }) => (config.mutation.floor = was.floor)),
  ),
  ...when(
    was.enabled && is.max_mutants < was.max_mutants,
    moved('max_mutants', was.max_mutants, is.max_mutants),
  ),
];

/** `other` is the scope that an absent value defers to. */
export function scopeLoosenings(
  before: Scope,
  after: Scope,
  files: readonly string[],
  other?: Scope,
): Loosening[] {
  const budget = (scope: Scope): number => scope.violation_budget ?? other?.violation_budget ?? 0;
  const soft = (scope: Scope): string[] =>
    scope.docs_paths_soft ?? other?.docs_paths_soft ?? DEFAULT_SOFT_PATHS;
  const minutes = (scope: Scope): number => scope.time_budget_minutes ?? Infinity;
  const hosts = before.network_egress;
  return [
    ...each(
      'allowed_files',
      'gains',
      reachGained(before.allowed_files ?? ['**'], after.allowed_files ?? ['**'], files),
    ),
    ...each(
      'forbidden_files',
      'loses',
      reachGained(after.forbidden_files, before.forbidden_files, files),
    ),
    ...each('docs_paths_soft', 'gains', reachGained(soft(before), soft(after), files)),
    ...each(
      'acceptance_criteria',
      'loses',
      lost(before.acceptance_criteria, after.acceptance_criteria),
    ),
    ...each('approvals_required', 'loses', [
      ...new Set([
        ...lost(before.approvals_required, after.approvals_required).filter(
          (item) => item === 'new_dependency',
        ),
        ...reachGained(after.approvals_required, before.approvals_required, files),
      ]),
    ]),
    ...each(
      'network_egress',
      'gains',
      hosts
        ? (after.network_egress ?? ['*']).filter((host) => !listsHost(hosts, hostOf(host)))
        : [],
    ),
    ...when(
      budget(after) > budget(before),
      moved('violation_budget', budget(before), budget(after)),
    ),
    ...when(
      minutes(after) > minutes(before),
      moved('time_budget_minutes', before.time_budget_minutes, after.time_budget_minutes),
    ),
  ];
}

/** Tries each file and symbol that either side names, since the last matching entry wins. */
function fenceLoosenings(
  before: FenceEntry[],
  after: FenceEntry[],
  files: readonly string[],
): Loosening[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  type Level = keyof typeof FENCE_STRICTNESS;
  const levels = (entries: FenceEntry[]): ((file: string, symbol: string) => Level) => {
    const matchers = entries.map(({ files, symbols, level }) => ({
      level,
      file: globMatcher(files),
      symbol: globMatcher(symbols),
    }));
    return (file, symbol) =>
      matchers.findLast((entry) => entry.file(file) && entry.symbol(symbol))?.level ?? 'default';
  };
  const [was, is] = [levels(before), levels(after)];
  const details = [...before, ...after].flatMap((entry) => {
    const paths = [...entry.files.flatMap(samplesOf), ...files.filter(isScript)].filter(
      globMatcher(entry.files),
    );
    for (const symbol of entry.symbols.flatMap(samplesOf)) {
      const path = paths.find(
        (file) => FENCE_STRICTNESS[is(file, symbol)] < FENCE_STRICTNESS[was(file, symbol)],
      );
      if (path)
        return [
          `fences for ${entry.symbols.join(', ')} in ${entry.files.join(', ')}: ${was(path, symbol)} → ${is(path, symbol)}`,
        ];
    }
    return [];
  });
  return [...new Set(details)].map((detail) => ({ key: 'fences', detail }));
}

/** The parts of `a|(b|c)d`. A pattern that keeps them all matches whatever it did. */
function alternativesOf(pattern?: RegExp): string[] {
  const parts = [''];
  let depth = 0;
  for (const [token] of pattern?.source.matchAll(/\\.|\[(\\.|[^\]\\])*\]|./gs) ?? []) {
    depth += Number(token === '(') - Number(token === ')');
    parts.push(token === '|' && depth === 0 ? '' : parts.pop() + token);
  }
  return parts;
}

/** A rule survives as long as some rule asks as much, whatever its name. */
export function ruleLoosenings(
  before: Rule[],
  after: Rule[],
  files: readonly string[],
): Loosening[] {
  const differences = (old: Rule, now: Rule): string[] =>
    old.check !== now.check
      ? [moved('check', old.check, now.check).detail]
      : [
          ...when(
            STRICTNESS[now.severity] < STRICTNESS[old.severity],
            moved('severity', old.severity, now.severity),
          ),
          ...when(
            lost(alternativesOf(old.pattern), alternativesOf(now.pattern)).length > 0,
            moved('pattern', old.pattern?.source, now.pattern?.source),
          ),
          ...when(!!old.pattern?.ignoreCase && !now.pattern?.ignoreCase, {
            key: 'pattern',
            detail: 'pattern no longer ignores letter case',
          }),
          ...when((now.limit ?? 0) > (old.limit ?? Infinity), moved('limit', old.limit, now.limit)),
          ...each('paths', 'loses', reachGained(now.paths ?? ['**'], old.paths ?? ['**'], files)),
          ...each('with', 'gains', reachGained(old.with ?? [], now.with ?? [], files)),
        ].map(({ detail }) => detail);

  return before
    .filter((old) => after.every((now) => differences(old, now).length > 0))
    .flatMap((old) => {
      const namesake = after.find(({ name }) => name === old.name);
      const details = namesake ? differences(old, namesake) : ['removed'];
      return details.map((detail) => ({
        key: old.name,
        detail: `rule "${old.name}": ${detail}`,
        undo: detail.startsWith('severity ')
          ? ({ rules }) => (rules.find(({ name }) => name === old.name)!.severity = old.severity)
          : undefined,
      }));
    });
}
