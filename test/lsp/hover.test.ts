import { expect, test } from 'vitest';
import { asMarkdown, explain } from '../../server/src/lsp/hover';

test('a detail keeps its quoted code, and makes no link, image or HTML', () => {
  expect(asMarkdown('`a<b>` is in ![x](y) <i>\n# z')).toBe(
    '`a<b>` is in \\!\\[x\\]\\(y\\) \\<i\\> \\# z',
  );
  expect(asMarkdown('`a`` [x](y) `')).toBe('\\`a\\`` [x](y) `');
});

test('code cannot close its block', () => {
  const markdown = explain({ code: 'fence.breaking', witness: 'f(`\n```\n<img>`);' });
  expect(markdown).toContain('````ts\nf(`\n```\n<img>`);\n````');
});
