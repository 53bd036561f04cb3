import path from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: path.resolve(import.meta.dirname, '../..'),
    include: ['test/editor/*.test.ts'],
    setupFiles: 'test/support/isolate.ts',
    testTimeout: 20 * 60_000,
    fileParallelism: false,
    // A window can lose a key or a click on a busy machine. A real fault fails every time.
    retry: process.env.CI ? 2 : 0,
    expect: { poll: { timeout: 120_000, interval: 100 } },
  },
});
