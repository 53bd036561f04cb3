// What the gate adds to the tests that it runs, with a warm copy, in a generated repository.
//   node test/bench/warm-copy.mjs [FILES]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { COMMIT, inTurn, printRow, timed } from './measure.mjs';

const count = Number(process.argv[2] ?? 20_000);
const bin = path.resolve(import.meta.dirname, '../../dist/gatepost.js');
const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gatepost-bench-')));
const git = (...args) => execFileSync('git', args, { cwd: root });
function write(file, text) {
  fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
  fs.writeFileSync(path.join(root, file), text);
}
const source = (value) =>
  `/** @returns {number} */\nexport function step() {\n  return ${value};\n}\n`;

const scripts = { test: 'node --test test/step.test.js' };
write('package.json', JSON.stringify({ private: true, type: 'module', scripts }));
write('test/step.test.js', "import { step } from '../src/0/m0.js';\nstep();\n");
for (let at = 0; at < count; at++) write(`src/${Math.floor(at / 100)}/m${at}.js`, source(at));
git('init', '--quiet');
git('add', '--all');
git(...COMMIT, 'Start');
write('note.txt', 'An untracked file sends the run to the copy.');

let round = 0;
const { ours, theirs } = inTurn(6, {
  ours() {
    write('src/0/m0.js', source(`1 + ${round++}`));
    git('add', 'src/0');
    const sample = timed(root, [process.execPath, bin, 'check', '--run', '--format', 'json']);
    if (JSON.parse(sample.stdout || '{}').tests !== 'passed')
      throw new Error(sample.stdout + sample.stderr);
    return sample;
  },
  theirs: () => timed(root, ['npm', 'test']),
});
printRow(`check --run in a warm copy, ${count} files`, ours, ['npm test', theirs]);
fs.rmSync(root, { recursive: true, force: true });
