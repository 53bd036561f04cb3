import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createShop } from './support/sample';
import { DISCOUNT, DISCOUNT_TEST, LIMIT_TEST, PRICE, TEST } from './support/sample-files';
import { Workbench } from './support/workbench';

const FILE = 'src/price.ts';
const MARK = '.view-overlays [class*="TextEditorDecorationType"]';
const COMMIT = 'a.action-label[aria-label^="Run Gate and Commit"]';

test('the packaged extension, by typing and clicking', async () => {
  const repo = createShop();
  const code = await Workbench.open(repo.root);
  for (const step of [
    trust,
    tickNothingThatFailed,
    breakSignature,
    reloadUnsaved,
    stageUntested,
    runGate,
    commit,
    commitAsGitWould,
    seeBranch,
    typeRule,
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
  await code.editor.locator('.view-line').getByText('taxRate').hover();
  await code.expectText(hover, 'total(items: Item[]): number');
  await code.expectText(hover, 'total(items: Item[], taxRate: number): number');
  await code.screenshot('hover');
  await code.status.hover();
  expect(await page.locator('.notification-toast').allInnerTexts()).toEqual([]);
}

async function reloadUnsaved(code, repo) {
  const { page } = code;
  await code.goTo(1, 1);
  await page.keyboard.type('// a\n// b\n// c\n// d\n');
  await code.reload();
  await page.locator('.tab.active.dirty').waitFor();
  await page.locator('.squiggly-error').first().waitFor({ state: 'attached' });
  await code.goTo(10, 40);
  await code.quickFix('optional');
  await code.expectText(code.editor, 'total(items: Item[], taxRate?: number)');
  await page.keyboard.press('ControlOrMeta+Z');
  await code.expectText(code.editor, 'total(items: Item[], taxRate: number)');
  await code.expectText(code.editor, '// d');
  await code.command('File: Revert File');
  await page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  expect(repo.read(FILE)).not.toContain('// a');
}

async function stageUntested(code, repo) {
  const { page, gate } = code;
  const broken = repo.read(FILE);
  repo.write({ [FILE]: PRICE.replace('return sum', 'return Math.round(sum)') });
  await code.expectText(code.editor, 'Math.round');
  await gate.getByRole('button', { name: 'Stage All Changes' }).click();
  await code.expectText(gate, 'Tests not run. Nothing else blocks');
  await code.expectText(code.status, 'Gate: tests not run');
  await code.command('Notifications: Show Notifications');
  await page.locator('.notifications-center').getByRole('button', { name: 'Never Ask' }).click();
  await code.screenshot('tests-not-run');

  repo.stage({ [FILE]: broken + DISCOUNT, 'test/price.test.ts': TEST + DISCOUNT_TEST });
  await code.expectText(code.status, 'Gate: blocked');
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
}

async function runGate(code) {
  const { page, gate } = code;
  await code.enlargeGate();
  await code.command('Gatepost: Run Gate');
  await code.expectText(gate, '66% covered');
  await code.expectText(code.status, 'Gate: blocked');
  await code.command('View: Toggle Problems');
  await code.expectText(page.locator('.markers-panel'), 'No test ran this line. (staged)');
  await code.screenshot('blocked');
  await code.command('View: Toggle Panel Visibility');
  await code.row('No test ran this line').click();
  await code.expectText(page.locator('.statusbar'), 'Ln 16,');
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });

  const bar = await code.editor.locator(MARK).first().boundingBox();
  const margin = await code.editor.locator('.glyph-margin').boundingBox();
  await page.mouse.click(margin.x + 8, bar.y + 8);
  await code.editor.locator('.codicon-debug-breakpoint').waitFor();
  await code.command('Remove All Breakpoints');

  // Source Control notices outside staging late, and its rows would shift under the click.
  const changed = (name) =>
    code.pane('Changes').locator('.monaco-list-row', { hasText: name }).first();
  await changed('price.test.ts').waitFor();
  await changed('price.ts').click();
  await page.locator(`.monaco-diff-editor ${MARK}`).first().waitFor({ state: 'attached' });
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
  await code.quickFix('optional');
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

/** The Git extension's own questions and errors, which the extension-host suite cannot see. */
async function commitAsGitWould(code, repo) {
  const { page, messageBox } = code;
  const subject = () => repo.git('log', '-1', '--format=%s');
  const key = repo.path('../signing-key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', 'open sesame', '-f', key]);
  repo.write({
    '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q "#" "$1" || { echo Name a ticket >&2; exit 1; }\n',
  });
  fs.chmodSync(repo.path('.git/hooks/commit-msg'), 0o755);
  await code.command('Gatepost: Install Pre-commit Hook');
  await code.toast('Installed').waitFor();
  await code.command('Notifications: Clear All Notifications');

  repo.git('branch', 'trunk', 'HEAD~2');
  repo.git('switch', '-qc', 'release');
  repo.stage({ 'notes.md': 'More notes\n' });
  await messageBox.click();
  await page.keyboard.type('Extend notes');
  await page.keyboard.press('ControlOrMeta+Alt+Enter');
  await code.dialog('protected branch').getByRole('button', { name: 'Commit Anyway' }).click();
  await code.dialog('Git: Name a ticket').getByRole('button', { name: 'Cancel' }).click();
  expect(subject()).toBe('Add notes');

  repo.git('config', 'gpg.format', 'ssh');
  repo.git('config', 'user.signingkey', key);
  repo.git('config', 'commit.gpgsign', 'true');
  await messageBox.click();
  await page.keyboard.press('End');
  await page.keyboard.type(' #7');
  await page.keyboard.press('ControlOrMeta+Alt+Enter');
  await code.dialog('protected branch').getByRole('button', { name: 'Commit Anyway' }).click();
  await page.locator('.quick-input-box input[type=password]').fill('open sesame');
  await page.keyboard.press('Enter');
  await expect.poll(subject).toBe('Extend notes #7');
  expect(repo.git('cat-file', 'commit', 'HEAD')).toContain('SSH SIGNATURE');
  await code.expectText(messageBox, 'Message');
  repo.git('config', 'commit.gpgsign', 'false');
  repo.git('branch', '-qf', 'main', 'trunk');
}

async function seeBranch(code) {
  await code.command('Gatepost: Show Branch');
  await code.expectText(code.gate, 'branch since main');
  await code.command('Gatepost: Run Gate');
  await code.expectText(code.status, 'Branch: passed');
  await code.expectText(code.gate, 'needs a minor release');
  await code.gate
    .locator('.monaco-list-row', { hasText: 'modified' })
    .filter({ hasText: 'price.ts' })
    .click();
  await code.page.locator(`.monaco-diff-editor ${MARK}`).first().waitFor({ state: 'attached' });
  await code.screenshot('branch');
  await code.command('View: Close Editor');
  await code.command('Gatepost: Show Staged');
  await code.expectText(code.status, 'Gate: nothing staged');
}

async function typeRule(code, repo) {
  const { page } = code;
  repo.write({ '.gatepost/rules.md': '## forbidden/no-todo\n- category: forbidden\n' });
  await code.openFile('.gatepost/rules.md');
  await code.goTo(3, 1);
  await page.keyboard.type('- che');
  await page.locator('.suggest-widget .monaco-list-row.focused', { hasText: 'check' }).waitFor();
  await page.keyboard.press('Enter');
  await page.locator('.suggest-widget .monaco-list-row', { hasText: 'tests_pass' }).waitFor();
  await page.keyboard.type('forbid_a');
  await page.locator('.suggest-widget .monaco-list-row', { hasText: 'forbid_added' }).waitFor();
  await page.locator('.squiggly-error').first().waitFor({ state: 'attached' });
  await code.screenshot('rule');
  await page.keyboard.press('Escape');
  await code.command('File: Revert File');
  await code.command('View: Close Editor');
  repo.write({ '.gatepost/rules.md': null });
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
}

async function openWalkthrough(code) {
  await code.command('Welcome: Open Walkthrough...');
  const title = 'Get Started with Gatepost';
  await code.page.locator('.quick-input-list .monaco-list-row', { hasText: title }).click();
  const steps = code.page.locator('.getting-started-step');
  await steps.first().waitFor();
  return steps;
}

async function tickNothingThatFailed(code) {
  await code.command('Gatepost: Run Gate');
  await code.command('Gatepost: Run Gate and Commit');
  await code.dialog('Nothing is staged in shop').getByRole('button', { name: 'Cancel' }).click();
  const steps = await openWalkthrough(code);
  expect(await steps.locator('.complete').count()).toBe(0);
  // The page takes the focus as it loads, which would close the palette.
  await code.page.locator('.tab.active .codicon-close').click();
}

async function walkThrough(code) {
  // A narrow editor hides the media.
  await code.command('View: Toggle Primary Side Bar Visibility');
  const steps = await openWalkthrough(code);
  await steps.filter({ hasText: 'run the gate' }).click();
  await expect.poll(() => steps.locator('.complete').count()).toBe(3);
  const media = code.webview;
  await media.getByText('The verdict describes what is staged').waitFor();
  await code.screenshot('walkthrough');

  await steps.filter({ hasText: 'would have caught' }).click();
  await steps.getByRole('button', { name: 'Audit the Last Commits' }).click();
  await code.page.locator('.tab.active', { hasText: 'Audit of shop' }).waitFor();
  await media.getByRole('heading', { name: 'Audit of shop' }).waitFor();
}
