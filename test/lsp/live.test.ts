import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Results } from '../../server/src/evidence/results';
import { gitFiles, Stamps } from '../../server/src/lsp/stamps';
import { Repo, tempFolder } from '../support/repo';
import { Client, eventually } from './client';

const FILE = 'src/fee.js';
const TEST = 'test/fee.test.js';
const fee = (body) => `export function fee(age) {\n  ${body}\n}\n`;
const PARTLY_TESTED = fee('if (age > 64) {\n    return 10;\n  }\n  return 30;');

async function setUp(options) {
  const [log, hold] = ['log', 'hold'].map((name) => path.join(tempFolder(), name));
  fs.writeFileSync(log, '');
  const repo = new Repo({
    'package.json': { private: true, type: 'module', scripts: { test: 'node --test' } },
    [FILE]: fee('return 30;'),
    [TEST]: `import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import test from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { fee } from '../src/fee.js';
fs.appendFileSync(${JSON.stringify(log)}, \`\${process.pid} \${os.getPriority()}\\n\`);
while (fs.existsSync(${JSON.stringify(hold)})) await setTimeout(20);
test('adult fee', () => assert.equal(fee(30), 30));
`,
  });
  const client = await Client.start(repo.root, options);
  await client.open(FILE);
  const runs = () =>
    fs
      .readFileSync(log, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((row) => row.split(' ').map(Number));
  const state = () => client.state.repositories[0];
  return { repo, client, runs, hold, state };
}

test('in any editor, a save marks untested lines and failing tests, at low priority', async () => {
  const { client, runs } = await setUp({});
  await client.connection.sendNotification('workspace/didChangeConfiguration', {
    settings: { gatepost: { runTests: 'onSave' } },
  });
  await client.save(FILE, PARTLY_TESTED);
  await eventually(() =>
    expect(client.summary(FILE, 'coverage.un')).toEqual(['coverage.uncovered:3 unstaged']),
  );
  expect(runs()[0][1]).toBeGreaterThanOrEqual(os.constants.priority.PRIORITY_BELOW_NORMAL);
  await client.save(FILE, fee('return 31;'));
  await eventually(() => expect(client.summary(TEST)).toEqual(['acceptance.failed:9 unstaged']));
  expect(client.diagnostics(TEST)[0].message).toMatch(/expected: 30\nreceived: 31$/);
  expect(client.received('window/showMessage')).toEqual([]);
});

test('a burst of saves ends the older run and starts one, whose result serves once it is staged', async () => {
  const { repo, client, runs, hold, state } = await setUp({ panel: true, runTests: 'onSave' });
  fs.writeFileSync(hold, '');
  await client.save(FILE, fee('return 10 * 3;'));
  const [[pid]] = await eventually(() => (expect(runs()).toHaveLength(1), runs()));
  await Promise.all([1, 2, 3, 4].map((n) => client.save(FILE, fee(`return ${30 - n} + ${n};`))));
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow());
  await eventually(() => expect(runs()).toHaveLength(2));
  fs.rmSync(hold);
  await eventually(() => expect(state().isLive).toBe(false));

  repo.git('add', FILE);
  await eventually(() => expect(state().verdict).toBe('passed'));
  await client.request('gatepost/run');
  expect(runs()).toHaveLength(2);
  // The run that was cancelled counts for nothing.
  repo.stage({ [FILE]: fee('return 10 * 3;') });
  await eventually(() => expect(state().verdict).toBe('tests_not_run'));
});

test('staging runs the gate, and a commit meanwhile waits for that run', async () => {
  const { repo, client, runs, hold, state } = await setUp({ panel: true, runTests: 'onStage' });
  await client.save(FILE, fee('return 10 * 3;'));
  expect(state().isLive).toBe(false);
  fs.writeFileSync(hold, '');
  repo.git('add', FILE);
  await eventually(() => expect(runs()).toHaveLength(1));
  const committed = client.request('gatepost/commit', { message: 'Multiply' });
  await eventually(() => expect(state().running).toBe(true));
  fs.rmSync(hold);
  expect([(await committed).commit.id, runs().length]).toEqual([repo.git('rev-parse', 'HEAD'), 1]);
});

test('the editor notices each result that another process stores', () => {
  const folder = tempFolder();
  const paths = {
    gitDir: folder,
    commonDir: folder,
    indexFile: folder + '.index',
    evidenceDir: folder,
  };
  const results = new Results(folder, 'content');
  results.put('tests', 1, 'stamp');
  fs.utimesSync(path.join(folder, 'results'), 0, 0);
  const stamps = new Stamps();
  stamps.watch(gitFiles(paths), Infinity);
  results.put('types', 2, 'stamp');
  expect(stamps.changed()).toHaveLength(1);
});
