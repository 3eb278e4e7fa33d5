/** Any text as one word of a POSIX script. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export function shellWords(words: string[]): string {
  return words.map(shellWord).join(' ');
}
