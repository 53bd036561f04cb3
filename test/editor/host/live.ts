import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { DISCOUNT, DISCOUNT_TEST, PRICE, TEST } from '../support/sample-files';
import { cleanUps, eventually, execute, gatepost, shop, test, user } from './harness';

const FILE = 'src/price.ts';
const TEST_FILE = 'test/price.test.ts';
const settings = () => vscode.workspace.getConfiguration('gatepost');

test('live runs are offered once, and then a save marks lines and tests before staging', async () => {
  await settings().update('runTests', undefined, true);
  cleanUps.push(() => settings().update('runTests', 'manual', true));
  shop.stage({ [FILE]: `${PRICE}// Live\n` });
  user.answers = [[/in the background/, 'On Save']];
  await execute('gatepost.runGate', shop.target);
  await eventually(() => assert.equal(settings().get('runTests'), 'onSave'));
  await execute('gatepost.runGate', shop.target);
  await shop.reset();

  shop.write({ [TEST_FILE]: TEST + DISCOUNT_TEST });
  const editor = await shop.save(FILE, `${PRICE}${DISCOUNT}// Live\n`);
  assert.match((await shop.squiggle(FILE, 'coverage.uncovered')).message, /not staged/);
  await eventually(() => assert.deepEqual(gatepost().marks.drawn.get(editor).uncovered, [15]));
  await shop.save(TEST_FILE, TEST + DISCOUNT_TEST.replace('45', '41'));
  assert.match((await shop.squiggle(TEST_FILE, 'acceptance.failed')).message, /not staged.*41/s);
  assert.deepEqual([shop.state.verdict, user.asked.length], ['nothing_staged', 1]);

  await shop.save(TEST_FILE, `${TEST}test('hangs', () => new Promise(() => {}), 1e6);\n`);
  await eventually(() => assert.deepEqual(shop.diagnostics(TEST_FILE, 'acceptance'), []));
  await eventually(() => assert.ok(shop.state.isLive));
  await execute('gatepost.cancelLiveRun');
  await eventually(() => assert.ok(!shop.state.isLive));
});
