// The slowest of a repository's last source commits, beside `tsc --noEmit` on its last commit.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { timed } from './measure.mjs';
import { Subject } from './subject.mjs';

const program = new Command('node test/bench/tail.mjs')
  .argument('<repository>', 'which is cloned')
  .argument('<paths...>', "git's pathspecs for its source")
  .option('--tsconfig <path>', 'what tsc checks', 'tsconfig.json')
  .option('--last <count>', 'commits', '50')
  .parse();
const [repository, ...paths] = program.args;
const { tsconfig, last } = program.opts();

const inProject = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-bench-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
const subject = Subject.clone(path.resolve(repository), path.join(scratch, 'subject'));
const node = (file, ...args) => timed(subject.root, [process.execPath, inProject(file), ...args]);
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

const compile = node('node_modules/typescript/bin/tsc', '-p', tsconfig, '--noEmit');
const errors = compile.stdout.match(/error TS\d+/g) ?? [];
console.log(`tsc --noEmit: ${seconds(compile.ms)}, ${errors.length} errors ${errors[0] ?? ''}`);

const log = subject.git('log', '--no-merges', '--format=%h', '-n', last, '--', ...paths);
const samples = log
  .trim()
  .split('\n')
  .map((commit) => {
    subject.git('checkout', '--quiet', '--force', commit);
    const { ms, status, stderr } = node('dist/gatepost.js', 'check', '--base', 'HEAD~1');
    if (status > 1) throw new Error(`No verdict on ${commit}: ${stderr}`);
    return { commit, ms };
  })
  .sort((a, b) => b.ms - a.ms);
console.log(`median: ${seconds(samples[samples.length >> 1].ms)}`);
for (const { commit, ms } of samples.slice(0, 5))
  console.log(`${commit}: ${seconds(ms)}, ${(ms / compile.ms).toFixed(2)} of tsc`);
