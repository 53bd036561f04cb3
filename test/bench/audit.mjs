// Times `audit` beside one `check` for each of the same commits, and compares their findings.
//   node test/bench/audit.mjs REPOSITORY
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { timed } from './measure.mjs';
import { Subject } from './subject.mjs';

const program = path.resolve(import.meta.dirname, '../../dist/gatepost.js');
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-bench-')));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
const subject = Subject.clone(path.resolve(process.argv[2]), path.join(folder, 'subject'));

function gatepost(...args) {
  const { ms, stdout } = timed(subject.root, [process.execPath, program, ...args, '--format=json']);
  return { ms, ...JSON.parse(stdout) };
}
const fencesIn = (findings) =>
  findings.flatMap(({ code, id }) => (code.startsWith('fence.') ? id : [])).join();

function checkOut(commit) {
  subject.git('checkout', '--quiet', '--force', commit);
  // No run may find what another one stored.
  fs.rmSync(path.join(subject.root, '.git/gatepost'), { recursive: true, force: true });
}

// This first run also fills the code cache.
const { commits } = gatepost('audit');
const audits = [];
let separately = 0;
for (const [index, { commit, findings }] of commits.entries()) {
  // A machine's speed drifts, so the audits are spread among the checks.
  if (index % 10 === 5) {
    checkOut(commits[0].commit);
    audits.push(gatepost('audit').ms);
  }
  checkOut(commit);
  const check = gatepost('check', '--base', 'HEAD~1');
  separately += check.ms;
  if (fencesIn(check.findings) !== fencesIn(findings)) console.log(`They differ on ${commit}.`);
}
const together = audits.toSorted((a, b) => a - b)[Math.floor(audits.length / 2)];
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
console.log(
  `audit: ${seconds(together)}; ${commits.length} checks: ${seconds(separately)}; ratio ${(together / separately).toFixed(3)}`,
);
