import fs from 'node:fs';
import path from 'node:path';
import { inTurn, printRow, timed } from './measure.mjs';

/** Gives a generated library a Vitest test for each module, and this project's Vitest. */
export function addTests(subject, project) {
  for (const file of subject.sources()) {
    const [, at] = /m(\d+)\.ts$/.exec(file) ?? [];
    if (!at) continue;
    const test = `test('step', () => expect(step${at}({ id: '', size: 20 })).toBeGreaterThan(20));`;
    const imports = `import { expect, test } from 'vitest';\nimport { step${at} } from './m${at}';`;
    subject.write(file.replace(/ts$/, 'test.ts'), `${imports}\n${test}\n`);
  }
  subject.write('vitest.config.mjs', 'export default {};\n');
  const modules = path.join(subject.root, 'node_modules');
  fs.symlinkSync(path.join(project, 'node_modules'), modules, 'junction');
  subject.commit();
}

/** `check --run` against the Vitest command that runs the same tests with coverage. */
export function timeTestRun(subject, file, bin, rounds) {
  const vitest = path.join(subject.root, 'node_modules/vitest/vitest.mjs');
  if (!fs.existsSync(vitest)) return console.log('| check --run | Vitest is not installed | | |');
  subject.stage({ [file]: subject.editsOf(file).body() });
  const coverage = ['enabled', 'reporter=json', 'thresholds=false'].map(
    (flag) => `--coverage.${flag}`,
  );
  const { ours, theirs } = inTurn(rounds, {
    ours() {
      // A recorded run, and the results kept of the other checks, would be reused.
      fs.rmSync(path.join(subject.root, '.git/gatepost'), { recursive: true, force: true });
      const command = [process.execPath, bin, 'check', '--run', '--format', 'json'];
      const sample = timed(subject.root, command);
      if (JSON.parse(sample.stdout || '{}').tests !== 'passed')
        throw new Error(`The tests did not pass: ${sample.stdout}${sample.stderr}`);
      return sample;
    },
    theirs() {
      const command = [process.execPath, vitest, 'related', file, '--run', ...coverage];
      const sample = timed(subject.root, command);
      if (sample.status !== 0) throw new Error(`Vitest failed: ${sample.stdout}${sample.stderr}`);
      return sample;
    },
  });
  printRow('check --run, one body edit', ours, ['vitest related, with coverage', theirs]);
}
