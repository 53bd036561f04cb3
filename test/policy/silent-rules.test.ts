import { expect, test } from 'vitest';
import { policyErrors } from '../../server/src/policy/policy';
import { parseRules } from '../../server/src/policy/rules';
import { codes, Repo } from '../support/repo';

const RULES = '.gatepost/rules.md';
const rule = (rest = '- pattern: x') => `## r\n- check: forbid_added\n${rest}\n`;
const faults = (text) => policyErrors(RULES, text).map(({ message }) => message);

test.each([
  `<!-- old\n${rule()}`,
  `<!-- old\n${rule()}<!-- new -->\n`,
  `\`\`\`js\n${rule()}`,
  `\`\`\`js\n${rule()}\`\`\`js\nx\n\`\`\`\n`,
  `\`\`\`\n~~~\n${rule()}`,
])('%j is not closed, and says so', (text) => {
  expect(faults(text)).toEqual([expect.stringMatching(/rules\.md:1: .* is not closed/)]);
});

test.each([
  '<!--\n```\n## a\n-->',
  '<!-- a -->',
  '````md\n```js\n## a\n```\n````',
  '~~~\n<!--\n~~~',
])('%j hides only itself', (hidden) =>
  expect(parseRules(`${hidden}\n${rule()}`)).toMatchObject([{ name: 'r' }]),
);

test.each([
  ['debugger <!-- why -->', 'debugger'],
  ['`debugger` # why', 'debugger'],
  ['`debugger` // why', 'debugger'],
  ['`a # b`', 'a # b'],
  ['`a <!-- b -->`', 'a <!-- b -->'],
  ['<!-- b -->', '<!-- b -->'],
  ['color: #fff', 'color: #fff'],
])('the pattern %s is %s', (written, source) => {
  expect(parseRules(rule(`- pattern: ${written}`))[0].pattern.source).toBe(source);
});

test.each(['debugger # why', '/todo/i // why', 'x <!-- why'])(
  'the pattern %s is refused',
  (written) => {
    expect(faults(rule(`- pattern: ${written}`))).toEqual([expect.stringContaining('comment')]);
  },
);

test.each([
  [rule('- pattern: x\n- paths: *.ts'), true],
  [rule('- pattern: x\n- paths: src lib'), false],
  [rule('- pattern: x\n- paths: **/*.{py,pyi}'), false],
  ['## r\n- check: changed_together\n- paths: src\n- with: doc/**\n', true],
  ['## r\n- check: forbid_paths\n- paths: scr/keys/**\n', true],
  ['## r\n- check: forbid_paths\n- paths: .env, secrets/**\n', false],
])('%j matches no file by mistake: %s', async (text, isIdle) => {
  const repo = new Repo({ 'src/a.ts': '' }).stage({ [RULES]: text });
  expect(codes(await repo.check())).toEqual(isIdle ? ['rule.idle'] : []);
  // A later change does not answer for it.
  repo.commit().stage({ [RULES]: `${text}## other\n- check: no_open_blockers\n` });
  expect(codes(await repo.check())).toEqual([]);
});
