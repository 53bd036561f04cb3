import { CATALOGUE, type Code } from '../../findings/catalogue';
import type { Finding, TestFailure } from '../../findings/finding';
import { printable } from '../../render/escape';
import { placeText } from '../../render/summary';
import { plural } from '../../support/text';

export const OPENING = 'Gatepost blocks the work of this turn.';

const MOST_CHARS = 3000;
const MOST_FAILURES = 3;
const TELL = 'If the task cannot be done that way, stop and tell the person.';

/** Where a person's remedy is to stage, to sign or to change the policy. */
const REMEDIES: Partial<Record<Code, string>> = {
  'fence.breaking':
    'Keep the old signature working. Only if the person asked for this break, declare it with a major changeset or version, or in a commit whose message has `!:`.',
  'acceptance.failed': 'Fix the code so that this passes. Do not skip, delete or weaken a test.',
  'coverage.patch_below_floor': 'Add tests that run the uncovered lines.',
  'feedback.null_exit': 'Find what hangs or cannot start, and fix it.',
  'time.over_budget': 'Tell the person that the time for the task is up.',
  'approval.required': `Take that out of the change. ${TELL}`,
  'policy.weakened': `Undo your edit under .gatepost/. ${TELL}`,
};
const FOR_A_PERSON =
  /(an|gatepost) override|`gatepost check|\.gatepost\/config|`(coverage\.(exclude|command)|timeout_s|fences|carry)`/;

const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;
const oneLine = (text: string, length: number): string =>
  cut(printable(text.trim().replace(/\s+/g, ' ')), length);
const sentences = (text: string): string[] => text.split(/(?<=\.) (?=[A-Z])/);
const forAgents = (parts: string[]): string[] => parts.filter((part) => !FOR_A_PERSON.test(part));

function remedyOf(code: Code): string {
  const own = CATALOGUE[code].remedy.replace(/,? (or sign an override|and stage [^.,]*)/g, '');
  return REMEDIES[code] ?? (forAgents(sentences(own)).join(' ') || 'Tell the person.');
}

function failureLine({ name, message, expected, received, ...place }: TestFailure): string {
  const values =
    expected && received && ` (expected ${cut(expected, 80)}, received ${cut(received, 80)})`;
  const where = place.path ? ` at ${placeText(place)}` : '';
  return `  - ${oneLine(`"${cut(name, 120)}"${where}: ${cut(message, 160)}${values ?? ''}`, 500)}`;
}

function describe(finding: Finding, output?: string): string {
  const { code, path, line, end_line, failures = [] } = finding;
  const lines = line && end_line && end_line > line ? `-${end_line}` : '';
  const [fact = '', ...advice] = sentences(finding.detail);
  const more = failures.length - MOST_FAILURES;
  return [
    `- ${oneLine(`${code}${path ? ` at ${placeText(finding)}${lines}` : ''}: ${[fact, ...forAgents(advice)].join(' ')}`, 500)}`,
    ...failures.slice(0, MOST_FAILURES).map(failureLine),
    ...(more > 0 ? [`  - and ${plural(more, 'more test')}`] : []),
    ...(output ? [output.trim().slice(-600).replace(/^/gm, '  > ')] : []),
  ].join('\n');
}

/** As many as fit, each kind with its remedy once. `output` is of a failure that names no test. */
export function findingsText(findings: Finding[], output?: string): string {
  const items: string[] = [];
  let length = 0;
  // One of each kind first, so that a flood of one does not hide the others.
  const isFirst = ({ code }: Finding, at: number): boolean =>
    findings.findIndex((other) => other.code === code) === at;
  const firsts = findings.filter(isFirst);
  for (const finding of [...firsts, ...findings.filter((other) => !firsts.includes(other))]) {
    const isFirstOfKind = firsts.includes(finding);
    const isUnnamed =
      isFirstOfKind && finding.code === 'acceptance.failed' && !finding.failures?.length;
    const remedy = isFirstOfKind ? `\n  Remedy: ${remedyOf(finding.code)}` : '';
    const item = describe(finding, isUnnamed ? output : undefined) + remedy;
    if ((length += item.length + 1) > MOST_CHARS) break;
    items.push(item);
  }
  const left = findings.length - items.length;
  return [...items, ...(left > 0 ? [`- and ${left} more`] : [])].join('\n');
}

export function refusalText(
  findings: Finding[],
  { isLast, isWholeTree, output }: { isLast: boolean; isWholeTree: boolean; output?: string },
): string {
  return [
    `${OPENING} Mend this, and then finish again. The gate reads the working tree, so nothing needs to be staged or committed.`,
    isWholeTree &&
      'The start of this turn was not seen, so this covers all uncommitted work. Leave alone what you did not change.',
    findingsText(findings, output),
    isLast &&
      'This is the last try. If it cannot be mended, tell the person that the work has not passed.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
