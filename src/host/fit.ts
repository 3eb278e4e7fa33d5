import type { HarnessMode } from '../harnesses/harness.js';
import { renderPrompt } from '../protocol/envelope.js';
import type { Mail } from '../protocol/host-api.js';
import { grouped } from '../text/words.js';

export type PromptLimit = Pick<HarnessMode, 'largestPrompt' | 'measure'>;

/** As much of a batch as one prompt takes, from its start. It may be nothing. */
export function whatFits(batch: Mail[], { largestPrompt, measure = (text) => text.length }: PromptLimit): Mail[] {
  const fits = (count: number): boolean => measure(renderPrompt(batch.slice(0, count))) <= largestPrompt;
  if (fits(batch.length)) return batch;
  let [most, tooMany] = [0, batch.length];
  while (tooMany - most > 1) {
    const middle = Math.floor((most + tooMany) / 2);
    if (fits(middle)) most = middle;
    else tooMany = middle;
  }
  return batch.slice(0, most);
}

export function tooLong({ largestPrompt }: PromptLimit): string {
  const size = grouped(largestPrompt);
  return `Its harness takes a prompt of up to ${size} characters, envelope included. Put the text in a file, and send its path.`;
}
