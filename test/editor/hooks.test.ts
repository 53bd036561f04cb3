import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { agentIn } from '../support/agents';
import { Repo, tempFolder } from '../support/repo';
import { Workbench } from './support/workbench';

test("the runs of an agent's hook and of the git hook are shown, and can be cancelled", async () => {
  const hold = path.join(tempFolder(), 'hold');
  const fee = (value) => ({ 'src/fee.js': `export const fee = () => ${value};\n` });
  const repo = new Repo({
    'package.json': { private: true, type: 'module', scripts: { test: 'node --test' } },
    ...fee(30),
    'test/fee.test.js': `import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { fee } from '../src/fee.js';
while (fs.existsSync(${JSON.stringify(hold)})) await setTimeout(50);
test('adult fee', () => assert.equal(fee(), 30));
`,
  });
  const code = await Workbench.open(repo.root, {
    'security.workspace.trust.enabled': false,
    'gatepost.offerHook': false,
  });
  const { page } = code;
  await code.expectText(code.status, 'Gate: nothing staged');
  await code.command('Gatepost: Set Up This Repository…');
  await page.locator('.quick-input-list .monaco-list-row', { hasText: 'Claude Code' }).click();
  await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await code.expectText(code.editor, '.claude/settings.json');
  repo.commit();

  const agent = agentIn(repo.root, 'claude');
  await agent.start();
  repo.write(fee(31));
  fs.writeFileSync(hold, '');
  const refusal = agent.refusal();
  await code.toast('Claude Code runs the gate').waitFor();
  await code.expectText(code.status, 'Gate: running');
  fs.rmSync(hold);
  expect(await refusal).toContain('adult fee');
  await code.toast('refused its stop').getByRole('button', { name: 'Show Details' }).click();
  await code.expectText(code.editor, 'adult fee');

  repo.stage(fee('15 * 2')).cli(['hook', 'install']);
  fs.writeFileSync(hold, '');
  const commit = () => promisify(execFile)('git', ['commit', '-m', 'Halves'], { cwd: repo.root });
  const cancelled = commit().catch(({ stderr }) => stderr);
  const running = code.toast('The git hook runs the gate');
  await running.waitFor();
  await code.screenshot('hook-run');
  await running.getByRole('button', { name: 'Cancel' }).click();
  expect(await cancelled).toContain('Cancelled');
  expect(repo.git('log', '-1', '--format=%s')).toBe('base');

  fs.rmSync(hold);
  await commit();
  await code.expectText(page.locator('.statusbar'), 'The git hook in my repo: Gatepost passed');
});
