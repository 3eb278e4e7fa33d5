// Claude's inbox drops, without a word, a line that is too long and whatever comes too fast.
import type { Prompt } from '../../bridge.js';

/** Of the JSON line, in characters, less room for its other fields. */
const LONGEST_TEXT = 2 ** 20 - 200;
// Claude allows a sender a burst of 30, then one every 2 s.
const BURST = 25;
const INTERVAL_MS = 2100;

export const TOO_LONG =
  "Claude Code's inbox takes about a million characters. Put the text in a file and send its path.";

/** As many of a prompt's messages as fit in one post, from the first. It may be none. */
export function whatFits({ text, ids }: Pick<Prompt, 'text' | 'ids'>): Pick<Prompt, 'text' | 'ids'> {
  const envelopes = text.split(/(?<=<\/nexus>\n)/);
  const hints = envelopes.pop() ?? '';
  let length = JSON.stringify(hints).length;
  const fitting = envelopes.filter((envelope) => (length += JSON.stringify(envelope).length) <= LONGEST_TEXT);
  return { text: fitting.join('') + hints, ids: ids.slice(0, fitting.length) };
}

/** Spaces posts out once a burst is used up. */
export class Pace {
  /** When the whole burst will be available again. */
  #restedAt = 0;

  /** Books a post, and returns how long it has to wait. */
  book(now: number): number {
    this.#restedAt = Math.max(this.#restedAt, now) + INTERVAL_MS;
    return Math.max(0, this.#restedAt - now - BURST * INTERVAL_MS);
  }
}
