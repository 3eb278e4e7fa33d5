// When work that a provider's limit has cut is tried again, and what that work was.
import type { ProviderLimit } from '../../protocol/agent.js';
import { isGoOnId } from '../../protocol/ids.js';
import type { Row } from '../../protocol/row.js';
import { clip } from '../../text/strings.js';

/** In a row, with no work done in any. */
export const MOST_TRIES = 8;
/** After this many, a provider that keeps naming a near reset is not believed. */
const TRUSTED_RESETS = 3;
/** The provider's clock is not ours. */
const MARGIN_MS = 1000;
const PROMPT_LENGTH = 100_000;

/** In epoch milliseconds, or undefined if it is time to give up. */
export function nextTry(
  { resetsAt }: ProviderLimit,
  cutAt: number,
  tries: number,
  backoffMs: number,
): number | undefined {
  if (tries >= MOST_TRIES) return undefined;
  const reset = Date.parse(resetsAt ?? '');
  const backedOff = cutAt + backoffMs * 2 ** tries;
  if (!(reset > cutAt)) return backedOff;
  return tries < TRUSTED_RESETS ? reset + MARGIN_MS : Math.max(reset + MARGIN_MS, backedOff);
}

export interface CutWork {
  /** Those that came as no message, oldest first. */
  prompts: string[];
  hasMail: boolean;
  /** The last of the turns got somewhere before it was cut. */
  hasProgress: boolean;
}

/** Of the turns at the end of a record that a limit has cut, back to one that already took up those before it. */
export function cutWorkIn(newestFirst: Iterable<{ row: Row }>): CutWork {
  const work: CutWork = { prompts: [], hasMail: false, hasProgress: false };
  let [turns, isCovered] = [0, false];
  for (const { row } of newestFirst) {
    if (row.kind === 'turn_end' && (isCovered || row.error?.code !== 'provider_limit')) break;
    if (row.kind === 'turn_end') turns++;
    work.hasProgress ||= turns === 1 && row.kind === 'tool';
    if (row.kind !== 'input' || turns === 0) continue;
    if (row.messageId === undefined) work.prompts.unshift(row.text);
    work.hasMail ||= row.messageId !== undefined;
    isCovered ||= isGoOnId(row.messageId ?? '');
  }
  return work;
}

/** Some harnesses drop a prompt that failed, so it is quoted. Mail is simply sent again. */
export function letterFor({ prompts, hasMail }: CutWork): string | undefined {
  if (hasMail && prompts.length === 0) return undefined;
  const ask =
    'A provider limit cut your work short, and should have lifted by now. Go on from where it stopped, and repeat nothing that is done.';
  return prompts.length === 0 ? ask : `${ask} You had been asked:\n\n${clip(prompts.join('\n\n'), PROMPT_LENGTH)}`;
}
