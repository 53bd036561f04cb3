import { closest } from 'fastest-levenshtein';

/** ` Did you mean "patch_floor"?` */
export const didYouMean = (word: string, known: readonly string[]): string =>
  known.length > 0 ? ` Did you mean "${closest(word.toLowerCase(), known)}"?` : '';
