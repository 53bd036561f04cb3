import path from 'node:path';
import { expect, test } from 'vitest';
import { fee, install, link, manifest, nodeTests } from '../support/projects';
import { PROJECT, tempFolder } from '../support/repo';
import { createRepo } from './support/sample';
import { Workbench } from './support/workbench';

const pays = (age, due) => `assert.equal(fee(${age}), ${due})`;
const TESTS = { child: pays(5, 10), adult: pays(40, 30) };

test('the panel tells failures, proof and type errors apart, and offers a further suite', async () => {
  const mark = JSON.stringify(path.join(tempFolder(), 'mark'));
  const scripts = { test: 'node --test test/*.js', 'test:e2e': 'node --test e2e/all.js' };
  const repo = createRepo('till', {
    ...manifest('', { scripts }),
    'src/fee.js': fee(30),
    'e2e/all.js': '',
    'test/fee.test.js': nodeTests(TESTS),
    'test/other.test.js': nodeTests({
      rounds: 'assert.equal(1, 2)',
      connects: `const isWarm = fs.existsSync(${mark});\n  fs.writeFileSync(${mark}, '');\n  assert.ok(isWarm)`,
    }),
  }).stage({ 'src/fee.js': fee(31) });
  const code = await Workbench.open(repo.root, {
    'security.workspace.trust.enabled': false,
    'gatepost.offerHook': false,
  });
  const { page, gate } = code;
  const runOn = async (files) => {
    repo.stage(files);
    await code.expectText(code.status, 'Gate: tests not run');
    await code.command('Gatepost: Run Gate');
  };
  await code.expectText(code.status, 'Gate: tests not run');
  await code.status.click();
  await code.pane('Graph').locator('.pane-header .title').click();
  await code.enlargeGate();

  await runOn({ 'src/fee.js': fee(31) });
  await code.expectText(code.row('connects'), 'flaky');
  expect(await gate.innerText()).toMatch(
    /2 of 2 test files[^]*adult[^]*rounds\s*failed before too[^]*connects/,
  );
  await code.screenshot('failures');
  await code.toast('test:e2e runs other tests').getByRole('button', { name: 'Include' }).click();
  await expect.poll(() => repo.git('diff', '--cached'), { timeout: 60_000 }).toContain('test:e2e');

  await runOn({
    'src/fee.js': fee(31, 12),
    'test/fee.test.js': nodeTests({ ...TESTS, child: pays(5, 12) }).replace(
      "test('adult",
      "test.skip('adult",
    ),
  });
  await code.expectText(gate, 'child expected 10, and now gets 12');
  await code.expectText(gate, 'Proved: child fails without this change.');
  await code.row('adult fails on this code, and was skipped').click();
  await code.expectText(page.locator('.statusbar'), 'Ln 8,');
  await page.locator('.squiggly-error').waitFor({ state: 'attached' });
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
  await code.screenshot('proof');

  await runOn({
    'src/fee.js': fee('15 * 2'),
    'test/fee.test.js': nodeTests({ ...TESTS, teenager: pays(17, 10) }),
  });
  await code.expectText(gate, 'teenager would pass without this change');
  await code.expectText(code.status, 'Gate: tests failed');

  link(
    path.join(PROJECT, 'node_modules/.bin'),
    install(repo, ['typescript']).path('node_modules/.bin'),
  );
  await runOn({
    ...manifest('', { scripts: { ...scripts, typecheck: 'tsc --noEmit src/label.ts' } }),
    'src/label.ts': 'export const label: string = 2 * 2;\n',
  });
  await code.row('is not assignable').click();
  await code.expectText(page.locator('.tab.active'), 'label.ts');
  await page.locator('.squiggly-error').waitFor({ state: 'attached' });
});
