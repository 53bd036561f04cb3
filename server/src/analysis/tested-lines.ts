import type { MutantResult, Report } from '../findings/report';
import type { PanelLines } from '../protocol';

export type TestedLines = Omit<PanelLines, 'location'>;

/** Every changed line that can execute, by what the tests do about it. */
export function testedLines({ coverage, mutation }: Report): TestedLines[] {
  const groups: TestedLines[] = [];
  for (const { path, covered, partial, uncovered, unknown } of coverage?.files ?? []) {
    const mutants = mutation?.mutants.filter((mutant) => mutant.path === path) ?? [];
    const notRun = new Set([...uncovered, ...unknown]);
    for (const line of [...covered, ...partial, ...notRun].sort((a, b) => a - b)) {
      const { state, note } = notRun.has(line)
        ? { state: 'not_run' as const, note: '' }
        : stateOf(mutants.filter((mutant) => mutant.line === line));
      const last = groups.at(-1);
      if (last?.path === path && last.state === state && last.note === note) last.lines.push(line);
      else groups.push({ state, path, lines: [line], note });
    }
  }
  return groups;
}

function stateOf(mutants: MutantResult[]): Pick<TestedLines, 'state' | 'note'> {
  if (mutants.some(({ status }) => status === 'survived'))
    return { state: 'unchecked', note: 'a wrong version passes' };
  const killed = mutants.find(({ status }) => status === 'killed');
  if (killed) return { state: 'checked', note: killed.killed_by ? `by "${killed.killed_by}"` : '' };
  const note =
    mutants.length > 0 ? 'its wrong versions could not be run' : 'no wrong version was tried';
  return { state: 'unchecked', note };
}
