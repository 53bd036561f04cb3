import { execFileSync } from 'node:child_process';

/** Tests of the fronts run the built bin, as users do. To be measured, it needs source maps. */
export default function build({ config }) {
  const flags = config.coverage.enabled ? ['--debug'] : [];
  execFileSync(process.execPath, ['scripts/build.mjs', ...flags], { stdio: 'inherit' });
}
