import v8 from 'node:v8';
import vm from 'node:vm';
import { once } from '../../support/once';

const MOST_GROWTH = 1.5;
let aliveBytes = 0;

const collector = once(() => {
  v8.setFlagsFromString('--expose-gc');
  const collect = vm.runInNewContext('globalThis.gc') as (() => void) | undefined;
  // The code cache holds only under the flags that it was made with.
  v8.setFlagsFromString('--no-expose-gc');
  return collect;
});

/** Call between jobs. Left alone, V8 lets more and more garbage lie as a session goes on. */
export function collectGarbage(): void {
  const used = (): number => v8.getHeapStatistics().used_heap_size;
  if (used() < aliveBytes * MOST_GROWTH) return;
  collector()?.();
  aliveBytes = used();
}
