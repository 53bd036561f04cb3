import { expect, test } from 'vitest';
import { createShop } from './support/sample';
import { DISCOUNT, DISCOUNT_TEST, LIMIT_TEST, PRICE, TEST } from './support/sample-files';
import { Workbench } from './support/workbench';

const FILE = 'src/price.ts';
const TEST_FILE = 'test/price.test.ts';

test('a failing test is shown on its assertion, and a weak one on the code that it misses', async () => {
  const repo = createShop();
  repo.stage({ [FILE]: PRICE + DISCOUNT, [TEST_FILE]: TEST + DISCOUNT_TEST.replace('45', '40') });
  const code = await Workbench.open(repo.root, {
    'security.workspace.trust.enabled': false,
    'gatepost.offerHook': false,
  });
  const { page, gate } = code;
  const hover = page.locator('.monaco-hover:visible');
  await code.expectText(code.status, 'Gate: tests not run');
  await code.status.click();
  await code.pane('Graph').locator('.pane-header .title').click();
  await code.enlargeGate();

  await code.command('Gatepost: Test the Tests');
  await code.toast('The tests must pass').waitFor();
  await code.command('Notifications: Clear All Notifications');
  await code.row('takes a share off').click();
  await code.expectText(page.locator('.statusbar'), 'Ln 9,');
  // A hover holds only the squiggles that were there when it opened.
  await page.locator('.squiggly-error').waitFor({ state: 'attached' });
  await code.editor.locator('.view-line', { hasText: '40' }).getByText('toBe').hover();
  await code.expectText(hover, 'received: 45');
  await code.screenshot('failing-test');

  repo.stage({ [TEST_FILE]: TEST + DISCOUNT_TEST + LIMIT_TEST });
  await code.expectText(code.status, 'Gate: tests not run');
  await gate.locator('.pane-header').hover();
  await gate.locator('.pane-header a[aria-label="Test the Tests"]').click();
  await code.expectText(gate, 'Run but unchecked');
  await code.expectText(code.row('price.ts:18'), 'takes a share off');
  await code.row('percent >= 100').click();
  await code.expectText(page.locator('.statusbar'), `(${'percent > 100'.length} selected)`);
  await page.locator('.squiggly-warning').waitFor({ state: 'attached' });
  await code.editor.locator('.view-line', { hasText: 'if' }).getByText('100').hover();
  await code.expectText(hover, 'gives no money back');
  await code.screenshot('test-the-tests');
  expect(repo.git('diff')).toBe('');
});
