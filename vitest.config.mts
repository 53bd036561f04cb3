import { defineConfig } from 'vitest/config';

const MODES = {
  electron: { GATEPOST_TEST_ELECTRON: '1' },
  runners: {
    GATEPOST_TEST_RUNNERS: 'vitest@1,vitest@2,vitest@3,vitest@4,vitest@5,jest@29,jest@30',
  },
};

export default defineConfig(({ mode }) => ({
  test: {
    env: MODES[mode] ?? {},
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
