import { execFileSync } from 'node:child_process';

/** Tests of the fronts run the built bin, as users do. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
