// Lists what the fences block in the last 100 commits, merges aside, that touch some paths.
//   node test/bench/blocks.mjs REPOSITORY PATH...
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { timed } from './measure.mjs';
import { Subject } from './subject.mjs';

const [original, ...paths] = process.argv.slice(2);
const program = path.resolve(import.meta.dirname, '../../dist/gatepost.js');
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-bench-')));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
const subject = Subject.clone(path.resolve(original), path.join(folder, 'subject'));
const git = (...args) => subject.git(...args).trim();

// The commits are copied into one line of history, so that one audit judges each against its
// parent. The copies have no message that could declare a break.
const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
const copy = (commit, ...parent) =>
  git(...identity, 'commit-tree', '--no-gpg-sign', '-m', 'copy', ...parent, `${commit}^{tree}`);
const commits = git('rev-list', '-100', '--min-parents=1', '--no-merges', 'HEAD', '--', ...paths)
  .split('\n')
  .reverse();
const start = copy(`${commits[0]}~`);
const originals = new Map();
let tip = start;
for (const commit of commits) {
  if (git('diff', '--name-only', tip, `${commit}~`)) tip = copy(`${commit}~`, '-p', tip);
  tip = copy(commit, '-p', tip);
  originals.set(tip, commit);
}
git('checkout', '--quiet', '--detach', tip);

const audit = [process.execPath, program, 'audit', '--since', start, '--format=json'];
let blocked = 0;
for (const { commit, findings, error } of JSON.parse(timed(subject.root, audit).stdout).commits) {
  const breaks = findings.filter(({ code }) => /^fence\.(breaking|stale_caller)$/.test(code));
  if (!originals.has(commit) || (breaks.length === 0 && !error)) continue;
  if (breaks.length > 0) blocked++;
  console.log(git('log', '-1', '--format=%h %s', originals.get(commit)), error ?? '');
  for (const { code, path, line, detail } of breaks)
    console.log(`  ${code} ${path}:${line} ${detail}`);
}
console.log(`${blocked} of ${commits.length} commits blocked.`);
