import path from 'node:path';
import fc from 'fast-check';

// The suite may run inside a git hook, and must not depend on the developer's git settings.
for (const name of Object.keys(process.env)) if (name.startsWith('GIT_')) delete process.env[name];
Object.assign(process.env, {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: path.join(import.meta.dirname, 'gitconfig'),
});

// Every Node process that a test starts, the bin among them, then looks like desktop VS Code's.
if (process.env.GATEPOST_TEST_ELECTRON)
  process.env.NODE_OPTIONS = `--require ${JSON.stringify(path.join(import.meta.dirname, 'electron.cjs'))}`;

fc.configureGlobal({ seed: Number(process.env.GATEPOST_SEED ?? 20_260_101) });
