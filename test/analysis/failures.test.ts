import { expect, test } from 'vitest';
import { failureText } from '../../server/src/analysis/failures';

test.each([
  ['AssertionError: expected 45 to be 40 // Object.is equality', ''],
  ['expected 45 to deeply equal 40', ''],
  ['the fee: expected 45 to equal 40', 'the fee\n'],
  [
    'Expected values to be strictly equal:\n\n45 !== 40\n',
    'Expected values to be strictly equal:\n',
  ],
  [
    'expect(received).toBe(expected)\n\nExpected: 40\nReceived: 45',
    'expect(received).toBe(expected)\n',
  ],
  ['expected 45 to be less than 40', 'expected 45 to be less than 40\n'],
])('the values of %j stand once', (message, headline) => {
  expect(failureText({ message, expected: '40', received: '45' })).toBe(
    `${headline}expected: 40\nreceived: 45`,
  );
});
