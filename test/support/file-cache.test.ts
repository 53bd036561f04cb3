import { expect, test } from 'vitest';
import { FileCache } from '../../server/src/support/file-cache';

test('old saves are dropped, while the base and other files stay', () => {
  const cache = new FileCache(1_000_000, () => 1);
  const get = (file, version) => cache.get(file, version, () => ({}));
  const [other, base, firstSave] = [get('b', 'base'), get('a', 'base'), get('a', '0')];
  for (let save = 1; save < 100; save++) {
    get('a', String(save));
    expect(get('a', 'base')).toBe(base);
  }
  expect(get('b', 'base')).toBe(other);
  expect(get('a', '0')).not.toBe(firstSave);
});
