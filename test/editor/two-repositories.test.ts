import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../support/repo';
import { Workbench } from './support/workbench';

test('a commit goes to the repository that the user meant', async () => {
  const folder = tempFolder();
  const [api, web] = ['api', 'web'].map((name) => {
    const repo = new Repo({ 'a.test.ts': '' }).stage({ 'notes.md': 'Notes\n' });
    fs.renameSync(repo.root, (repo.root = path.join(folder, name)));
    return repo;
  });
  const subjects = () => [api, web].map((repo) => repo.git('log', '-1', '--format=%s'));
  const code = await Workbench.open(folder, { 'security.workspace.trust.enabled': false });
  const { page, messageBox } = code;
  await code.status.click();
  await code.pane('Graph').locator('.pane-header .title').click();
  await expect.poll(() => messageBox.count()).toBe(2);

  await messageBox.first().click();
  await page.keyboard.type('Left for later');
  await messageBox.last().click();
  await page.keyboard.press('ControlOrMeta+Alt+Enter');
  await code.expectText(page.locator('.quick-input-title'), 'Commit message for web');
  await page.locator('.quick-input-box input').fill('Add notes');
  await page.keyboard.press('Enter');
  await expect.poll(subjects).toEqual(['base', 'Add notes']);

  // The title's shield asks, although a row of the other repository was clicked last.
  await code.row('api').click();
  web.stage({ 'notes.md': 'More notes\n' });
  await messageBox.last().click();
  await page.keyboard.type('Add more');
  await code.gate.locator('.pane-header').hover();
  await code.gate.locator('.pane-header a[aria-label^="Run Gate and Commit"]').click();
  await code.expectText(page.locator('.quick-input-title'), 'Choose a repository');
  await page.locator('.quick-input-list .label-name', { hasText: /^web$/ }).click();
  await expect.poll(subjects).toEqual(['base', 'Add more']);

  await page.keyboard.press('F1');
  await page.locator('.quick-input-box input:focus').fill('>Gatepost: Run Gate');
  await code.expectText(page.locator('.quick-input-list .monaco-list-row.focused'), 'Run Gate');
  expect(await page.locator('.quick-input-list .focused').innerText()).not.toContain('Amend');
  await page.keyboard.press('Escape');

  // A row that the user closed opens when it turns red.
  await code.gate.locator('[aria-level="1"][aria-expanded="false"]', { hasText: 'api' }).waitFor();
  api.stage({ 'a.test.ts': "test.only('a', () => {});\n" });
  await code.row('tests.focused').waitFor();
  await code.screenshot('two-repositories');

  // A row's own shield needs no question.
  await code.row('api').hover();
  await code.row('api').locator('a[aria-label^="Run Gate and Commit"]').click();
  await code.toast('Nothing was committed in api').waitFor();
});
