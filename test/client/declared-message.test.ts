import { expect, test } from 'vitest';
import { withBreakDeclared } from '../../client/src/declared-message';
import { declarationsAmong } from '../../server/src/checks/fences/declarations';

test.each([
  ['', 'feat!: '],
  ['Add tax', 'feat!: Add tax'],
  ['fix: round up\r\n\r\nNote: why', 'fix!: round up\r\n\r\nNote: why'],
  ['fix(größe): round up', 'fix(größe)!: round up'],
  ['fix!: round up', 'fix!: round up'],
])('%j becomes %j, which the gate takes for a declaration', async (message, text) => {
  expect(withBreakDeclared(message)).toBe(text);
  expect(await declarationsAmong([{ text }], () => Promise.resolve([]))).toHaveLength(1);
});
