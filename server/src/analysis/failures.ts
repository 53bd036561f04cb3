import type { Finding, TestFailure } from '../findings/finding';

const RESTATEMENT =
  /(^|: )expected .+(?<! not) to (be (?=[^a-z]|(true|false|null|undefined)\b)|(\w+ )?equal ).*/;

/** Runners repeat the values in their own words and in a diff. Here they stand once, by name. */
export function failureText({ message, expected, received }: TestFailure): string {
  if (expected === undefined || received === undefined) return message.trim();
  const headline = message.trim().split('\n')[0]!.replace(RESTATEMENT, '');
  const lines = [
    /^\w*Error$/.test(headline) ? '' : headline,
    `expected: ${expected}`,
    `received: ${received}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** One line, for a row. */
export const failureSummary = ({ message, expected, received }: TestFailure): string =>
  expected === undefined || received === undefined || expected === received
    ? message.trim().split('\n')[0]!
    : `expected ${expected}, received ${received}`.replace(/\s+/g, ' ');

const FATES: Record<string, string> = {
  'tests.already_failing': 'fails, and did before this change',
  'tests.flaky': 'failed, and then passed',
};

/** A failed run has no place of its own. This is the same finding, on each failing assertion. */
export const onAssertions = (finding: Finding): (Finding & { path: string })[] =>
  (finding.path ? [] : (finding.failures ?? [])).flatMap((failure) => {
    const { name, path, line, column } = failure;
    const detail = `The test "${name}" ${FATES[finding.code] ?? 'failed'}.`;
    return path ? { ...finding, path, line, column, detail, failures: [failure] } : [];
  });
