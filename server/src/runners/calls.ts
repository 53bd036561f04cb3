import type { Calls } from '../evidence/test-runs';
import { pathIn, type RunEvent } from './events';

export function callsIn(root: string, events: RunEvent[]): Calls {
  const all: Calls = {};
  if (events.some(({ hasOffspring }) => hasOffspring)) return all;
  for (const { test, functions } of events.flatMap(({ calls }) => calls ?? [])) {
    const byFile = (all[pathIn(root, test) ?? ''] ??= {});
    for (const [file, name] of functions) (byFile[pathIn(root, file) ?? ''] ??= []).push(name);
  }
  return all;
}

/** Those of `tests` that may run a function, or with no `name` any of the file. All, where none is known to. */
export function callersAmong(tests: string[], calls: Calls, file: string, name: string): string[] {
  const isCaller = (test: string): boolean =>
    !!calls[test]?.[file]?.some((called) => called === name || !name);
  return tests.some(isCaller) ? tests.filter((test) => isCaller(test) || !calls[test]) : tests;
}
