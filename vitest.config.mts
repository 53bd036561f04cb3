import { defineConfig } from 'vitest/config';

const MODES = {
  electron: { GATEPOST_TEST_ELECTRON: '1' },
  runners: {
    GATEPOST_TEST_RUNNERS: 'vitest@1,vitest@2,vitest@3,vitest@4,vitest@5,jest@29,jest@30',
  },
};

// The layers that need no runner, server or hook, and the tables of cases for the fences.
const QUICK = [
  'test/{analysis,client,git,policy,render,reports,support}/*.test.ts',
  'test/checks/{rules,scope}.test.ts',
  'test/checks/coverage/{lines,new-code}.test.ts',
  'test/checks/tests/*.test.ts',
  'test/languages/typescript/{signatures,types}.test.ts',
  'test/docs.test.ts',
];

export default defineConfig(({ mode }) => ({
  test: {
    env: MODES[mode] ?? {},
    include: mode === 'quick' ? QUICK : ['test/**/*.test.ts'],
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
