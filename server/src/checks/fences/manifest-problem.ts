import subset from 'semver/ranges/subset';
import validRange from 'semver/ranges/valid';
import type { Level } from '../../languages/levels';
import { isRecord } from '../../workspace/packages';

export interface Problem {
  level: Level;
  detail: string;
  /** The keys of package.json to mark, best first. */
  keys: string[];
}

export const textsIn = (field: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(isRecord(field) ? field : {}).map(([name, range]) => [name, String(range)]),
  );

/** True too for what is no range, such as `workspace:^`. */
export const isWithin = (inner: string, outer: string): boolean =>
  validRange(inner) === null || validRange(outer) === null || subset(inner, outer);
