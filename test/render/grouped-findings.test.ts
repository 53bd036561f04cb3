import { expect, test } from 'vitest';
import { renderText } from '../../server/src/render/text';
import { Repo } from '../support/repo';

test('many warnings are listed under their files, and a block stays in full', async () => {
  const hushed = '// @ts-ignore\ntype A = 1;\n// @ts-ignore\ntype B = 1;\n';
  const repo = new Repo({ 'a.txt': '' }).stage({
    'a.ts': hushed,
    'b.ts': hushed,
    'c.test.ts': "it.only('c', () => {});\n",
  });
  const [, block, ...groups] = renderText(await repo.judge(), false)
    .trim()
    .split('\n\n');
  expect(block).toMatch(/^block tests\.focused c\.test\.ts:1[^]*remedy:/);
  expect(groups.slice(0, 2).map((group) => group.replace(/added .*/g, 'added'))).toEqual(
    ['a.ts', 'b.ts'].map(
      (file) => `${file}\n  1  warn suppression.added\n  3  warn suppression.added`,
    ),
  );
});
