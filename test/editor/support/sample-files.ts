export const PRICE = `export interface Item {
  price: number;
  quantity: number;
}

export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.quantity;
  }
  return sum;
}
`;

export const DISCOUNT = `
export function discount(sum: number, percent: number): number {
  if (percent > 100) {
    throw new RangeError('Too generous');
  }
  return sum - (sum * percent) / 100;
}
`;

export const TEST = `import { expect, test } from 'vitest';
import * as shop from '../src/index';

test('adds up', () => {
  expect(shop.total([{ price: 2, quantity: 3 }])).toBe(6);
});
`;

export const DISCOUNT_TEST = `
test('takes a share off', () => {
  expect(shop.discount(50, 10)).toBe(45);
});
`;

export const LIMIT_TEST = `
test('gives no money back', () => {
  expect(() => shop.discount(50, 110)).toThrow();
});
`;

export const SAMPLE = {
  'src/index.ts': `export * from './price';\n`,
  'src/price.ts': PRICE,
  'test/price.test.ts': TEST,
};

export const BROKEN_PRICE = PRICE.replace('items: Item[]', 'items: Item[], taxRate: number');

/** A break of the public API that leaves no caller behind. */
export const BREAK = {
  'src/price.ts': BROKEN_PRICE,
  'test/price.test.ts': TEST.replace('}])', '}], 0)'),
};
