// Until a link is up, the far side answers in lines of `MARKER WORD detail`, amid whatever its login prints.

export function markerOf(nonce: string): string {
  return `nexus-link:${nonce} `;
}

export function answerLine(nonce: string, word: string, detail = ''): string {
  return `\n${markerOf(nonce)}${word} ${detail.replaceAll('\n', ' ')}\n`;
}
