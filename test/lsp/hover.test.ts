import { expect, test } from 'vitest';
import { explain } from '../../server/src/lsp/hover';

test('code cannot close its block', () => {
  const markdown = explain({ code: 'fence.breaking', witness: 'f(`\n```\n<img>`);' });
  expect(markdown).toContain('````ts\nf(`\n```\n<img>`);\n````');
});
