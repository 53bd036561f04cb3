import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SYSTEM_SANDBOXES, systemSandbox } from '../../server/src/sandbox/confinement';
import { install, manifest, nodeTests } from '../support/projects';
import { Repo, tempFolder } from '../support/repo';

const hasSandbox = (await systemSandbox()) !== undefined;
if (!hasSandbox) console.warn('Skipping the tests of the system’s sandbox: there is none here.');

/** Runs the bin with a home and a temporary folder of its own, so that a fault here does no harm. */
function mutate(repo, withSandbox, home = tempFolder()) {
  const env = { ...process.env, HOME: home, USERPROFILE: home, TMPDIR: tempFolder() };
  if (!withSandbox && process.platform === 'linux') {
    const programs = tempFolder();
    fs.writeFileSync(path.join(programs, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    env.PATH = programs + path.delimiter + env.PATH;
  }
  const { stdout, stderr } = repo.cli(['check', '--mutate', '--format', 'json'], { env });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const statuses = ({ mutation }) =>
  Object.fromEntries(mutation.mutants.map(({ replacement, status }) => [replacement, status]));

// Each deed is done only when the mutant turns the guard on line 1 around.
const guarded = (deed) => ({
  'src/fee.js': 'export const isOn = false;\n',
  'test/a.test.js': nodeTests(
    { a: `if (isOn) { ${deed}; }` },
    "import child from 'node:child_process';\nimport { Worker } from 'node:worker_threads';\nimport { isOn } from '../src/fee.js';",
  ),
});
const removal = (file) => JSON.stringify(`require('fs').rmSync(${file})`);

const DEEDS = {
  'an absolute path': (file) => `await fs.promises.writeFile(${file}, '')`,
  'a link': (file) => `fs.symlinkSync(${file}, 'link'); fs.truncateSync('link')`,
  'an installed package': () => `fs.rmSync('node_modules/.prisma/client.js')`,
  'a Node process with no environment': (file) =>
    `child.execFileSync(process.execPath, ['-e', ${removal(file)}], { env: {} })`,
  'a thread': (file) =>
    `await new Promise((_, fail) => new Worker(${removal(file)}, { eval: true, env: {}, execArgv: [] }).on('error', fail))`,
  'another program': (file) => `child.execSync('echo > ' + JSON.stringify(${file}))`,
};

describe.each(hasSandbox ? [true, false] : [false])(
  'with the system’s sandbox: %s',
  (withSandbox) => {
    test.each(Object.entries(DEEDS))(
      'a mutant changes nothing through %s, and is not killed',
      (_, deed) => {
        const file = path.join(tempFolder(), 'thesis.txt');
        fs.writeFileSync(file, 'precious');
        const repo = new Repo(manifest('node --test'))
          .write({ 'node_modules/.prisma/client.js': 'precious' })
          .stage(guarded(deed(JSON.stringify(file))));
        const report = mutate(repo, withSandbox);
        expect([
          fs.readFileSync(file, 'utf8'),
          repo.read('node_modules/.prisma/client.js'),
        ]).toEqual(['precious', 'precious']);
        expect(statuses(report)).toEqual({ true: 'unjudged' });
        expect(report.findings[0].detail).toContain('With a mutant on');
      },
    );

    test('it may write to the copy and to the temporary folder, and start Node', () => {
      const deed = `fs.writeFileSync('a', '');
      fs.writeFileSync((await import('node:os')).tmpdir() + '/b', '');
      child.execSync('node -e "process.exit(1)"')`;
      const repo = new Repo(manifest('node --test')).stage(guarded(deed));
      expect(statuses(mutate(repo, withSandbox))).toEqual({ true: 'killed' });
    });
  },
);

test('code that must write under the home folder is unjudged, with the reason', () => {
  const home = tempFolder();
  fs.writeFileSync(path.join(home, 'thesis.txt'), '');
  const repo = install(new Repo(manifest('vitest run')), ['vitest']).stage({
    'src/a.js': `import fs from 'node:fs';\nimport os from 'node:os';\nconst FOLDER = '.app';\nexport const clear = () => fs.rmSync(os.homedir() + '/' + FOLDER, { recursive: true, force: true });\n`,
    'src/a.test.js': `import { test } from 'vitest';\nimport { clear } from './a.js';\ntest('clears', clear);\n`,
  });
  const report = mutate(repo, false, home);
  expect(fs.readdirSync(home)).toContain('thesis.txt');
  expect(statuses(report)["''"]).toBe('unjudged');
  expect(report.findings.map(({ detail }) => detail).join()).toContain(`write to ${home}`);
});

test('a mutant reaches no host that the tests do not', async () => {
  let connections = 0;
  const server = net
    .createServer((socket) => socket.end(String(connections++)))
    .listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const deed = `await fetch('http://127.0.0.1:${server.address().port}')`;
  const report = mutate(new Repo(manifest('node --test')).stage(guarded(deed)), false);
  await new Promise((resolve) => setTimeout(resolve, 100));
  expect([connections, report.findings[0].detail]).toEqual([
    0,
    expect.stringContaining('reach localhost'),
  ]);
});

test.each(['node --test', 'vitest run'])(
  'under %s, a mutant that deletes a fixture decides no other',
  (script) => {
    const runner =
      script === 'vitest run' ? "import { test } from 'vitest';" : "import test from 'node:test';";
    const repo = install(new Repo({ ...manifest(script), 'test/data.txt': '' }), ['vitest']).stage({
      'src/a.js': 'export const tidies = false;\nexport const spare = 1;\nexport const more = 2;\n',
      'test/a.test.js': `import fs from 'node:fs';\n${runner}\nimport { tidies } from '../src/a.js';
test('reads', () => {\n  if (tidies) fs.rmSync('test/data.txt');\n  fs.readFileSync('test/data.txt');\n});\n`,
    });
    expect(statuses(mutate(repo, true))).toEqual({ true: 'killed', 2: 'survived', 3: 'survived' });
  },
);

test('a test that fails when it is run apart kills nothing', () => {
  const repo = install(new Repo(manifest('mocha')), ['mocha']).stage({
    'src/a.js': 'export const spare = () => 1;\n',
    'test/a.js': `import '../src/a.js';\nit('first', () => { globalThis.isReady = true; });\n`,
    'test/b.js': `import { spare } from '../src/a.js';\nit('second', () => { spare(); if (!globalThis.isReady) throw new Error(); });\n`,
  });
  expect(mutate(repo, true).mutation).toMatchObject({ killed: 0, survived: 0, unjudged: 1 });
});

test('on macOS a folder’s name reaches the sandbox as a value, never as part of its rules', () => {
  const folder = '/tmp/a") (allow default) ("';
  const words = SYSTEM_SANDBOXES.darwin(['node'], { writable: [folder], isOffline: true });
  expect(words.filter((word) => word.includes(folder))).toEqual([`W0=${folder}`]);
  expect(words.at(-2)).toMatch(/\(deny file-write\*\).*\(param "W0"\).*\(deny network-outbound/);
});

test.runIf(hasSandbox)(
  'the system’s sandbox lets any program write only where it is told',
  async () => {
    const [inside, outside] = [tempFolder(), tempFolder()];
    const words = ['/bin/sh', '-c', 'echo > "$0/a"; echo > "$1/a"', inside, outside];
    const [program, ...args] = (await systemSandbox())(words, {
      writable: [inside],
      isOffline: true,
    });
    spawnSync(program, args);
    expect([fs.readdirSync(inside), fs.readdirSync(outside)]).toEqual([['a'], []]);
  },
);
