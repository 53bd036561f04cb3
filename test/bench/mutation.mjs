// Times a cold `check --mutate`, tests and all, beside Stryker on the last source commits of a Vitest project.
//   node test/bench/mutation.mjs REPOSITORY [--commits 10] [--skip 0] [--alone] [--vitest-config FILE]
// The repository's node_modules must hold @stryker-mutator/core and its vitest-runner, unless --alone.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { timed } from './measure.mjs';
import { Subject } from './subject.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: 'string', default: '10' },
    skip: { type: 'string', default: '0' },
    alone: { type: 'boolean' },
    'vitest-config': { type: 'string' },
  },
});
const gatepost = [process.execPath, path.resolve(import.meta.dirname, '../../dist/gatepost.js')];
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-bench-')));
const subject = Subject.clone(positionals[0], path.join(folder, 'subject'));
const seconds = (ms) => (ms / 1000).toFixed(1);

/** Stages a commit on its parent. The `test` script becomes Vitest alone, which is all that Stryker runs. */
function stage(commit) {
  subject.git('checkout', '--quiet', '--force', '--detach', commit);
  subject.git('reset', '--quiet', '--soft', `${commit}~`);
  const manifest = JSON.parse(subject.read('package.json'));
  subject.write('package.json', JSON.stringify({ ...manifest, scripts: { test: 'vitest run' } }));
  const config = values['vitest-config'];
  if (config) subject.write('vitest.config.ts', fs.readFileSync(config));
  const files = ['package.json', ...(config ? ['vitest.config.ts'] : [])];
  subject.git('add', ...files);
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
  subject.git(...identity, 'commit', '-qn', '--no-gpg-sign', '-m', 'Vitest alone', '--', ...files);
}

function mutate(isAfterRun) {
  fs.rmSync(path.join(subject.root, '.git/gatepost'), { recursive: true, force: true });
  if (isAfterRun) timed(subject.root, [...gatepost, 'check', '--run']);
  return timed(subject.root, [...gatepost, 'check', '--mutate', '--format', 'json']);
}

function stryker() {
  const mutate = changedRanges();
  const report = path.join(folder, 'stryker.json');
  const settings = {
    testRunner: 'vitest',
    plugins: ['@stryker-mutator/vitest-runner'],
    mutate,
    reporters: ['json'],
    jsonReporter: { fileName: report },
  };
  fs.rmSync(report, { force: true });
  fs.writeFileSync(path.join(folder, 'settings.json'), JSON.stringify(settings));
  const program = path.join(subject.root, 'node_modules/@stryker-mutator/core/bin/stryker.js');
  const { ms } = timed(subject.root, [
    process.execPath,
    program,
    'run',
    path.join(folder, 'settings.json'),
  ]);
  if (!fs.existsSync(report)) return undefined;
  const files = Object.entries(JSON.parse(fs.readFileSync(report, 'utf8')).files);
  return {
    ms,
    mutants: files.flatMap(([path, file]) => file.mutants.map((m) => ({ path, ...m }))),
  };
}

function changedRanges() {
  const sources = new Set(subject.sources());
  const changed = subject.git('diff', '--cached', '--name-only').split('\n');
  return changed
    .filter((file) => sources.has(file))
    .flatMap((file) =>
      [...subject.git('diff', '--cached', '-U0', '--', file).matchAll(/^@@ \S+ \+(\d+),?(\d*)/gm)]
        .filter(([, , count]) => count !== '0')
        .map(([, first, count]) => `${file}:${first}-${Number(first) + Number(count || 1) - 1}`),
    );
}

const totals = { commits: 0, whole: 0, step: 0, stryker: 0 };
const history = subject.git('log', '--no-merges', '--format=%h', '--', 'src').trim().split('\n');
for (const commit of history.slice(Number(values.skip))) {
  if (totals.commits === Number(values.commits)) break;
  stage(commit);
  const whole = mutate(false);
  const report = JSON.parse(whole.stdout || '{}');
  if (!report.mutation?.mutants.length) continue;
  const step = mutate(true);
  if (step.stdout !== whole.stdout) console.log(`${commit}: the report did not repeat.`);
  const theirs = values.alone ? { ms: 0, mutants: [] } : stryker();
  if (!theirs) continue;

  totals.commits++;
  totals.whole += whole.ms;
  totals.step += step.ms;
  totals.stryker += theirs.ms;
  console.log(
    `${commit}: ${report.mutation.mutants.length} mutants ${seconds(whole.ms)} s, after a passing run ${seconds(step.ms)} s; Stryker ${theirs.mutants.length} mutants ${seconds(theirs.ms)} s`,
  );
  const lineOf = (file, line) => subject.read(file).split('\n')[line - 1].trim();
  const flagged = report.findings.filter(({ code }) => code.startsWith('mutation.'));
  for (const { path, line, detail } of flagged)
    console.log(`  ${path}:${line}  ${lineOf(path, line)}\n      ${detail}`);
  for (const { path, status, location, replacement } of theirs.mutants) {
    const { start, end } = location;
    const isFlagged = flagged.some(
      (f) => f.path === path && f.line >= start.line && f.line <= end.line,
    );
    if (status === 'Survived' && !isFlagged)
      console.log(
        `  only Stryker: ${path}:${start.line}:${start.column}  ${lineOf(path, start.line)}\n      ${replacement.replace(/\s+/g, ' ').slice(0, 100)}`,
      );
  }
}
const { commits, whole, step, stryker: theirs } = totals;
const figure = (ms) => `${seconds(ms)} s${theirs ? ` (${(ms / theirs).toFixed(2)})` : ''}`;
console.log(
  `${commits} commits: cold ${figure(whole)}, after a passing run ${figure(step)}, Stryker ${seconds(theirs)} s.`,
);
fs.rmSync(folder, { recursive: true, force: true });
