export const MEGABYTE = 1024 * 1024;

/** Past a limit the gate refuses to judge; it never passes. docs/performance.md lists them. */
export const LIMITS = {
  sourceBytes: 16 * MEGABYTE,
  reportBytes: 400 * MEGABYTE,
  /** Elements of an XML report, and objects of a policy file. */
  nesting: 100,
  /** For one rule's pattern on the changed lines of one file. */
  patternSeconds: 2,
};
