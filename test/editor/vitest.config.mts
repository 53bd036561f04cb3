import path from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: path.resolve(import.meta.dirname, '../..'),
    include: ['test/editor/*.test.ts'],
    setupFiles: 'test/support/isolate.ts',
    testTimeout: 20 * 60_000,
    fileParallelism: false,
    expect: {
      poll: { timeout: Number(process.env.GATEPOST_TEST_PATIENCE_MS ?? 120_000), interval: 100 },
    },
  },
});
