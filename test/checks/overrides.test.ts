import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Gate } from '../../server/src/gate/gate';
import { handOff } from '../../server/src/workbench/handoff';
import { codes, Repo, tempFolder } from '../support/repo';

const [LOG, SIGNERS] = ['.gatepost/overrides.jsonl', '.gatepost/allowed_signers'];

function newKey(passphrase = '') {
  const key = path.join(tempFolder(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', key]);
  return key;
}
const signerLine = (key) => `lead@example.com ${fs.readFileSync(`${key}.pub`, 'utf8')}`;
const blocked = (files?) =>
  new Repo({ '.gatepost/config.json': { scope: { forbidden_files: ['ci'] } }, ...files }).stage({
    'ci/a.txt': 'one',
  });
const firstId = async (repo) => (await repo.check()).findings[0].id;
const override = async (repo, key?) =>
  (await Gate.open(repo.root)).override({ findingId: await firstId(repo), reason: 'Agreed', key });

test('an override lifts one finding, for this content, in this change', async () => {
  const key = newKey();
  const repo = blocked({ [SIGNERS]: signerLine(key) });
  repo.git('config', 'user.signingkey', key);
  repo.git('switch', '-qc', 'topic');
  expect(await override(repo)).toMatchObject({ signer: 'lead@example.com', enrolled: false });
  expect(await repo.check()).toMatchObject({ passed: true, findings: [{ overridden: true }] });
  expect((await repo.stage({ 'ci/a.txt': 'two' }).check()).passed).toBe(false);

  repo.commit({ 'ci/a.txt': 'one' });
  expect((await repo.check({ base: 'main' })).passed).toBe(true);
  // The same edit again: the old row lifts nothing, however it is spelled.
  repo
    .commit({ 'ci/a.txt': null })
    .stage({ 'ci/a.txt': 'one', [LOG]: repo.read(LOG) + repo.read(LOG).replace('{', '{ ') });
  expect((await repo.check()).passed).toBe(false);
});

test('an override that is no longer needed is pointed out until it is committed', async () => {
  const key = newKey();
  const repo = blocked({ [SIGNERS]: signerLine(key) });
  const base = repo.git('rev-parse', 'HEAD');
  await override(repo, key);
  expect(await repo.stage({ 'ci/a.txt': null }).check()).toMatchObject({
    passed: true,
    findings: [{ code: 'override.unused', path: LOG, line: 1 }],
  });
  expect(codes(await repo.commit().check({ base }))).toEqual([]);
});

test('a hand-off says who signed an override, and why', async () => {
  const key = newKey();
  const repo = blocked({ [SIGNERS]: signerLine(key) });
  await override(repo, key);
  expect((await handOff(await Gate.open(repo.root), 'Merge')).open_risks).toContainEqual(
    expect.stringMatching(/^Overridden scope\.forbidden .* Signed by lead@example\.com: "Agreed"$/),
  );
});

test('an edited row, or one by a signer whom the change admits, lifts nothing', async () => {
  const [lead, stranger] = [newKey(), newKey()];
  const repo = blocked({ [SIGNERS]: signerLine(lead) });
  await expect(override(repo, stranger)).rejects.toThrow('not an allowed signer');
  expect(fs.existsSync(repo.path(LOG))).toBe(false);

  const elsewhere = blocked();
  expect(await override(elsewhere, stranger)).toMatchObject({ enrolled: true });
  repo.stage({ [LOG]: elsewhere.read(LOG), [SIGNERS]: signerLine(lead) + elsewhere.read(SIGNERS) });
  expect(codes(await repo.check())).toEqual([
    'policy.weakened',
    'scope.forbidden',
    'override.invalid',
  ]);

  expect((await elsewhere.check()).passed).toBe(true);
  const edited = await elsewhere
    .stage({ [LOG]: elsewhere.read(LOG).replace('Agreed', 'Wanted') })
    .check();
  expect([edited.passed, codes(edited, 'override')]).toEqual([false, ['override.invalid']]);
});

test('two branches’ overrides merge by union', async () => {
  const key = newKey();
  const repo = blocked({ [SIGNERS]: signerLine(key) });
  repo.git('branch', 'side');
  await override(repo, key);
  repo.commit().git('switch', '-q', 'side');
  await override(repo.stage({ 'ci/b.txt': 'two' }), key);
  repo.commit().git('merge', '--no-commit', 'main');
  expect([repo.read(LOG).trim().split('\n').length, codes(await repo.check())]).toEqual([2, []]);
});

test.skipIf(process.platform === 'win32')('a key with a passphrase signs', async () => {
  const repo = blocked();
  const askpass = path.join(tempFolder(), 'askpass');
  fs.writeFileSync(askpass, '#!/bin/sh\necho open-sesame\n', { mode: 0o755 });
  const env = { ...process.env, SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: 'force' };
  expect(
    repo.cli(['override', await firstId(repo), '--reason', 'r', '--key', newKey('open-sesame')], {
      env,
    }).stdout,
  ).toContain('enrolled');
  expect((await repo.check()).passed).toBe(true);
});

test.skipIf(process.platform === 'win32')(
  'with no key one is offered, and a missing ssh-keygen is named',
  async () => {
    const [repo, home] = [blocked(), tempFolder()];
    const args = ['override', await firstId(repo), '--reason', 'r'];
    const env = { ...process.env, HOME: home };
    expect(repo.cli(args, { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--create-key'),
    });
    fs.symlinkSync(
      execFileSync('which', ['git'], { encoding: 'utf8' }).trim(),
      path.join(home, 'git'),
    );
    expect(repo.cli([...args, '--create-key'], { env: { ...env, PATH: home } }).stderr).toContain(
      'ssh-keygen was not found',
    );
    expect(repo.cli([...args, '--create-key'], { env }).status).toBe(0);
  },
);

test('a row of format version 1 still verifies', async () => {
  const stored = (name) =>
    fs.readFileSync(path.join(import.meta.dirname, '../fixtures/format-1', name), 'utf8');
  const repo = blocked({ [SIGNERS]: stored('allowed_signers') }).stage({
    [LOG]: stored('overrides.jsonl'),
  });
  expect(await repo.check()).toMatchObject({ passed: true, findings: [{ overridden: true }] });
});
