import type { Fact } from '../../findings/finding';
import type { FileCoverage } from '../../findings/report';
import type { Change } from '../../git/change';
import { digest, splitLines } from '../../support/text';

/**
 * Identifies a finding by the text of the lines that did not run, so that its override outlives
 * other edits. `allowed` is how many such lines the floor leaves room for.
 */
export function aboutUnrunLines(
  { target, branchTip }: Change,
  files: FileCoverage[],
  allowed: number,
): Pick<Fact, 'identity' | 'lines'> {
  const digests = files.flatMap(({ path, uncovered, unknown }) => {
    const text = splitLines(target.read(path) ?? '');
    return [...uncovered, ...unknown].map((line) =>
      digest(path, text[line - 1]?.trim() ?? '').slice(0, 10),
    );
  });
  // A branch's other commits may have passed with some lines to spare.
  const spare = branchTip ? Math.floor(allowed + 1e-9) : 0;
  return { identity: digests.sort().join(), lines: { digests, spare } };
}
