import { expect, test } from 'vitest';
import { createShop } from './support/sample';
import { BREAK, BROKEN_PRICE, DISCOUNT, TEST } from './support/sample-files';
import { Workbench } from './support/workbench';

const FILE = 'src/price.ts';

test("history's rows open their diffs, and pages and the Branch view outlive a reload", async () => {
  const repo = createShop();
  const notes = (...subjects) =>
    subjects.forEach((text) => repo.commit({ 'notes.md': text }, text));
  notes('Explain the prices', 'List the currencies');
  repo.git('checkout', '-qb', 'tax');
  repo.commit(BREAK, 'Charge tax');
  notes('Explain the tax', 'Fix a typo', 'Link the rates');
  repo.commit({ 'test/price.test.ts': TEST.replace('test(', 'test.skip(') }, 'Skip a slow test');
  repo.commit({ [FILE]: BROKEN_PRICE + DISCOUNT }, 'Add discounts');
  notes('Explain discounts');
  repo.write({ [FILE]: BROKEN_PRICE });
  const code = await Workbench.open(repo.root, {
    'security.workspace.trust.enabled': false,
    'gatepost.offerHook': false,
  });
  const { page, webview } = code;
  const tab = (text) => page.locator('.tab', { hasText: text });
  await code.expectText(code.status, 'Gate: nothing staged');

  // A break that was there when the window opened is not the user's first step.
  await code.openFile(FILE);
  await page.locator('.squiggly-error').first().waitFor({ state: 'attached' });
  await code.command('Welcome: Open Walkthrough...');
  await page.locator('.quick-input-list .monaco-list-row', { hasText: 'with Gatepost' }).click();
  await page.locator('.getting-started-step').first().waitFor();
  await page.waitForTimeout(1000);
  expect(await page.locator('.getting-started-step .complete').count()).toBe(0);
  await page.locator('.tab.active .codicon-close').click();
  repo.git('checkout', FILE);

  await code.expectText(code.editor, 'RangeError');
  await code.goTo(16, 8);
  await page.keyboard.press('Shift+F10');
  await page.getByRole('menuitem', { name: 'Forbid This' }).hover();
  await page.keyboard.press('Enter');
  await code.toast('would have blocked 1').getByRole('button', { name: 'Show Commits' }).click();
  await webview.getByRole('button', { name: /src\/price\.ts:16/ }).waitFor();
  await page.locator('.tab.active .codicon-close').click();
  await code.command('View: Revert and Close Editor');

  await code.command('Gatepost: Show Branch');
  await code.expectText(code.status, 'Branch: blocked');
  await code.command('Gatepost: Review the Change');
  await webview.getByText('No scorer is configured').waitFor();
  await code.screenshot('review');
  await code.command('Gatepost: Audit the Last Commits');
  await webview.getByText('10 commits: 1 blocked, 1 warned, 8 passed').waitFor();
  expect(await webview.locator('nav button').count()).toBe(10);
  expect((await webview.locator('.commit').allInnerTexts()).slice(0, 2)).toEqual([
    expect.stringContaining('Charge tax'),
    expect.stringContaining('Skip a slow test'),
  ]);
  await code.screenshot('audit');

  await code.reload();
  await code.expectText(code.status, 'Branch: blocked');
  await webview.getByRole('button', { name: /src\/price\.ts:6/ }).click();
  await code.expectText(page.locator('.monaco-diff-editor'), 'taxRate');
  await code.expectText(page.locator('.statusbar'), 'Ln 6,');
  await tab('Audit of shop').click();
  await webview.locator('.commit', { hasText: 'Add discounts' }).click();
  await code.expectText(page.locator('.multiDiffEditor'), 'Too generous');
  await tab('Review').click();
  await webview.getByText('No scorer is configured').waitFor();
});
