import type { Finding, TestFailure } from '../findings/finding';

export const failureText = ({ message, expected, received }: TestFailure): string =>
  [
    message.trim(),
    ...(expected === undefined ? [] : [`expected: ${expected}`]),
    ...(received === undefined ? [] : [`received: ${received}`]),
  ].join('\n');

/** A failed run has no place of its own. This is the same finding, on each failing assertion. */
export const onAssertions = (finding: Finding): (Finding & { path: string })[] =>
  (finding.failures ?? []).flatMap((failure) => {
    const { name, path, line, column } = failure;
    const detail = `The test "${name}" failed.`;
    return path ? { ...finding, path, line, column, detail, failures: [failure] } : [];
  });
