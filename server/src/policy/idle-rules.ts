import { globMatcher, normalizeGlob } from '../support/globs';
import { isSlipFor } from '../support/nearest';
import type { Rule } from './rule-kinds';

const letters = (word: string): string => [...word].sort().join('');
const isSlip = (word: string, known: string): boolean =>
  isSlipFor(word, [known]) || letters(word) === letters(known);

/** Why a rule cannot do its work among these files, where its globs look like a mistake. */
export function whyIdle(rule: Rule, files: readonly string[]): string | undefined {
  const folders = [...new Set(files.flatMap((file) => /^[^/]+(?=\/)/.exec(file) ?? []))];
  const isMisspelt = (glob: string): boolean => {
    const [, folder] = /^([^/*{]+)\//.exec(normalizeGlob(glob)) ?? [];
    return !!folder && !folders.includes(folder) && folders.some((other) => isSlip(folder, other));
  };
  // A forbidden path is meant to be absent, and a list of file types holds for those to come.
  const isMeant = (glob: string): boolean =>
    rule.check === 'forbid_paths' ? !isMisspelt(glob) : /^\*\*\/\*\.\{.*\}$/.test(glob);
  const key = (['paths', 'with'] as const).find((name) => {
    const globs = rule[name];
    return globs && !globs.every(isMeant) && !files.some(globMatcher(globs));
  });
  return (
    key && `The \`${key}\` of the rule "${rule.name}" match no file: ${rule[key]!.join(', ')}.`
  );
}
