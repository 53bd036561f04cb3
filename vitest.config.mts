import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    env: mode === 'electron' ? { GATEPOST_TEST_ELECTRON: '1' } : {},
    include: ['test/**/*.test.ts'],
    exclude: ['test/editor/**'],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/isolate.ts',
    testTimeout: 120_000,
    // Loading the compiler once per worker, not once per file, halves the run.
    isolate: false,
    maxWorkers: '100%',
    coverage: { include: ['server/src/**'] },
  },
}));
