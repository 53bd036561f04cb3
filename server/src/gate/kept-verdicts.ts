import path from 'node:path';
import type { Repository } from '../git/repository';
import { attempt, readText, writeAtomically } from '../support/files';
import { splitLines } from '../support/text';
import type { Judgement } from './judgement';

const TREES_KEPT = 500;

export const lastReportFile = ({ evidenceDir }: Repository): string =>
  path.join(evidenceDir, 'last-report.json');
const passedFile = ({ evidenceDir }: Repository): string => path.join(evidenceDir, 'passed-trees');

export const passedTrees = (repository: Repository): string[] =>
  splitLines(readText(passedFile(repository)) ?? '');

export function keepVerdict(repository: Repository, { report, change }: Judgement): void {
  attempt(() => {
    writeAtomically(lastReportFile(repository), JSON.stringify(report));
    const trees = passedTrees(repository);
    // An empty change passes without anything having been judged.
    if (report.passed && report.tree && !change.isEmpty && !trees.includes(report.tree))
      writeAtomically(
        passedFile(repository),
        [...trees.slice(-TREES_KEPT), report.tree, ''].join('\n'),
      );
  });
}
