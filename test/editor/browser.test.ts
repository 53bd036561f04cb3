import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createSample } from './support/sample';
import { Workbench } from './support/workbench';

test('the packaged extension, by typing and clicking', async () => {
  const repo = createSample();
  fs.renameSync(repo.path('.git'), repo.path('../git'));
  const code = await Workbench.open(repo.root);
  const { page, gate, status } = code;

  await code.expectText(status, 'Gate: off');
  await status.click();
  await code.expectText(gate, 'off in Restricted Mode');
  await code.screenshot('untrusted');
  await gate.getByRole('button', { name: 'Manage Workspace Trust' }).click();
  await page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust( |$)/ })
    .first()
    .click();
  await code.expectText(gate, 'not in a git repository');
  await code.screenshot('no-repository');
  fs.renameSync(repo.path('../git'), repo.path('.git'));
  await code.expectText(gate, 'Nothing is staged');
  await code.screenshot('nothing-staged');
  expect(repo.git('status', '--short')).toBe('');
});
