import { closest, distance } from 'fastest-levenshtein';

/** " Did you mean "x"?" when a candidate is close to the word, else nothing. */
export function didYouMean(word: string, candidates: string[]): string {
  if (candidates.length === 0) return '';
  const typed = word.toLowerCase();
  const nearest = closest(typed, candidates);
  return distance(typed, nearest) <= Math.max(typed.length > 3 ? 2 : 1, typed.length / 3)
    ? ` Did you mean "${nearest}"?`
    : '';
}
