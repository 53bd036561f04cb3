import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';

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

/** `comma expected`, for the parser's `CommaExpected`. */
export const causeOf = ({ error }: ParseError): string =>
  printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();

/** Why Node would refuse to load this as a module. It takes no comment and no trailing comma. */
export function strictJsonError(text: string): { message: string; offset: number } | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  const [first] = errors;
  return first && { message: `It is not valid JSON (${causeOf(first)}).`, offset: first.offset };
}
