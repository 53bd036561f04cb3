import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FeedbackLog } from '../../server/src/evidence/feedback-log';
import { OutputCapture } from '../../server/src/sandbox/output-capture';
import { BIN, Repo, tempFolder } from '../support/repo';

function captured(text, size = Infinity) {
  const capture = new OutputCapture();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) capture.write(bytes.subarray(at, at + size));
  return capture.end();
}

// Put together here, so that no scanner takes this file for a leak.
const BODY = 'SAMPLE'.repeat(4);
const keyLine = (word) => `-----${word} RSA PRIVATE ${'KEY'}-----`;

test.each([
  `Authorization: Bearer ${BODY}`,
  `DB_PASSWORD=${BODY}`,
  `password = "two ${BODY}"`,
  `{"api_key": "${BODY}"}`,
  `{\\"api_key\\": \\"${BODY}\\"}`,
  `curl --token ${BODY}`,
  `https://user:${BODY}@example.com`,
  `AKI${'A'}${BODY.slice(0, 16)}`,
  `xox${'b'}-1234-${BODY}`,
  `gh${'p'}_${BODY}`,
  `${keyLine('BEGIN')}\n${BODY}\n${keyLine('END')}`,
  `api_key=\x1b[1m${BODY}\x1b[0m`,
])('a secret is redacted, wherever the chunks part it: %j', (line) => {
  const output = captured(`before\n${line}\nafter\n`, 3);
  expect(output).toMatch(/^before\n.*\[redacted\].*\nafter\n$/);
  expect(output).not.toContain('SAMPLE');
});

test('ordinary output is left alone', () => {
  const text = 'SyntaxError: Unexpected token: }\n3 tokens, 1 password field\n';
  expect(captured(text)).toBe(text);
});

test('output is cut to the same head and tail, however it arrives', () => {
  const text = `first\n${'größe 12345\n'.repeat(3000)}${'x'.repeat(20_000)}\nlast`;
  const whole = captured(text);
  expect(whole).toMatch(/^first\n[^]*characters cut[^]*\nlast$/);
  expect(whole.length).toBeLessThan(10_100);
  fc.assert(
    fc.property(fc.integer({ min: 7, max: 9000 }), (size) => captured(text, size) === whole),
    { numRuns: 15 },
  );
});

test('the log rotates at 1 MB, keeps five files, and survives a torn line', async () => {
  const folder = tempFolder();
  const log = new FeedbackLog(folder);
  const append = (note, stdout = '') =>
    log.append(
      { startedAt: new Date(), durationMs: 1, exitCode: 0, stdout, stderr: '' },
      { command: `c${note}`, cwd: '.', note },
    );
  for (let count = 0; count < 14; count++) await append(String(count), 'x'.repeat(400_000));
  fs.appendFileSync(path.join(folder, 'feedback.jsonl'), '{"command_id":"cut');
  await append('last');

  const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size);
  expect([sizes.length, Math.max(...sizes) < 1024 * 1024]).toEqual([5, true]);
  expect(
    log
      .read()
      .map((record) => record.agent_note)
      .join(),
  ).toBe('4,5,6,7,8,9,10,11,12,13,last');
});

test('gates that run at once each leave one whole line', async () => {
  const repo = new Repo({ 'a.txt': 'a' });
  const run = (note) =>
    promisify(execFile)(process.execPath, [BIN, 'run', '--note', note, '--', 'git', 'log'], {
      cwd: repo.root,
    });
  await Promise.all(['a', 'b', 'c', 'd'].map(run));
  const lines = repo.read('.git/gatepost/feedback.jsonl').trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).agent_note).sort()).toEqual(['a', 'b', 'c', 'd']);
});
