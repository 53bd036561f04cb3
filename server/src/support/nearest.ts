import { closest, distance } from 'fastest-levenshtein';

export const nearest = (word: string, known: readonly string[]): string | undefined =>
  known.length > 0 ? closest(word.toLowerCase(), known) : undefined;

/** ` Did you mean "patch_floor"?` */
export const didYouMean = (word: string, known: readonly string[]): string =>
  known.length > 0 ? ` Did you mean "${nearest(word, known)}"?` : '';

/** Whether `word` is one of `known` with a slip in it, or cut short. */
export const isSlipFor = (word: string, known: readonly string[]): boolean =>
  known.some(
    (other) =>
      distance(word, other) <= (other.length > 4 ? 2 : 1) ||
      (word.length > 4 && other.startsWith(word)),
  );
