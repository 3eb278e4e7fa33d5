// Picks the script's answers out of whatever else a login prints.
import type { Readable } from 'node:stream';

/** Of all that comes before the last answer. */
const MOST_BYTES = 1024 * 1024;

export interface Answer {
  word: string;
  detail: string;
}

/**
 * Reads until `isLast` accepts an answer, and leaves the stream paused just after its line. If the stream ends or floods
 * first, it gives what else was printed.
 */
export function readAnswers(
  input: Readable,
  marker: string,
  isLast: (answer: Answer) => boolean,
): Promise<Answer | { printed: string; flooded: boolean }> {
  return new Promise((resolve) => {
    // In Latin-1 a character is a byte, so the rest can be put back as it came.
    let text = '';
    let bytes = 0;
    const decoded = (part: string): string => Buffer.from(part, 'latin1').toString();
    const stop = (): void => void input.pause().off('data', onData).off('close', giveUp);
    const giveUp = (): void => {
      stop();
      resolve({ printed: decoded(text), flooded: bytes > MOST_BYTES });
    };
    const onData = (chunk: Buffer): void => {
      text += chunk.toString('latin1');
      for (let at, end; (at = text.indexOf(marker)) !== -1 && (end = text.indexOf('\n', at)) !== -1;) {
        const [word = '', ...rest] = decoded(text.slice(at + marker.length, end)).split(' ');
        const answer = { word: word.trim(), detail: rest.join(' ') };
        text = text.slice(end + 1);
        if (!isLast(answer)) continue;
        stop();
        if (text) input.unshift(Buffer.from(text, 'latin1'));
        return resolve(answer);
      }
      if ((bytes += chunk.length) > MOST_BYTES) giveUp();
    };
    input.on('data', onData).once('close', giveUp);
  });
}
