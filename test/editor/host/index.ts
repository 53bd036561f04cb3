import fs from 'node:fs';
import * as vscode from 'vscode';
import {
  app,
  cleanUps,
  execute,
  extension,
  linked,
  places,
  scriptDialogs,
  shop,
  tests,
  user,
} from './harness';
import './squiggles';
import './fixes';
import './panel';
import './commit';
import './verdict';
import './branch';
import './history';
import './live';
import './workbench';

/** GATEPOST_TEST_ONLY, a pattern, picks tests by name. */
export async function run() {
  scriptDialogs();
  await extension.activate();
  await vscode.extensions.getExtension('vscode.git').activate();
  await vscode.workspace.getConfiguration('gatepost').update('offerHook', false, true);
  await vscode.workspace.getConfiguration('gatepost').update('runTests', 'manual', true);

  const results = { passed: [], failed: [] };
  const only = new RegExp(process.env.GATEPOST_TEST_ONLY ?? '');
  for (const { name, body } of tests.filter((test) => only.test(test.name))) {
    try {
      for (const cleanUp of cleanUps.splice(0)) await cleanUp();
      await vscode.workspace.saveAll();
      await execute('workbench.action.closeAllEditors');
      for (const folder of [shop, app, linked]) await folder.reset();
      Object.assign(user, { asked: [], answers: [] });
      await body();
      results.passed.push(name);
      console.log(`ok    ${name}`);
    } catch (error) {
      results.failed.push(name);
      console.log(`FAIL  ${name}\n${error.stack}\nThe user was told: ${user.asked.join(' | ')}`);
    }
  }
  fs.writeFileSync(places.results, JSON.stringify(results));
}
