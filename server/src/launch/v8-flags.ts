import os from 'node:os';
import v8 from 'node:v8';
import { isMainThread } from 'node:worker_threads';

const USUAL = '--interrupt-budget=67584 --heap-growing-percent=0';
const PATIENT = '--interrupt-budget=400000 --heap-growing-percent=300';
let isPatient = false;

/**
 * V8 optimizes code and marks garbage on other threads. With two cores those slow the compiler
 * down, so both are put off. The flags and their usual values are those of Node 20's V8.
 */
export function spareTheCores(): void {
  if (!isMainThread || os.availableParallelism() > 2 || !process.versions.v8.startsWith('11.3.'))
    return;
  isPatient = true;
  v8.setFlagsFromString(PATIENT);
}

/** A code cache holds only under the flags that it was made with. */
export function underUsualFlags<Result>(work: () => Result): Result {
  if (!isPatient) return work();
  v8.setFlagsFromString(USUAL);
  try {
    return work();
  } finally {
    v8.setFlagsFromString(PATIENT);
  }
}
