import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, tempFolder } from '../support/repo';

test('a damaged code cache changes nothing', () => {
  const [cache, folder] = [tempFolder(), tempFolder()];
  const bundle = path.join(folder, 'bundle.js');
  fs.writeFileSync(bundle, "exports.answer = () => 'größe';");
  const script = `console.log(require('./server/src/launch/code-cache.ts').loadBundle(${JSON.stringify(bundle)}).answer())`;
  const run = () =>
    execFileSync(process.execPath, ['--require', 'tsx/cjs', '-e', script], {
      cwd: PROJECT,
      env: { ...process.env, XDG_CACHE_HOME: cache },
      encoding: 'utf8',
    }).trim();
  expect([run(), run()]).toEqual(['größe', 'größe']);
  const [name, ...others] = fs.readdirSync(path.join(cache, 'gatepost'));
  expect(others).toEqual([]);
  const file = path.join(cache, 'gatepost', name);
  fs.writeFileSync(file, fs.readFileSync(file).fill(7, 100, 300));
  expect(run()).toBe('größe');
});
