import { parse, type ParseError } from 'jsonc-parser';

/** As much as can be read of JSON that may hold comments and trailing commas. */
export function parseLoosely(text: string): { value: unknown; isWhole: boolean } {
  try {
    // Many times faster, and most such files are plain JSON.
    return { value: JSON.parse(text), isWhole: true };
  } catch {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    return { value, isWhole: errors.length === 0 };
  }
}
