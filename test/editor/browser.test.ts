import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createRepo, createShop } from './support/sample';
import { DISCOUNT, DISCOUNT_TEST, LIMIT_TEST, PRICE, TEST } from './support/sample-files';
import { Workbench } from './support/workbench';

const FILE = 'src/price.ts';
const COMMIT = 'a.action-label[aria-label^="Run Gate and Commit"]';

test('the packaged extension, by typing and clicking', async () => {
  const repo = createShop();
  const code = await Workbench.open(repo.root);
  for (const step of [
    trust,
    breakSignature,
    stageUntested,
    runGate,
    commit,
    seeOtherStates,
    walkThrough,
  ])
    await step(code, repo);
});

async function trust(code, repo) {
  const { page, gate, status } = code;
  await code.expectText(status, 'Gate: off');
  await status.click();
  await code.expectText(gate, 'off in Restricted Mode');
  await code.screenshot('untrusted');

  fs.renameSync(repo.path('.git'), repo.path('../git'));
  await gate.getByRole('button', { name: 'Manage Workspace Trust' }).click();
  const trustEditor = page.locator('.workspace-trust-editor');
  await trustEditor
    .getByRole('button', { name: /^Trust( |$)/ })
    .first()
    .click();
  await code.expectText(gate, 'not in a git repository');
  // Newer versions show it in a modal, older ones in a tab.
  await page.locator(':is(.monaco-modal-editor-block, .tab.active) .codicon-close').first().click();
  await code.screenshot('no-repository');

  fs.renameSync(repo.path('../git'), repo.path('.git'));
  await code.expectText(gate, 'Nothing is staged');
  await code.pane('Graph').locator('.pane-header .title').click();
  await code.screenshot('nothing-staged');
}

async function breakSignature(code) {
  const { page } = code;
  await code.openFile(FILE);
  await code.goTo(6, 36);
  await page.keyboard.type(', taxRate: number');
  await code.save();
  await page.locator('.squiggly-error').first().waitFor({ state: 'attached' });
  const hover = page.locator('.monaco-hover').filter({ hasText: 'compiled before' });
  await code.until(hover, async () => {
    await code.status.hover();
    await code.editor.locator('.view-line').getByText('taxRate').hover();
  });
  await code.expectText(hover, 'total(items: Item[]): number');
  await code.expectText(hover, 'total(items: Item[], taxRate: number): number');
  await code.screenshot('hover');
  await code.status.hover();
  expect(await page.locator('.notification-toast').allInnerTexts()).toEqual([]);
}

async function stageUntested(code, repo) {
  const { page, gate } = code;
  const broken = repo.read(FILE);
  repo.write({ [FILE]: PRICE.replace('return sum', 'return Math.round(sum)') });
  await code.expectText(code.editor, 'Math.round');
  await gate.getByRole('button', { name: 'Stage All Changes' }).click();
  await code.expectText(gate, 'no coverage has been measured');
  await code.command('Notifications: Show Notifications');
  await page.locator('.notifications-center').getByRole('button', { name: 'Never Ask' }).click();
  await code.screenshot('no-coverage');

  repo.stage({ [FILE]: broken + DISCOUNT, 'test/price.test.ts': TEST + DISCOUNT_TEST });
  await code.expectText(code.status, 'Gate: blocked');
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
}

async function runGate(code) {
  const { page, gate } = code;
  await code.command('Gatepost: Run Gate');
  await code.expectText(gate, '66% covered');
  await code.expectText(code.status, 'Gate: blocked');
  await code.command('View: Toggle Problems');
  await code.expectText(page.locator('.markers-panel'), 'No test ran this line. (staged)');
  await code.widenSideBar();
  await code.screenshot('blocked');
  await code.command('View: Toggle Panel Visibility');
  await code.row('No test ran this line').click();
  await code.expectText(page.locator('.statusbar'), 'Ln 16,');
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });

  // Source Control notices outside staging late, and its rows would shift under the click.
  const changed = (name) =>
    code.pane('Changes').locator('.monaco-list-row', { hasText: name }).first();
  await code.command('Git: Refresh');
  await changed('price.test.ts').waitFor();
  const mark = page.locator('.monaco-diff-editor .cgmr[class*="TextEditorDecorationType"]').first();
  await code.until(mark, () => changed('price.ts').click());
  await code.screenshot('staged-diff');
  await code.command('View: Close Editor');
}

async function commit(code, repo) {
  const { page, messageBox } = code;
  const changes = code.pane('Changes');
  await messageBox.click();
  await page.keyboard.type('Add discounts');
  await changes.locator('.pane-header').hover();
  await changes.locator(`.pane-header ${COMMIT}`).click();
  await code.toast('Nothing was committed').waitFor();
  expect(repo.git('log', '--format=%s')).toBe('base');
  await code.expectText(messageBox, 'Add discounts');
  await code.expectText(code.gate, 'taxRate');
  await code.screenshot('commit-refused');
  await code.command('Notifications: Clear All Notifications');

  await code.openFile(FILE);
  await code.goTo(6, 40);
  const fix = page.locator('.action-widget .monaco-list-row', { hasText: 'optional' });
  await code.until(fix, () => page.keyboard.press('ControlOrMeta+.'));
  await page.keyboard.press('Enter');
  await code.save();
  repo.stage({ [FILE]: repo.read(FILE), 'test/price.test.ts': TEST + DISCOUNT_TEST + LIMIT_TEST });
  await code.command('Gatepost: Run Gate');
  await code.expectText(code.gate, '100% covered');
  await code.expectText(code.status, 'Gate: passed');
  await code.screenshot('passed');

  const group = changes.locator('.monaco-list-row', { hasText: 'Staged Changes' });
  await group.hover();
  await group.locator(COMMIT).click();
  await expect.poll(() => repo.git('log', '--format=%s')).toBe('Add discounts\nbase');
  await code.expectText(code.gate, 'Nothing is staged');
  expect(repo.git('show', `HEAD:${FILE}`)).toContain('taxRate?: number');

  repo.write({ 'notes.md': 'Notes\n' });
  await code.expectText(messageBox, 'Message');
  await messageBox.click();
  await page.keyboard.type('Add notes');
  await page.keyboard.press('ControlOrMeta+Alt+Enter');
  await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Stage All' }).click();
  await expect.poll(() => repo.git('log', '-1', '--format=%s')).toBe('Add notes');
  await code.expectText(messageBox, 'Message');
}

async function seeOtherStates(code, repo) {
  const { gate } = code;
  const wait = 'node -e "console.log(\'Still going\'); setInterval(() => {}, 1000)"';
  repo.stage({
    '.gatepost/config.json': { commands: [{ name: 'end-to-end', run: wait }] },
    '.gatepost/scope.json': { task_id: 'T-7', goal: 'Add discounts', allowed_files: ['src'] },
  });
  await code.expectText(gate, 'T-7');
  await gate.locator('.pane-header').hover();
  await gate.locator(`.pane-header ${COMMIT}`).click();
  await code.page.locator('.quick-input-box input').fill('Start a task');
  await code.page.keyboard.press('Enter');
  const progress = code.toast('end-to-end: Still going');
  await progress.waitFor();
  await code.screenshot('running');
  await progress.getByRole('button', { name: 'Cancel' }).click();
  await code.expectText(code.status, 'Gate: blocked');
  await code.expectText(code.messageBox, 'Start a task');

  repo.stage({ '.gatepost/config.json': { coverage: { patch_flor: 50 } } });
  await code.expectText(code.status, 'Gate: could not judge');
  await code.row('patch_flor').click();
  await code.expectText(code.page.locator('.statusbar'), 'Ln 3,');
  await code.screenshot('could-not-judge');

  repo.git('rm', '-qrf', '.gatepost');
  const second = createRepo('api', { 'a.test.ts': '' });
  fs.renameSync(second.root, (second.root = repo.path('api')));
  second.stage({ 'a.test.ts': "test.only('a', () => {});\n" });
  await code.openFile('api/a.test.ts');
  await code.expectText(code.row('api'), 'blocked');
  await code.screenshot('two-repositories');
}

async function walkThrough(code) {
  // A narrow editor hides the media.
  await code.command('View: Toggle Primary Side Bar Visibility');
  await code.command('Welcome: Open Walkthrough...');
  const title = 'Get Started with Gatepost';
  await code.page.locator('.quick-input-list .monaco-list-row', { hasText: title }).click();
  const steps = code.page.locator('.getting-started-step');
  await steps.filter({ hasText: 'run the gate' }).click();
  expect(await steps.count()).toBe(3);
  const media = code.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  await media.getByText('The verdict describes what is staged').waitFor();
  await code.screenshot('walkthrough');
}
