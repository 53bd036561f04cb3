import fs from 'node:fs';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { APP, PROJECT, tempFolder } from '../support/repo';
import { CODE_SERVER, createProfile } from './support/code-server.mjs';
import { createRepo, createShop } from './support/sample';
import { PRICE } from './support/sample-files';

test('the extension-host suite', async () => {
  const home = tempFolder();
  const shop = createShop();
  const main = "import { total } from './price';\n\ntotal([]);\n";
  const app = createRepo('my app', { ...APP, 'src/price.ts': PRICE, 'src/main.ts': main });
  const linked = path.join(home, 'linked');
  shop.git('worktree', 'add', '-q', linked);

  // Two repositories, one of them above its folder, and a linked worktree.
  const workspace = path.join(home, 'test.code-workspace');
  const folders = [shop.root, app.path('src'), linked].map((folder) => ({ path: folder }));
  fs.writeFileSync(workspace, JSON.stringify({ folders }));

  // Inside the extension's folder, the suite gets the same `vscode` object as the extension.
  const suite = path.join(PROJECT, '.vscode-test/suite.cjs');
  await build({
    entryPoints: [path.join(import.meta.dirname, 'host/index.ts')],
    outfile: suite,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });

  const results = path.join(home, 'results.json');
  const places = { shop: shop.root, app: app.root, linked, home, results };
  await runTests({
    vscodeExecutablePath: CODE_SERVER && path.join(import.meta.dirname, 'support/launcher.mjs'),
    extensionDevelopmentPath: PROJECT,
    extensionTestsPath: suite,
    extensionTestsEnv: { GATEPOST_TEST_PLACES: JSON.stringify(places) },
    launchArgs: [workspace, ...createProfile(home)],
  });

  // The workbench reports success when the extension host dies, so the suite leaves proof.
  const { passed, failed } = JSON.parse(fs.readFileSync(results, 'utf8'));
  expect(failed).toEqual([]);
  expect(passed.length).toBeGreaterThan(0);
});
