import path from 'node:path';
import type { Repository } from '../git/repository';
import { attempt, readText, writeAtomically } from '../support/files';
import { splitLines } from '../support/text';
import type { Judgement } from './judgement';

const TREES_KEPT = 500;

export const lastReportFile = ({ evidenceDir }: Repository): string =>
  path.join(evidenceDir, 'last-report.json');
const treesFile = ({ evidenceDir }: Repository): string => path.join(evidenceDir, 'judged-trees');

/** Each line is a tree's id, with a `-` before it if the gate blocked that tree. */
const notedTrees = (repository: Repository): string[] =>
  splitLines(readText(treesFile(repository)) ?? '');

/** By tree id: true where the gate and the tests last passed, false where it last blocked. */
export const treeVerdicts = (repository: Repository): Map<string, boolean> =>
  new Map(notedTrees(repository).map((row) => [row.replace('-', ''), !row.startsWith('-')]));

export function keepVerdict(repository: Repository, { report, change, state }: Judgement): void {
  attempt(() => {
    writeAtomically(lastReportFile(repository), JSON.stringify(report));
    // An empty change passes without anything having been judged.
    if (!report.tree || change.isEmpty || (state !== 'passed' && state !== 'blocked')) return;
    const row = `${state === 'blocked' ? '-' : ''}${report.tree}`;
    const rows = notedTrees(repository);
    if (rows.at(-1) !== row)
      writeAtomically(treesFile(repository), [...rows.slice(-TREES_KEPT), row, ''].join('\n'));
  });
}
