import picomatch from 'picomatch';
import type { FenceEntry } from '../../policy/schemas';
import { globMatcher, type PathMatcher } from '../../support/globs';
import type { ApiRequest } from '../api';
import type { Export } from './compare/exports';
import { pathOf } from './parse';

/** From the loosest to the strictest. */
const FENCES = ['off', 'internal', 'public', 'frozen'] as const;
export type Fence = (typeof FENCES)[number];

interface Rule extends FenceEntry {
  coversFile: PathMatcher;
  coversName: (name: string) => boolean;
}

/** How each export is fenced, by its entry point, its tags and the policy. */
export class Fencing {
  private readonly rules: Rule[][];

  constructor({ base, target }: ApiRequest['entries']) {
    this.rules = [base, target].map((entries) =>
      entries.map((entry) => ({
        ...entry,
        coversFile: globMatcher(entry.files),
        coversName: picomatch(entry.symbols, { dot: true }),
      })),
    );
  }

  /** Whether the policy may put an export of this file in. */
  names(path: string): boolean {
    return this.rules.flat().some((rule) => rule.level !== 'off' && rule.coversFile(path));
  }

  /** What the base fences stays fenced, so the stricter of the two policies holds. */
  of(record: Export): Fence {
    const sides = record.before ? this.rules : this.rules.slice(1);
    return FENCES[Math.max(...sides.map((rules) => FENCES.indexOf(fenceUnder(rules, record))))]!;
  }

  /** For a type that is only reached: whether both policies turn it off. */
  isOff(path: string, name: string): boolean {
    return this.rules.every((rules) => lastRule(rules, [path], name)?.level === 'off');
  }
}

const lastRule = (rules: Rule[], paths: string[], name: string): Rule | undefined =>
  rules.findLast(
    (rule) =>
      paths.some(rule.coversFile) &&
      (rule.coversName(name) || rule.coversName(name.split('.')[0]!)),
  );

function fenceUnder(rules: Rule[], { exposure, name, before, after }: Export): Fence {
  const exported = (before ?? after)!;
  const file = (before ? exposure.before : exposure.after)!;
  const rule = lastRule(
    rules,
    [file, ...exported.sites.flatMap((site) => pathOf(site) ?? [])],
    name,
  );
  if (rule?.level === 'off') return 'off';
  if (before?.isFrozen) return 'frozen';
  // A wildcard does not undo `@internal`; naming the symbol does.
  const isHidden =
    exported.isInternal && (after?.isInternal ?? true) && !rule?.symbols.includes(name);
  if (isHidden) return 'internal';
  if (before?.isInternal && !rule?.symbols.includes(name))
    return exposure.entry ? 'public' : 'internal';
  const isIn = exposure.entry !== undefined || rule?.coversFile(file);
  if (!isIn) return 'internal';
  return before && rule?.level === 'frozen' ? 'frozen' : 'public';
}
