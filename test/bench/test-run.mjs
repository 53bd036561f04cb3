import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inTurn, printRow, summarize, timed } from './measure.mjs';
import { openServer } from './saves.mjs';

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

const vitestIn = (subject) => path.join(subject.root, 'node_modules/vitest/vitest.mjs');

function timeVitest(subject, file) {
  const coverage = ['enabled', 'reporter=json', 'thresholds=false'].map(
    (flag) => `--coverage.${flag}`,
  );
  const command = [process.execPath, vitestIn(subject), 'related', file, '--run', ...coverage];
  const sample = timed(subject.root, command);
  if (sample.status !== 0) throw new Error(`Vitest failed: ${sample.stdout}${sample.stderr}`);
  return sample;
}

/** `check --run` and a live run, against the Vitest command that runs the same tests with coverage. */
export async function timeTestRun(subject, file, bin, rounds) {
  if (!fs.existsSync(vitestIn(subject)))
    return console.log('| check --run | Vitest is not installed | | |');
  subject.stage({ [file]: subject.editsOf(file).body() });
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
    theirs: () => timeVitest(subject, file),
  });
  printRow('check --run, one body edit', ours, ['vitest related, with coverage', theirs]);
  await timeLiveRun(subject, file, bin, rounds);
}

async function timeLiveRun(subject, file, bin, rounds) {
  subject.git('reset', '--quiet', '--hard');
  fs.rmSync(path.join(subject.root, 'coverage'), { recursive: true, force: true });
  const { body } = subject.editsOf(file);
  const server = await openServer(bin, subject, file, { runTests: 'onSave' });
  const [ours, theirs] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    // Each round's uncovered line is further down, so that no earlier mark passes for it.
    const edit = `${'\n'.repeat(round)}if (Date.now() < 0) {\nthrow ${round};\n}`;
    const text = body('mark').replace('console.debug(mark);', edit);
    const line = text.split('\n').indexOf(`throw ${round};`);
    const isMarked = (all) =>
      all.some(({ code, range }) => code === 'coverage.uncovered' && range.start.line === line);
    // Saves in a burst wait for a pause.
    await sleep(3000);
    ours.push({ ms: await server.save(text, isMarked) });
    theirs.push(timeVitest(subject, file));
    fs.rmSync(path.join(subject.root, 'coverage'), { recursive: true, force: true });
  }
  await server.close();
  const [live, bare] = [ours, theirs].map((samples) => summarize(samples.slice(1)));
  printRow('Save to coverage marks, live', live, ['vitest related, with coverage', bare]);
}
