/** For a script. shell-quote leaves a backslash before "!" in a word that has an apostrophe. */
export function shellWords(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}
