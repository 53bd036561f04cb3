import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { completionsAt } from '../../server/src/lsp/completion';

const labels = (text, file = '.gatepost/rules.md') =>
  completionsAt(TextDocument.create(`file:///a/${file}`, 'markdown', 1, text), {
    line: 0,
    character: text.length,
  })?.map(({ label }) => label);

test.each([
  ['## ', 'forbidden/'],
  ['- ', 'expires_at'],
  ['* Check: `forb', 'forbid_added'],
  ['- severity:', 'warn'],
  ['- category: d', 'definition_of_done'],
])('"%s" completes to %s', (text, label) => expect(labels(text)).toContain(label));

test('prose, free values and other files get nothing', () => {
  expect([labels('Some prose '), labels('- paths: '), labels('- ', 'README.md')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
