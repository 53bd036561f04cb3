// Stages each of the last source commits on its parent, runs the whole gate, and prints what it said.
//   node test/bench/replay.mjs PACKAGE [--commits 15] [--source src] [--with-tests] [--against LINE] [--scripts NAME] [--install LINE]
// PACKAGE is in a clone of its own, with dependencies installed: its commits are checked out there.
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { COMMIT, timed } from './measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: 'string', default: '15' },
    source: { type: 'string', default: 'src' },
    // Only commits that touch tests too.
    'with-tests': { type: 'boolean' },
    // The project's own checks, to time beside the gate.
    against: { type: 'string' },
    // Installs each commit's own dependencies.
    install: { type: 'string' },
    scripts: { type: 'string', multiple: true },
  },
});
const cwd = path.resolve(positionals[0]);
const bin = process.env.GATEPOST_BIN ?? path.resolve(import.meta.dirname, '../../dist/gatepost.js');
const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
if (git('status', '--porcelain')) throw new Error(`${cwd} has uncommitted work.`);

function stage(commit) {
  git('checkout', '--quiet', '--force', '--detach', commit);
  git('reset', '--quiet', '--soft', `${commit}~`);
  if (!values.scripts) return;
  const policy = path.join(git('rev-parse', '--show-toplevel'), '.gatepost/config.json');
  fs.mkdirSync(path.dirname(policy), { recursive: true });
  fs.writeFileSync(policy, JSON.stringify({ tests: { scripts: values.scripts } }));
  git('add', policy);
  git(...COMMIT, 'Policy', policy);
}

const isTest = (file) => /\.(test|spec)\.|(^|\/)(tests?|__tests__)\//.test(file);
function isWanted(commit) {
  const files = git('show', '--format=', '--name-only', '--relative', commit).split('\n');
  const isSource = (file) =>
    file.startsWith(values.source) && /\.([jt]sx?|vue)$/.test(file) && !isTest(file);
  return files.some(isSource) && (!values['with-tests'] || files.some(isTest));
}

const start = git('branch', '--show-current') || git('rev-parse', 'HEAD');
const totals = { commits: 0, blocked: 0, proved: 0, ours: 0, theirs: 0 };
try {
  for (const commit of git('log', '--no-merges', '--format=%h', '--', values.source).split('\n')) {
    if (totals.commits === Number(values.commits)) break;
    if (!isWanted(commit)) continue;
    stage(commit);
    if (values.install) execSync(values.install, { cwd, stdio: 'ignore' });
    const message = git('log', '-1', '--format=%B', commit);
    const { ms, stdout, stderr } = timed(cwd, [
      process.execPath,
      bin,
      'check',
      '--rerun',
      '--format',
      'json',
      '--message',
      message,
    ]);
    const theirs = values.against
      ? timed(cwd, ['sh', '-c', `CI=true; export CI; ${values.against}`]).ms
      : 0;
    const { passed, tests, proof, findings = [] } = JSON.parse(stdout || '{}');
    const isProved = !!proof?.tests.some(({ on_base }) => on_base === 'failed');
    totals.commits++;
    totals.blocked += Number(!passed);
    totals.proved += Number(isProved);
    totals.ours += ms;
    totals.theirs += theirs;
    const verdict = stdout
      ? `${passed ? 'passed' : 'BLOCKED'}, tests ${tests}${isProved ? ', proved' : ''}`
      : stderr;
    console.log(`${commit} ${message.split('\n')[0]}: ${verdict} (${(ms / 1000).toFixed(1)} s)`);
    for (const { severity, code, path = '', line = '', detail } of findings)
      if (severity === 'block' || /^(tests|types)\./.test(code))
        console.log(`  ${severity} ${code} ${path}:${line} ${detail.slice(0, 250)}`);
  }
} finally {
  git('checkout', '--quiet', '--force', start);
}
const { commits, blocked, proved, ours, theirs } = totals;
const ratio = theirs
  ? `, ${(ours / theirs).toFixed(2)} of the project's own ${(theirs / 1000).toFixed(1)} s`
  : '';
console.log(
  `${commits} commits: ${blocked} blocked, ${proved} proved, ${(ours / 1000).toFixed(1)} s${ratio}.`,
);
