import path from 'node:path';
import type { CoverageEvidence } from '../checks/coverage';
import { pathsOf } from '../git/change';
import { DiskCache } from '../support/disk-cache';
import { isCode } from '../support/file-kinds';
import { digest } from '../support/text';
import { type Answers, areCurrent, Disk } from '../workspace/disk';
import { workspaceOf } from '../workspace/workspace';
import type { Case } from './case';

/** The working tree changes with every save, so only what git holds is worth storing. Nor is history. */
export function lastingCache({ repository, change, options }: Case): DiskCache | undefined {
  return !options.policy && change.tree && change.baseCommit && change.parents.length === 1
    ? new DiskCache(path.join(repository.evidenceDir, 'cache'))
    : undefined;
}

/** What a result rests on, beside the base and the target. */
export interface Grounds {
  /** What was asked of the disk. */
  answers: Answers[];
  /** It rests on something that cannot be checked later. */
  isFleeting?: boolean;
}

/**
 * The result of `work`, or of an earlier process's for the same change and `inputs`. The hook judges
 * what Run Gate has just judged, and loading the compiler would be most of its time.
 */
export async function keptResult<Result>(
  subject: Case,
  name: string,
  inputs: () => unknown,
  work: (grounds: Grounds) => Promise<Result>,
): Promise<Result> {
  const { change, repository } = subject;
  const isWorthIt = change.files.some(({ path }) => isCode(path));
  const cache = isWorthIt ? lastingCache(subject) : undefined;
  const grounds: Grounds = { answers: [] };
  if (!cache) return work(grounds);

  const { baseCommit, tree, branchTip } = change;
  const about = [repository.root, baseCommit?.id, tree, branchTip, await inputs()];
  const key = digest(JSON.stringify(about));
  const known = cache.get<Grounds & { result: Result }>(`result-${name}`, key);
  if (known?.answers.every(areCurrent)) return known.result;
  const result = await work(grounds);
  const installed = [change.base, change.target].map((side) => workspaceOf(side).disk.answers);
  if (!grounds.isFleeting)
    cache.set(`result-${name}`, key, { result, answers: [...grounds.answers, ...installed] });
  return result;
}

/** Everything that the coverage check could ask of its evidence. */
export async function coverageInputs(
  { change }: Case,
  evidence: CoverageEvidence,
): Promise<unknown> {
  const paths = change.files.flatMap(pathsOf).filter(isCode);
  const disk = new Disk();
  // A named report that is missing is an error only once the check needs it.
  const baseReports = await evidence.baseReports().catch(() => undefined);
  return [
    evidence,
    baseReports,
    [...evidence.reports, ...(baseReports ?? [])].map(({ file }) => disk.stamp(file)),
    paths.map(evidence.whyNoRun),
    evidence.reports.map((report) =>
      paths.map((file) => digest(JSON.stringify(evidence.measuredText(report, file) ?? null))),
    ),
  ];
}
