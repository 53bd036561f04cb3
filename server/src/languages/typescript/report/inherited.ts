import { append } from '../../../support/maps';
import { pathOf } from '../parse';
import type { Judged } from './drafts';

const MOST_NAMED = 3;

/**
 * Dropping `extends HTMLAttributes` is one edit, though hundreds of members go with it. Leaves one
 * of such `groups`, and gives by its key how many others it stands for.
 */
export function foldInherited(groups: Map<string, Judged[]>): Map<string, number> {
  const alike = new Map<string, string[]>();
  for (const [key, judged] of groups) {
    const { subject, difference } = judged[0]!;
    const { before, after } = subject.member ?? {};
    const node = before && after ? undefined : (before ?? after);
    const level = Math.max(...judged.map((each) => each.level));
    if (node && pathOf(node) === undefined)
      append(alike, [...key.split('\0', 2), difference.kind, level].join('\0'), key);
  }
  const counts = new Map<string, number>();
  for (const keys of [...alike.values()].filter(({ length }) => length > MOST_NAMED)) {
    const [first, ...others] = keys.sort();
    for (const key of others) groups.delete(key);
    counts.set(first!, others.length);
  }
  return counts;
}
