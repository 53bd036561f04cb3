import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { loadPolicy } from '../../server/src/policy/policy';
import { uninstall } from '../../server/src/workbench/setup';
import { standing } from '../../server/src/workbench/tasks';
import { Repo } from '../support/repo';

test('files stored in format version 1 open whole', async () => {
  const folder = path.join(import.meta.dirname, '../fixtures/format-1');
  const repo = new Repo(
    Object.fromEntries(
      fs
        .readdirSync(folder)
        .map((name) => [`.gatepost/${name}`, fs.readFileSync(path.join(folder, name))]),
    ),
  );
  const stored = (name) => JSON.parse(repo.read(`.gatepost/${name}.json`));
  const gate = await Gate.open(repo.root);

  const policy = loadPolicy((await gate.check()).change.target);
  expect(policy).toMatchObject({
    errors: [],
    config: stored('config'),
    contract: stored('scope'),
    rules: { length: 3 },
  });
  expect(await standing(gate)).toMatchObject({
    tasks: stored('tasks').tasks,
    state: stored('state'),
  });
  expect(await uninstall(gate, true)).toContain('Would remove .gatepost/rules.md.');
});
