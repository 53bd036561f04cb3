import type { Finding } from '../findings/finding';
import { append } from '../support/maps';

// So few are quick to read in full.
const MOST_IN_FULL = 3;

/** A warning or note that says all it has to say in one line. */
const isBrief = (finding: Finding): boolean =>
  finding.severity !== 'block' &&
  !finding.overridden &&
  finding.path !== undefined &&
  !(finding.old_signature ?? finding.new_signature ?? finding.witness) &&
  !(finding.mutant ?? finding.failures);

/** Parts the findings to print in full from those to list under their file's name. */
export function groupByFile(findings: Finding[]): {
  inFull: Finding[];
  byFile: Map<string, Finding[]>;
} {
  const brief = findings.filter(isBrief);
  const byFile = new Map<string, Finding[]>();
  if (brief.length <= MOST_IN_FULL) return { inFull: findings, byFile };
  for (const finding of brief) append(byFile, finding.path!, finding);
  for (const group of byFile.values()) group.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return { inFull: findings.filter((finding) => !isBrief(finding)), byFile };
}

/** "12", "12-14", or nothing for a whole file. */
export const linesText = ({ line, end_line = line }: Finding): string =>
  line === end_line ? String(line ?? '') : `${line}-${end_line}`;
