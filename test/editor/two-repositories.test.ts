import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../support/repo';
import { Workbench } from './support/workbench';

test("the key commits where the cursor is, whatever is left in another repository's box", async () => {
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

  // A row that the user closed opens when it turns red.
  await code.row('api').click();
  await code.gate.locator('[aria-level="1"][aria-expanded="false"]', { hasText: 'api' }).waitFor();
  api.stage({ 'a.test.ts': "test.only('a', () => {});\n" });
  await code.row('tests.focused').waitFor();
  await code.screenshot('two-repositories');
});
