// Tells when a test starts a Node process or a thread, in which Vitest's coverage counts nothing.
// Vitest's own workers set this variable only after they have started.
if (process.env.VITEST_WORKER_ID) {
  try {
    require('./events.cjs').emit({ hasOffspring: true });
  } catch {
    // A process that may not write must still run.
  }
}
